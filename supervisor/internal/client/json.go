package client

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tabrein/tabrein/supervisor/internal/jsonfile"
)

// inJSON edits a file that lists its servers under holder. typed adds "type": "stdio".
func inJSON(holder string, typed bool) func(string, []byte, Server) ([]byte, *entry, error) {
	return func(path string, old []byte, s Server) ([]byte, *entry, error) {
		file, err := jsonfile.Parse(path, old)
		if errors.Is(err, jsonfile.ErrEmpty) {
			file, err = jsonfile.Parse(path, []byte("{}"))
		}
		if err != nil {
			return nil, nil, err
		}
		var found *entry
		members := [][2]string{{"command", quote(s.Command)}}
		if raw := file.Get(holder, serverName); raw != nil {
			found = &entry{}
			_ = json.Unmarshal(raw, found) // an entry of another shape is not ours
			if err := found.checkOurs(path); err != nil || found.Command == s.Command {
				return old, found, err
			}
		} else if members = append(members, [2]string{"args", quoteAll(s.Args)}); typed {
			members = append(members, [2]string{"type", quote("stdio")})
		}
		for _, member := range members {
			if file, err = file.With([]string{holder, serverName, member[0]}, member[1]); err != nil {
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
