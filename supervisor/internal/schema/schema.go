// Package schema derives a tool's JSON Schema and its argument decoder from one Go struct.
// It never advertises a construct that MCP clients break on, and never repeats a value in an
// error, because any value may be a secret.
//
// An argument is an exported field with a json tag. The other tags are:
//
//	doc:"…"          the description
//	enum:"a,b"       the values of a string, or of a slice's items; any letter case is accepted
//	unlisted:"c"     more values of a string, which only the schema of a file advertises
//	required:"true"  must be given and not null
//	min:"1" max:"9"  bounds a number's value, a string's characters, a slice's or map's length
//	schema:"hidden"  decoded but not advertised
//	schema:"opaque"  a struct, or a slice's structs, advertised without properties
//
// In enum, min and max, $NAME stands for protocol.TagValue("NAME").
package schema

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Of returns the JSON Schema of the struct type t. It panics on a type or tag that this package
// cannot describe, which is a mistake in the tool's definition.
func Of(t reflect.Type) json.RawMessage {
	return appendSchema(nil, t, field{}, nil)
}

func appendSchema(out []byte, t reflect.Type, f field, enclosing []reflect.Type) []byte {
	t = pointee(t)
	kind := typeName(t)
	out = appendString(append(out, `{"type":`...), kind)
	if f.doc != "" {
		out = appendString(append(out, `,"description":`...), f.doc)
	}
	switch {
	case kind == "array":
		item := reflect.TypeFor[string]()
		if t.Kind() == reflect.Slice {
			item = t.Elem()
		}
		out = appendSchema(append(out, `,"items":`...), item, f.item(), enclosing)
	case len(f.enum) > 0:
		out = appendStrings(append(out, `,"enum":`...), f.enum)
	case t.Kind() == reflect.Struct && !isCustom(t) && !f.opaque:
		out = appendProperties(out, t, enclosing)
	}
	return append(out, '}')
}

func appendProperties(out []byte, t reflect.Type, enclosing []reflect.Type) []byte {
	if slices.Contains(enclosing, t) {
		panic("schema: " + t.String() + ` contains itself; tag that field schema:"opaque"`)
	}
	enclosing = append(enclosing, t)
	out = append(out, `,"properties":{`...)
	var required []string
	for _, f := range fieldsOf(t) {
		if f.hidden {
			continue
		}
		if out[len(out)-1] != '{' {
			out = append(out, ',')
		}
		out = appendSchema(append(appendString(out, f.name), ':'), f.typ, f, enclosing)
		if f.required {
			required = append(required, f.name)
		}
	}
	out = append(out, '}')
	if len(required) > 0 {
		out = appendStrings(append(out, `,"required":`...), required)
	}
	return out
}

func appendString(out []byte, s string) []byte {
	// The only error is invalid UTF-8, which is written as U+FFFD.
	out, _ = jsontext.AppendQuote(out, s)
	return out
}

func appendStrings(out []byte, list []string) []byte {
	out = append(out, '[')
	for i, s := range list {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendString(out, s)
	}
	return append(out, ']')
}
