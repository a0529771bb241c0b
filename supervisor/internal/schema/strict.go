package schema

import "reflect"

// Node is one JSON Schema, as an object.
type Node = map[string]any

// Strict returns the JSON Schema of t for an editor: unlike Of, it has the bounds and refuses unknown
// keys. Each schema within it passes through revise, with the Go type that it describes.
func Strict(t reflect.Type, revise func(reflect.Type, Node) Node) Node {
	return strict(t, field{}, revise)
}

func strict(t reflect.Type, f field, revise func(reflect.Type, Node) Node) Node {
	t = pointee(t)
	kind := typeName(t)
	node := Node{"type": kind}
	switch {
	case t.Kind() == reflect.Slice && !isRaw(t) && !isCustom(t):
		node["items"] = strict(t.Elem(), f.item(), revise)
	case len(f.enum) > 0:
		node["enum"] = f.values()
	case isCustom(t):
	case t.Kind() == reflect.Map:
		node["additionalProperties"] = strict(t.Elem(), f.item(), revise)
	case t.Kind() == reflect.Struct:
		properties, required := Node{}, []string{}
		for _, member := range fieldsOf(t) {
			if member.hidden {
				continue
			}
			properties[member.name] = strict(member.typ, member, revise)
			if member.required {
				required = append(required, member.name)
			}
		}
		node["properties"], node["additionalProperties"] = properties, false
		if len(required) > 0 {
			node["required"] = required
		}
	}
	bound := map[string]string{"string": "Length", "array": "Items", "object": "Properties", "integer": "imum", "number": "imum"}[kind]
	if f.min != nil {
		node["min"+bound] = *f.min
	}
	if f.max != nil {
		node["max"+bound] = *f.max
	}
	if node = revise(t, node); f.doc != "" {
		node["description"] = f.doc
	}
	return node
}
