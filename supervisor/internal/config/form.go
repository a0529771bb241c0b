package config

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Field is a key as a form shows it.
type Field struct {
	Key, About string
	// Choices are all the values that it takes, if they are few.
	Choices []string
	// Text is what the file gives, with any secret hidden, or "" for nothing.
	Text string
	// Named is set for credentials and browsers, to which a name must be added.
	Named bool

	isList bool
}

// Change returns the change that text typed over Text asks for.
func (f Field) Change(text string) Change {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return Change{Key: f.Key}
	case f.isList && !strings.HasPrefix(text, "["):
		return Change{f.Key, splitAt(text, ",")}
	}
	return Change{f.Key, []string{text}}
}

// Fields lists what can be changed, with what the file gives now.
func (t Target) Fields() ([]Field, error) {
	file, err := t.read()
	if err != nil {
		return nil, err
	}
	var fields []Field
	for _, k := range keys() {
		given := file.Get(strings.Split(k.name, ".")...)
		f := Field{Key: k.name, About: k.about, Choices: k.choices, Text: fieldText(k, given), isList: k.kind == listKind}
		f.About += map[kind]string{
			listKind: " Separate them with commas.", sourceKind: " Write env:VAR or file:PATH#KEY.",
			credentialsKind: " Write env:VAR@ORIGIN, file:PATH#KEY@ORIGIN or JSON.", browsersKind: " Write a JSON object.",
		}[k.kind]
		switch k.kind {
		case groupKind:
			continue
		case boolKind:
			f.Choices = []string{"true", "false"}
		case credentialsKind, browsersKind:
			var members map[string]json.RawMessage
			_ = json.Unmarshal(given, &members) // a value of another shape has no names to list
			for _, name := range slices.Sorted(maps.Keys(members)) {
				fields = append(fields, Field{Key: k.name + "." + name, About: f.About, Text: fieldText(k, members[name])})
			}
			f.Named, f.Text = true, ""
		}
		fields = append(fields, f)
	}
	return fields, nil
}

func fieldText(k key, given []byte) string {
	var value any
	if given == nil || json.Unmarshal(given, &value) != nil {
		return ""
	}
	switch shown := hideIn(k, value).(type) {
	case string:
		if k.kind == sourceKind || k.kind == credentialsKind {
			return hidden // the secret itself, put there by mistake
		}
		return shown
	case []string:
		if len(shown) > 0 && !strings.Contains(strings.Join(shown, ""), ",") {
			return strings.Join(shown, ", ")
		}
		return string(encode(shown))
	default:
		return string(encode(shown))
	}
}

// hideIn hides in a file's own value what show hides in a setting. Only a browser nests such keys.
func hideIn(k key, value any) any {
	switch value := value.(type) {
	case string:
		return hideSecrets(k, value)
	case []any:
		var list []string
		if json.Unmarshal(encode(value), &list) == nil {
			return showList(k, list, scrub)
		}
	case map[string]any:
		for name, inner := range value {
			value[name] = hideIn(key{name: "browser." + name}, inner)
		}
	}
	return value
}
