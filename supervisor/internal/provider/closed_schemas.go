package provider

import (
	"encoding/json"
	"slices"
	"strings"
)

// closeSchemas returns the tools for a service that refuses an object without properties. Each such
// argument becomes a string of JSON, and a tool that has no arguments gets no schema.
func closeSchemas(tools []Tool) []Tool {
	tools = slices.Clone(tools)
	for i := range tools {
		root := schemaOf(tools[i])
		if tools[i].Schema = nil; !isOpen(root) {
			closeSchema(root)
			tools[i].Schema = encode(root)
		}
	}
	return tools
}

func schemaOf(tool Tool) (root object) {
	_ = json.Unmarshal(tool.Schema, &root) // prepare has made it an object
	return root
}

func propertiesOf(schema object) object {
	properties, _ := schema["properties"].(object)
	return properties
}

func isOpen(schema object) bool { return schema["type"] == "object" && len(propertiesOf(schema)) == 0 }

func closeSchema(value any) {
	schema, ok := value.(object)
	if !ok {
		return
	}
	if isOpen(schema) {
		description, _ := schema["description"].(string)
		clear(schema)
		schema["type"], schema["description"] = "string", strings.TrimSpace(description+" (a JSON object, in a string)")
	}
	closeSchema(schema["items"])
	for _, property := range propertiesOf(schema) {
		closeSchema(property)
	}
}

// reopenArguments turns those strings back into the objects that the tools take.
func reopenArguments(calls []Call, tools []Tool) {
	for i, call := range calls {
		// Malformed arguments are handed on as they were written.
		if j := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == call.Name }); j >= 0 && isObject(call.Arguments) {
			calls[i].Arguments = string(reopen(json.RawMessage(call.Arguments), schemaOf(tools[j])))
		}
	}
}

func reopen(value json.RawMessage, of any) json.RawMessage {
	schema, _ := of.(object)
	var text string
	var items []json.RawMessage
	var fields map[string]json.RawMessage
	switch {
	case isOpen(schema) && json.Unmarshal(value, &text) == nil && isObject(text):
		return json.RawMessage(text)
	case schema["items"] != nil && json.Unmarshal(value, &items) == nil:
		for i := range items {
			items[i] = reopen(items[i], schema["items"])
		}
		return encode(items)
	case len(propertiesOf(schema)) > 0 && json.Unmarshal(value, &fields) == nil:
		for name := range fields {
			fields[name] = reopen(fields[name], propertiesOf(schema)[name])
		}
		return encode(fields)
	}
	return value
}
