package schema

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/protocol"
)

// custom is a type that decodes itself. Its errors reach the caller only if they are *fault.Error.
type custom interface {
	json.Unmarshaler
	SchemaType() string
}

// field is one argument, as its tags describe it.
type field struct {
	name, doc                string
	enum, unlisted           []string
	required, hidden, opaque bool
	min, max                 *float64
	typ                      reflect.Type
	index                    []int
}

// item returns the tags that pass from a slice or map to its items.
func (f field) item() field {
	return field{enum: f.enum, opaque: f.opaque}
}

// values are all that an enum takes.
func (f field) values() []string { return slices.Concat(f.enum, f.unlisted) }

// fieldsOf lists t's arguments in order, with those of embedded structs in place.
// The list must not be changed.
func fieldsOf(t reflect.Type) []field {
	known, ok := fieldLists.Load(t)
	if !ok {
		known, _ = fieldLists.LoadOrStore(t, readFields(t))
	}
	return known.([]field)
}

// fieldLists remembers what never changes, since reading tags was a tenth of a short call's work.
var fieldLists sync.Map

func readFields(t reflect.Type) []field {
	all := collectFields(t, nil)
	return slices.DeleteFunc(slices.Clone(all), func(f field) bool {
		return slices.ContainsFunc(all, func(outer field) bool {
			return len(outer.index) < len(f.index) && outer.name == f.name
		})
	})
}

func collectFields(t reflect.Type, parent []int) []field {
	var fields []field
	for i := range t.NumField() {
		sf := t.Field(i)
		index := append(slices.Clone(parent), i)
		if isEmbedded(sf) {
			fields = append(fields, collectFields(pointee(sf.Type), index)...)
			continue
		}
		name := jsonName(sf)
		if !sf.IsExported() || name == "" || name == "-" {
			continue
		}
		fields = append(fields, field{
			name:     name,
			doc:      sf.Tag.Get("doc"),
			enum:     listTag(sf, "enum"),
			unlisted: listTag(sf, "unlisted"),
			required: sf.Tag.Get("required") == "true",
			hidden:   slices.Contains(listTag(sf, "schema"), "hidden"),
			opaque:   slices.Contains(listTag(sf, "schema"), "opaque"),
			min:      numberTag(sf, "min"),
			max:      numberTag(sf, "max"),
			typ:      sf.Type,
			index:    index,
		})
	}
	return fields
}

func jsonName(sf reflect.StructField) string {
	name, _, _ := strings.Cut(sf.Tag.Get("json"), ",")
	return name
}

func isEmbedded(sf reflect.StructField) bool {
	return sf.Anonymous && jsonName(sf) == "" && pointee(sf.Type).Kind() == reflect.Struct
}

func listTag(sf reflect.StructField, key string) []string {
	if tag := sf.Tag.Get(key); tag != "" {
		return strings.Split(os.Expand(tag, protocol.TagValue), ",")
	}
	return nil
}

func numberTag(sf reflect.StructField, key string) *float64 {
	tag, ok := sf.Tag.Lookup(key)
	if !ok {
		return nil
	}
	n, err := strconv.ParseFloat(os.Expand(tag, protocol.TagValue), 64)
	if err != nil {
		panic("schema: the " + key + " tag of " + sf.Name + " is not a number")
	}
	return &n
}

func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

func isCustom(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[custom]())
}

func isRaw(t reflect.Type) bool {
	return t == reflect.TypeFor[json.RawMessage]()
}

// typeName returns the JSON Schema type that t is advertised as.
func typeName(t reflect.Type) string {
	zero := reflect.Zero(t)
	switch {
	case isCustom(t):
		return reflect.New(t).Interface().(custom).SchemaType()
	case isRaw(t), t.Kind() == reflect.Struct, t.Kind() == reflect.Map && t.Key().Kind() == reflect.String:
		return "object"
	case t.Kind() == reflect.Slice:
		return "array"
	case t.Kind() == reflect.String:
		return "string"
	case t.Kind() == reflect.Bool:
		return "boolean"
	case zero.CanInt(), zero.CanUint():
		return "integer"
	case zero.CanFloat():
		return "number"
	}
	panic("schema: " + t.String() + " cannot be an argument")
}
