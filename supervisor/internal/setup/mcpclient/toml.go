package mcpclient

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	tomlHolder = "mcp_servers"
	utf8Mark   = "\ufeff"
)

// inTOML changes the text itself, since writing the decoded file again would lose its comments.
func inTOML(path string, old []byte, s Server) ([]byte, *entry, error) {
	text, marked := bytes.CutPrefix(old, []byte(utf8Mark))
	found, err := tomlEntry(text)
	if err != nil {
		line := 1
		if decoding, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = decoding.Position()
		}
		// The decoder's own words may quote the file, which holds other servers' keys.
		return nil, nil, invalid("%s:%d: This is not valid TOML for Codex.", path, line).WithHint("Correct it, then run this again.")
	}
	if found == nil {
		text = appendTable(text, s)
	} else if err := found.checkOurs(path); err != nil {
		return old, found, err
	} else {
		text = passVariables(text, found.lacks(s))
		if _, value := locate(text, "command"); value.Length > 0 && found.Command != s.Command {
			text = slices.Concat(text[:value.Offset], []byte(quote(s.Command)), text[value.Offset+value.Length:])
		}
	}
	if now, err := tomlEntry(text); err != nil || now == nil || now.Command != s.Command || len(now.lacks(s)) > 0 {
		return nil, nil, invalid("%s lists its servers in an inline table, and was left as it is.", path).
			WithHint("Give the server %q command = %s, args = %s and env_vars = %s by hand.",
				serverName, quote(s.Command), quoteAll(s.Args), quoteAll(entry{}.lacks(s)))
	}
	if marked {
		text = append([]byte(utf8Mark), text...)
	}
	return text, found, nil
}

func tomlEntry(text []byte) (*entry, error) {
	var file struct {
		Servers map[string]*entry `toml:"mcp_servers"`
	}
	err := toml.Unmarshal(text, &file)
	return file.Servers[serverName], err
}

func appendTable(text []byte, s Server) []byte {
	table := fmt.Sprintf("[%s.%s]\ncommand = %s\nargs = %s\nenv_vars = %s\n",
		tomlHolder, serverName, quote(s.Command), quoteAll(s.Args), quoteAll(entry{}.lacks(s)))
	if len(text) > 0 {
		if table = "\n" + table; !bytes.HasSuffix(text, []byte("\n")) {
			table = "\n" + table
		}
	}
	if bytes.Contains(text, []byte("\r\n")) {
		table = strings.ReplaceAll(table, "\n", "\r\n")
	}
	return slices.Concat(text, []byte(table))
}

// lacks names the variables that Codex is not yet told to pass on. Naming one that is not set does no harm.
func (e entry) lacks(s Server) []string {
	names := usualVariables()
	for _, v := range s.variables() {
		if !slices.Contains(names, v.name) {
			names = append(names, v.name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(e.Passed, func(passed any) bool {
			table, _ := passed.(map[string]any)
			return passed == name || table["name"] == name
		})
	})
}

// passVariables adds to env_vars, or puts that key before the command.
func passVariables(text []byte, names []string) []byte {
	if len(names) == 0 {
		return text
	}
	list := quoteAll(names)
	if key, _ := locate(text, "env_vars"); key.Length > 0 {
		end := int(key.Offset + key.Length)
		inside := end + bytes.IndexByte(text[end:], '[') + 1
		return slices.Concat(text[:inside], []byte(list[1:len(list)-1]+", "), text[inside:])
	}
	key, _ := locate(text, "command")
	if key.Length == 0 {
		return text
	}
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	line := bytes.LastIndexByte(text[:key.Offset], '\n') + 1
	return slices.Concat(text[:key.Offset], []byte("env_vars = "+list+newline), text[line:])
}

// locate finds a key of our server: the last part of its dotted name, and its value if that is
// a string. They are empty unless the key has a line of its own.
func locate(text []byte, name string) (key, value unstable.Range) {
	var parser unstable.Parser
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		var keys []string
		for part := node.Key(); part.Next(); {
			keys, key = append(keys, string(part.Node().Data)), part.Node().Raw
		}
		if node.Kind != unstable.KeyValue {
			table = keys
		} else if slices.Equal(slices.Concat(table, keys), []string{tomlHolder, serverName, name}) {
			return key, node.Value().Raw
		}
	}
	return unstable.Range{}, unstable.Range{}
}
