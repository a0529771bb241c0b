package scenario

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// toolOf returns the tool that a step of this type calls, if any.
func toolOf(kind string) tools.Definition {
	for _, tool := range catalog.Builtin() {
		if tool.Verb() == kind {
			return tool
		}
	}
	return tools.Definition{}
}

// toolStepTypes makes a step's struct for each tool with the trait Step: its type, its arguments and its tab.
func toolStepTypes() (types []reflect.Type) {
	for _, tool := range catalog.Builtin() {
		if !tool.Step {
			continue
		}
		tag := fmt.Sprintf(`json:"type" required:"true" enum:%q`, tool.Verb())
		fields := []reflect.StructField{{Name: "StepType", Type: reflect.TypeFor[string](), Tag: reflect.StructTag(tag)}}
		for _, f := range slices.Concat(reflect.VisibleFields(tool.Args), reflect.VisibleFields(reflect.TypeFor[onTab]())) {
			if f.IsExported() && !f.Anonymous && f.Name != "SessionID" {
				fields = append(fields, reflect.StructField{Name: f.Name, Type: f.Type, Tag: f.Tag})
			}
		}
		types = append(types, reflect.StructOf(fields))
	}
	return types
}

// readTool takes in a value of one of toolStepTypes, and has the tool's own type judge the arguments.
func (s *step) readTool(decoded reflect.Value) error {
	s.onTab = onTab{decoded.FieldByName("Tab").String(), decoded.FieldByName("Index").Interface().(*int)}
	args, words := map[string]any{}, []string{s.kind}
	for field, value := range decoded.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if value.IsZero() || slices.Contains([]string{"type", "tab", "index"}, name) {
			continue
		}
		// A value is left out of the summary, as what is typed is.
		if args[name] = value.Interface(); slices.Contains(s.tool.PositionalNames(), name) && name != "value" {
			words = append(words, fmt.Sprint(reflect.Indirect(value)))
		}
	}
	if s.tool.StepDefaults != nil {
		s.tool.StepDefaults(args)
	}
	s.args, s.summary = args, tidy(strings.Join(words, " "))
	raw, _ := json.Marshal(args) // They were JSON a moment ago.
	return schema.Decode(raw, reflect.New(s.tool.Args).Interface())
}
