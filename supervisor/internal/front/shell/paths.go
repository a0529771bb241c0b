package shell

import (
	"bytes"
	"encoding/json"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tabrein/tabrein/supervisor/internal/front/task"
)

// anchor makes the relative paths in a call's arguments start from the shell's folder, which the
// supervisor does not share. What it cannot read it leaves for the tool's decoder to refuse.
func anchor(tool string, raw []byte, dir string) []byte {
	var args map[string]any
	in := json.NewDecoder(bytes.NewReader(raw))
	in.UseNumber()
	if !jsontext.Value(raw).IsValid() || in.Decode(&args) != nil {
		return raw
	}
	changed := false
	var absolute func(value any) any
	absolute = func(value any) any {
		switch value := value.(type) {
		case string:
			if value != "" && !filepath.IsAbs(value) {
				changed = true
				return filepath.Join(dir, value)
			}
		case []any:
			for i, item := range value {
				value[i] = absolute(item)
			}
		}
		return value
	}
	fix := func(holder any, name string) {
		if object, _ := holder.(map[string]any); object[name] != nil {
			object[name] = absolute(object[name])
		}
	}
	spec := task.SpecOf(tool)
	for _, name := range spec.Shell.PathArgs {
		fix(args, name)
	}
	if spec.Uploads {
		steps, _ := args["actions"].([]any)
		for _, step := range append(steps, args["actions"]) { // a lone step may stand for the list
			fix(step, "files")
		}
		bindings, _ := args["credentials"].(map[string]any)
		for _, binding := range bindings {
			fix(binding, "file")
		}
	}
	if changed {
		raw, _ = json.Marshal(args) // it was JSON a moment ago
	}
	return raw
}
