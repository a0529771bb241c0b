package mcpclient

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
)

// jsonFormat is how a client lists its servers in a JSON file.
type jsonFormat struct {
	holder string
	// kind is an entry's "type", if it needs one.
	kind string
	// oneList says that "command" holds the arguments too.
	oneList bool
	// pass words a variable's value in "env". It is nil for a client that gives a server its whole environment.
	pass func(variable) string
}

func (f jsonFormat) edit(path string, old []byte, s Server) ([]byte, *entry, error) {
	file, err := jsonfile.Parse(path, old)
	if errors.Is(err, jsonfile.ErrEmpty) {
		file, err = jsonfile.Parse(path, []byte("{}"))
	}
	if err != nil {
		return nil, nil, err
	}
	found := f.entryIn(file)
	if found != nil {
		if err := found.checkOurs(path); err != nil {
			return old, found, err
		}
	}
	set := func(value string, keys ...string) {
		if err == nil {
			file, err = file.With(append([]string{f.holder, serverName}, keys...), value)
		}
	}
	switch {
	case found == nil && f.oneList:
		set(quoteAll(append([]string{s.Command}, s.Args...)), "command")
	case found == nil:
		set(quote(s.Command), "command")
		set(quoteAll(s.Args), "args")
	case found.Command == s.Command:
	case f.oneList:
		file, err = file.WithStringAt("/"+f.holder+"/"+serverName+"/command/0", s.Command)
	default:
		set(quote(s.Command), "command")
	}
	if found == nil && f.kind != "" {
		set(quote(f.kind), "type")
	}
	for _, v := range s.variables() {
		if err == nil && f.pass != nil && file.Get(f.holder, serverName, "env", v.name) == nil {
			set(quote(f.pass(v)), "env", v.name)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	return file.Bytes(), found, nil
}

// entryIn returns nil if the file has no server of our name. One of another shape comes back empty.
func (f jsonFormat) entryIn(file *jsonfile.File) *entry {
	raw := file.Get(f.holder, serverName)
	if raw == nil {
		return nil
	}
	var found entry
	var list []string
	if !f.oneList {
		_ = json.Unmarshal(raw, &found)
	} else if json.Unmarshal(file.Get(f.holder, serverName, "command"), &list) == nil && len(list) > 0 {
		found = entry{Command: list[0], Args: list[1:]}
	}
	return &found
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
