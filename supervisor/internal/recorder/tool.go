package recorder

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
)

// Tool records a call that a scenario has as a step of that type, with the tool's own arguments.
func (r *Recorder) Tool(kind string, args any) {
	var fields map[string]any
	_ = json.Unmarshal([]byte(encode(args, "")), &fields) // They are a struct.
	delete(fields, "session_id")
	r.mu.Lock()
	defer r.mu.Unlock()
	r.add(entry{Step: step{Action: protocol.Action{Type: kind}, Args: fields}})
}

// inFile writes a step as a scenario has it, where a tool's arguments follow its type.
func (s step) inFile() string {
	if len(s.Args) == 0 {
		return encode(s, "")
	}
	return `{"type":` + encode(s.Type, "") + "," + encode(s.Args, "")[1:]
}

// textsIn returns the strings in a JSON value.
func textsIn(value any) (texts []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case map[string]any:
		return textsIn(slices.Collect(maps.Values(v)))
	case []any:
		for _, item := range v {
			texts = append(texts, textsIn(item)...)
		}
	}
	return texts
}
