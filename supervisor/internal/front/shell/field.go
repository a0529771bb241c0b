package shell

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/pflag"

	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// shape is a JSON Schema, as package schema writes them.
type shape struct {
	Type, Description string
	Enum, Required    []string
	Items             *shape
	Properties        properties
}

// field is one argument of a tool or an action, and so one flag.
type field struct {
	name     string
	required bool
	shape
}

// properties keep the order of their definition, which help follows.
type properties []field

func (p *properties) UnmarshalJSON(raw []byte) error {
	in := json.NewDecoder(strings.NewReader(string(raw)))
	_, err := in.Token()
	for err == nil && in.More() {
		var name json.Token
		if name, err = in.Token(); err == nil {
			f := field{name: name.(string)}
			err = in.Decode(&f.shape)
			*p = append(*p, f)
		}
	}
	return err
}

func fieldsOf(schema []byte) []field {
	var s shape
	if err := json.Unmarshal(schema, &s); err != nil {
		panic("verb: a tool's schema cannot be read: " + err.Error())
	}
	for i, f := range s.Properties {
		s.Properties[i].required = slices.Contains(s.Required, f.name)
	}
	return s.Properties
}

func has(fields []field, name string) bool {
	return slices.ContainsFunc(fields, func(f field) bool { return f.name == name })
}

// find takes a field that MCP does not advertise for a string.
func find(fields []field, name string) field {
	if i := slices.IndexFunc(fields, func(f field) bool { return f.name == name }); i >= 0 {
		return fields[i]
	}
	return field{name: name, shape: shape{Type: "string"}}
}

// flagName is a field's name with dashes, unless a shell has a better or --credential has it already.
func flagName(field string) string {
	return cmp.Or(map[string]string{"session_id": "session", "credential": "use"}[field], dashed(field))
}

// isList reports whether the flag is repeated, once for each item.
func (f field) isList() bool { return f.Type == "array" && f.Items.Type == "string" }

func (f field) choices() []string {
	if f.isList() {
		return f.Items.Enum
	}
	return f.Enum
}

func (f field) isJSON() bool { return f.Type == "object" || f.Type == "array" && !f.isList() }

// Register adds a flag for each field.
func (v *Verb) Register(set *pflag.FlagSet) {
	notes := flagNotes()
	for _, f := range v.fields {
		usage := cmp.Or(notes[v.Name+" "+f.name], notes[f.name], f.Description)
		if f.isList() {
			usage = strings.TrimSpace(usage + " (repeatable)")
		}
		if f.Type == "boolean" {
			set.Bool(flagName(f.name), false, usage)
		} else {
			set.Var(&texts{field: f}, flagName(f.name), usage)
		}
	}
}

// Choices gives the words of each flag that takes one of a few.
func (v *Verb) Choices() map[string][]string {
	all := map[string][]string{}
	for _, f := range v.fields {
		if choices := f.choices(); len(choices) > 0 {
			all[flagName(f.name)] = choices
		}
	}
	return all
}

// texts only collects what a flag was given, because pflag's errors would repeat it.
type texts struct {
	field field
	given []string
}

func (t *texts) String() string        { return strings.Join(t.given, " ") }
func (t *texts) Set(text string) error { t.given = append(t.given, text); return nil }

func (t *texts) Type() string {
	switch f := t.field; {
	case len(f.choices()) > 0:
		return strings.Join(f.choices(), "|")
	case f.isJSON():
		return "JSON"
	case f.Type == "integer" || f.Type == "number":
		return "N"
	}
	return "TEXT"
}

// given returns the fields whose flags were given.
func (v *Verb) given(set *pflag.FlagSet) (arguments, error) {
	a := arguments{}
	for _, f := range v.fields {
		flag := set.Lookup(flagName(f.name))
		if !flag.Changed {
			continue
		}
		t, isText := flag.Value.(*texts)
		if !isText {
			a[f.name] = flag.Value.String() == "true"
			continue
		}
		if err := checkText(t.given...); err != nil {
			return nil, err
		}
		switch {
		// An unset shell variable must not send a call to another session, element or origin.
		case slices.Contains(t.given, "") && !slices.Contains([]string{"value", "values", "prompt_text"}, f.name):
			return nil, invalid("--%s is empty.", flag.Name)
		case f.isList() && (len(f.choices()) > 0 || f.name == "allowed_origins"):
			a[f.name] = strings.Split(strings.Join(t.given, ","), ",")
		case f.isList():
			a[f.name] = t.given
		case f.name == "text" && v.Tool == tools.Verify.Name:
			a[f.name] = t.given
		case len(t.given) > 1:
			return nil, invalid("--%s is given twice.", flag.Name)
		default:
			a[f.name] = f.value(t.given[0])
		}
	}
	return a, nil
}

// value leaves text as a string where the tool's decoder will convert it, or say why it cannot.
func (f field) value(text string) any {
	switch width, height, isSize := strings.Cut(strings.ToLower(text), "x"); {
	case f.isJSON() && looksLikeJSON(text):
		return jsonOr(text)
	case f.name == "viewport" && isSize:
		return arguments{"width": width, "height": height}
	case f.name == "expect":
		return arguments{"kind": "text", "contains": text}
	}
	return text
}

func looksLikeJSON(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

// jsonOr returns text as JSON if it is that, or else as a string.
func jsonOr(text string) any {
	if jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)) {
		return json.RawMessage(text)
	}
	return text
}

// checkText refuses what JSON would carry as other characters.
func checkText(words ...string) error {
	if slices.ContainsFunc(words, func(word string) bool { return !utf8.ValidString(word) }) {
		return invalid("An argument is not UTF-8.").WithHint("Convert it, as with iconv.")
	}
	return nil
}

func isNumber(word string) bool {
	_, err := strconv.ParseUint(word, 10, 63)
	return err == nil
}
