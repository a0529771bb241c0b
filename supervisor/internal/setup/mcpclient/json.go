package mcpclient

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
)

// inJSON edits a file that lists its servers under holder. typed adds "type": "stdio". pass words a
// variable's value in "env", and is nil for a client that gives a server its whole environment.
func inJSON(holder string, typed bool, pass func(variable) string) func(string, []byte, Server) ([]byte, *entry, error) {
	return func(path string, old []byte, s Server) ([]byte, *entry, error) {
		file, err := jsonfile.Parse(path, old)
		if errors.Is(err, jsonfile.ErrEmpty) {
			file, err = jsonfile.Parse(path, []byte("{}"))
		}
		if err != nil {
			return nil, nil, err
		}
		var found *entry
		var members [][]string // each is keys within the entry, then a value
		if raw := file.Get(holder, serverName); raw != nil {
			found = &entry{}
			_ = json.Unmarshal(raw, found) // an entry of another shape is not ours
			if err := found.checkOurs(path); err != nil {
				return old, found, err
			}
		}
		if found == nil || found.Command != s.Command {
			members = append(members, []string{"command", quote(s.Command)})
		}
		if found == nil {
			if members = append(members, []string{"args", quoteAll(s.Args)}); typed {
				members = append(members, []string{"type", quote("stdio")})
			}
		}
		for _, v := range s.variables() {
			if pass != nil && file.Get(holder, serverName, "env", v.name) == nil {
				members = append(members, []string{"env", v.name, quote(pass(v))})
			}
		}
		if len(members) == 0 {
			return old, found, nil
		}
		for _, member := range members {
			last := len(member) - 1
			if file, err = file.With(append([]string{holder, serverName}, member[:last]...), member[last]); err != nil {
				return nil, nil, err
			}
		}
		return file.Bytes(), found, nil
	}
}

// quote writes a string that JSON and TOML read alike.
func quote(text string) string {
	return strings.ReplaceAll(string(hujson.String(text)), "\x7f", `\u007f`)
}

func quoteAll(texts []string) string {
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, quote(text))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
