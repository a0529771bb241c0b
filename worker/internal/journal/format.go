package journal

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// remote is a page's value as the browser describes it.
type remote struct {
	Type           string   `json:"type"`
	Subtype        string   `json:"subtype"`
	ClassName      string   `json:"className"`
	Value          any      `json:"value"`
	Unserializable string   `json:"unserializableValue"`
	Description    string   `json:"description"`
	ObjectID       string   `json:"objectId"`
	Preview        *preview `json:"preview"`
}

type preview struct {
	Type        string     `json:"type"`
	Subtype     string     `json:"subtype"`
	Description string     `json:"description"`
	Overflow    bool       `json:"overflow"`
	Properties  []property `json:"properties"`
	Entries     []member   `json:"entries"`
}

type property struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"`
	Subtype string   `json:"subtype"`
	Value   string   `json:"value"`
	Preview *preview `json:"valuePreview"`
}

// member is an entry of a Map or a Set.
type member struct {
	Key   *preview `json:"key"`
	Value preview  `json:"value"`
}

// format joins a console call's arguments, filling in the first if it is a format string.
func format(args []remote) string {
	var out strings.Builder
	if len(args) > 1 && args[0].Type == "string" {
		args = fillIn(&out, args[0].String(), args[1:])
	} else if len(args) > 0 {
		out.WriteString(args[0].String())
		args = args[1:]
	}
	for _, arg := range args {
		out.WriteString(" " + arg.String())
	}
	return out.String()
}

// fillIn returns the arguments that are left. The browser has converted those of %d and %f already.
func fillIn(out *strings.Builder, pattern string, args []remote) []remote {
	for {
		before, after, _ := strings.Cut(pattern, "%")
		if after == "" {
			out.WriteString(pattern)
			return args
		}
		out.WriteString(before)
		switch verb := after[0]; {
		case verb == '%':
			out.WriteByte('%')
		case len(args) == 0 || !strings.ContainsRune("sdifoOc", rune(verb)):
			out.WriteString("%" + after[:1])
		case verb == 'c':
			args = args[1:]
		default:
			out.WriteString(args[0].String())
			args = args[1:]
		}
		pattern = after[1:]
	}
}

func (r remote) String() string {
	switch {
	case r.Type == "undefined":
		return r.Type
	case r.Subtype == "null":
		return r.Subtype
	case r.Type == "function":
		return firstLine(r.Description)
	case r.Preview != nil && r.Subtype != "error":
		return r.Preview.String()
	case r.Description != "" || r.Unserializable != "":
		return cmp.Or(r.Description, r.Unserializable)
	}
	return fmt.Sprint(r.Value)
}

func (p *preview) String() string {
	switch {
	case p.Type == "string":
		return strconv.Quote(p.Description)
	case p.Type != "object", p.Subtype == "null", p.Subtype == "node", p.Subtype == "date", p.Subtype == "regexp", p.Subtype == "error":
		return firstLine(p.Description)
	}
	isList := p.Subtype == "array" || p.Subtype == "typedarray"
	parts := p.parts(isList)
	if p.Overflow {
		parts = append(parts, "…")
	}
	inner := strings.Join(parts, ", ")
	switch {
	case isList && !p.Overflow:
		return "[" + inner + "]"
	case isList:
		return p.Description + " [" + inner + "]"
	case p.Description == "Object":
		return "{" + inner + "}"
	}
	return p.Description + " {" + inner + "}"
}

func (p *preview) parts(isList bool) (parts []string) {
	for _, e := range p.Entries {
		if e.Key == nil {
			parts = append(parts, e.Value.String())
		} else {
			// A colon, as in an object, lets the supervisor see that a value belongs to a key.
			parts = append(parts, e.Key.String()+": "+e.Value.String())
		}
	}
	if p.Subtype == "map" || p.Subtype == "set" {
		return parts
	}
	for _, property := range p.Properties {
		value := cmp.Or(firstLine(property.Value), property.Type)
		switch {
		case property.Preview != nil:
			value = property.Preview.String()
		case property.Type == "string":
			value = strconv.Quote(property.Value)
		case property.Type == "object" && value == "Object":
			value = "{…}"
		}
		if _, err := strconv.Atoi(property.Name); err != nil || !isList {
			value = property.Name + ": " + value
		}
		parts = append(parts, value)
	}
	return parts
}

// abbreviatedFrom is the length at which the browser shortens a text in a preview.
const abbreviatedFrom = 100

// dropAbbreviated empties the texts that the browser has cut, since nothing tells whether it cut through a secret.
func (p *preview) dropAbbreviated() {
	if p == nil {
		return
	}
	drop := func(kind string, text *string) {
		shown := *text
		if kind != "string" {
			shown, _, _ = strings.Cut(shown, "\n")
		}
		if len(*text) >= abbreviatedFrom && strings.Contains(shown, "…") {
			*text = "…"
		}
	}
	drop(p.Type, &p.Description)
	for i := range p.Properties {
		drop(p.Properties[i].Type, &p.Properties[i].Value)
		p.Properties[i].Preview.dropAbbreviated()
	}
	for i := range p.Entries {
		p.Entries[i].Key.dropAbbreviated()
		p.Entries[i].Value.dropAbbreviated()
	}
}
