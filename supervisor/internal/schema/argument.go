package schema

import "reflect"

// Argument is what the decoder accepts for one field, which is more than Of advertises.
type Argument struct {
	Name, Doc string
	// Type is a JSON Schema type, and ItemType that of an array's items.
	Type, ItemType   string
	Enum             []string
	Min, Max         *float64
	Required, Hidden bool
	// Object is the struct that the field or its items decode into, if there is one.
	Object reflect.Type
}

// Arguments lists the fields of the struct type t, for the manual.
func Arguments(t reflect.Type) []Argument {
	var all []Argument
	for _, f := range fieldsOf(t) {
		a := Argument{Name: f.name, Doc: f.doc, Enum: f.enum, Min: f.min, Max: f.max, Required: f.required, Hidden: f.hidden}
		inner := pointee(f.typ)
		if a.Type = typeName(inner); a.Type == "array" {
			a.ItemType = "string"
			if inner.Kind() == reflect.Slice {
				inner = pointee(inner.Elem())
				a.ItemType = typeName(inner)
			}
		}
		if inner.Kind() == reflect.Struct && !isCustom(inner) {
			a.Object = inner
		}
		all = append(all, a)
	}
	return all
}
