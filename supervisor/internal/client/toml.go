package client

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/tabrein/tabrein/internal/ipc"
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
		return nil, nil, ipc.Errorf(ipc.InvalidArgument, "%s:%d: This is not valid TOML for Codex.", path, line).WithHint("Correct it, then run this again.")
	}
	if found == nil {
		text = appendTable(text, s)
	} else if err := found.checkOurs(path); err != nil || found.Command == s.Command {
		return old, found, err
	} else {
		text = replaceCommand(text, s.Command)
	}
	if now, err := tomlEntry(text); err != nil || now == nil || now.Command != s.Command {
		return nil, nil, ipc.Errorf(ipc.InvalidArgument, "%s lists its servers in an inline table, and was left as it is.", path).
			WithHint("Give the server %q command = %s and args = %s by hand.", serverName, quote(s.Command), quoteAll(s.Args))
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
	table := fmt.Sprintf("[%s.%s]\ncommand = %s\nargs = %s\n", tomlHolder, serverName, quote(s.Command), quoteAll(s.Args))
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

// replaceCommand returns text as it is if the command is not a key of its own.
func replaceCommand(text []byte, command string) []byte {
	var parser unstable.Parser
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		var keys []string
		for key := node.Key(); key.Next(); {
			keys = append(keys, string(key.Node().Data))
		}
		if node.Kind != unstable.KeyValue {
			table = keys
		} else if slices.Equal(slices.Concat(table, keys), []string{tomlHolder, serverName, "command"}) {
			raw := node.Value().Raw
			return slices.Concat(text[:raw.Offset], []byte(quote(command)), text[raw.Offset+raw.Length:])
		}
	}
	return text
}
