package scenario

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

type node = schema.Node

// credentialSpec describes what config.ParseCredentials reads.
type credentialSpec struct {
	Env      string   `json:"env" doc:"A variable's name."`
	File     string   `json:"file"`
	Key      string   `json:"key" doc:"In a JSON or dotenv file."`
	Origins  []string `json:"origins" doc:"Where it may be filled. By default allowed_origins, or loopback if there are none."`
	Secret   bool     `json:"secret" doc:"false for a user name."`
	TOTP     bool     `json:"totp"`
	AnyField bool     `json:"any_field"`
	Command  []string `json:"command" doc:"A program that prints it, and its arguments."`
	Header   string   `json:"header" doc:"Send it in this header to its origins."`
	HTTPUser string   `json:"http_user" doc:"Answer HTTP Basic and Digest challenges with it, as this user."`
}

// editorSchema returns the JSON Schema of scenario files, for editors. It cannot say all that Load checks.
func editorSchema() ([]byte, error) {
	root := describe(reflect.TypeFor[document]())
	keys := root["properties"].(node)
	replace := func(key string, with node) {
		with["description"] = keys[key].(node)["description"]
		keys[key] = with
	}
	replace("credentials", node{"type": "object", "additionalProperties": schema.Strict(reflect.TypeFor[credentialSpec](), revise)})
	replace("browser", node{"type": []string{"string", "object"}})
	replace("matrix", node{"type": "object", "additionalProperties": node{"type": "array", "minItems": 1}})
	replace("expect_failure", orVariable(node{"enum": expectable()}))
	replace("allowed_origins", orVariable(node{"type": "array", "items": node{"type": "string"}}, node{"const": "*"}))

	var byType []any
	for _, t := range stepTypes() {
		isOfType := node{"properties": node{"type": node{"enum": typeNames(t)}}, "required": []string{"type"}}
		byType = append(byType, node{"if": isOfType, "then": describe(t)})
	}
	anyType := node{"type": orVariable(node{"enum": allTypeNames()})}
	step := node{"type": "object", "required": []string{"type"}, "properties": anyType, "allOf": byType}
	keys["steps"].(node)["else"].(node)["items"] = orVariable(step)

	root["$schema"], root["title"] = "https://json-schema.org/draft/2020-12/schema", "Tabrein scenario"
	root["$defs"] = node{"variable": node{"type": "string", "pattern": `\$\{[^}]+\}`}}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(root)
	return out.Bytes(), err
}

// describe returns the schema of a struct that no variable can stand for.
func describe(root reflect.Type) node {
	return schema.Strict(root, func(t reflect.Type, n node) node {
		if revised := revise(t, n); t != root {
			return revised
		}
		return n
	})
}

// revise takes out the keys that only a live session could give a meaning, and lets in variables.
func revise(t reflect.Type, n node) node {
	if properties, ok := n["properties"].(node); ok {
		for _, key := range liveKeys() {
			delete(properties, key)
		}
	}
	switch {
	case t == reflect.TypeFor[variables]():
		text := node{"type": "string"}
		return orVariable(node{"type": []string{"array", "object"}, "items": text, "additionalProperties": text})
	case t == reflect.TypeFor[evidenceSetting]():
		return orVariable(n, node{"type": "boolean"})
	case n["type"] == "string" && n["enum"] == nil:
		n["type"] = []string{"string", "number"}
		return n
	}
	return orVariable(n)
}

// orVariable uses if and else, since validators explain those better than a failed anyOf.
func orVariable(forms ...node) node {
	otherwise := forms[0]
	if len(forms) > 1 {
		otherwise = node{"anyOf": forms}
	}
	return node{"if": node{"$ref": "#/$defs/variable"}, "else": otherwise}
}
