package config

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
)

const schemaPath = "../../../docs/schemas/config.schema.json"

var update = flag.Bool("update", false, "write "+schemaPath)

type node = map[string]any

func closed(properties node) node {
	return node{"type": "object", "properties": properties, "additionalProperties": false}
}

func ref(name string) node { return node{"$ref": "#/$defs/" + name} }

func schemaOfGroup(group string) node {
	properties := node{}
	for _, k := range keysIn(group) {
		_, name := k.split()
		property := schemaOfKey(k)
		property["description"], properties[name] = k.about, property
	}
	return closed(properties)
}

func schemaOfKey(k key) node {
	side := node{"type": "integer", "minimum": protocol.MinViewportSide, "maximum": protocol.MaxViewportSide}
	switch k.kind {
	case groupKind:
		return ref(k.name)
	case boolKind:
		return node{"type": "boolean"}
	case numberKind:
		return node{"type": "integer", "minimum": 1, "maximum": k.max}
	case listKind:
		list := node{"type": []string{"array", "string"}, "items": node{"type": "string"}}
		if strings.HasSuffix(k.name, "origins") {
			list["maxItems"] = policy.MaxOrigins
		}
		return list
	case viewportKind:
		size := closed(node{"width": side, "height": side})
		size["type"], size["required"], size["pattern"] = []string{"object", "string"}, []string{"width", "height"}, `^\d+x\d+$`
		return size
	case sourceKind:
		return ref("source")
	case credentialsKind:
		return node{"type": "object", "additionalProperties": ref("credential")}
	case browsersKind:
		return node{"type": "object", "additionalProperties": ref("browser")}
	}
	switch {
	case k.name == "browser.cdp_url":
		return node{"type": []string{"string", "integer"}}
	case k.choices != nil:
		return node{"enum": k.choices}
	}
	return node{"type": "string"}
}

func schemaOfSource(properties node) node {
	text := func(about string) node { return node{"type": "string", "minLength": 1, "description": about} }
	properties["env"] = text("The variable that holds it.")
	properties["file"] = text("The file that holds it.")
	properties["key"] = text("Its key in a JSON or dotenv file.")
	source := closed(properties)
	source["oneOf"] = []node{{"required": []string{"env"}}, {"required": []string{"file"}}}
	if properties["command"] != nil {
		source["oneOf"] = append(source["oneOf"].([]node), node{"required": []string{"command"}})
		source["dependentRequired"] = node{"header": []string{"origins"}, "http_user": []string{"origins"}}
	}
	source["not"] = node{"required": []string{"env", "key"}}
	return source
}

func schemaOfFile() node {
	flag := func(about string) node { return node{"type": "boolean", "description": about} }
	origins := schemaOfKey(key{name: "origins", kind: listKind})
	origins["description"] = "Where it may be filled."
	root := schemaOfGroup("")
	root["$schema"], root["title"] = "https://json-schema.org/draft/2020-12/schema", "Tabrein settings"
	root["allowComments"], root["allowTrailingCommas"] = true, true // for VS Code
	root["properties"].(node)["version"] = node{"const": version}
	root["properties"].(node)["$schema"] = node{"type": "string"}
	root["$defs"] = node{
		"browser": schemaOfGroup("browser"), "provider": schemaOfGroup("provider"), "chooser": schemaOfGroup("chooser"),
		"source": schemaOfSource(node{}),
		"credential": schemaOfSource(node{
			"origins": origins, "secret": flag("False for a value that may be shown, such as a user name."),
			"totp": flag("The source holds a TOTP seed."), "any_field": flag("Let a secret go into any field."),
			"command": node{
				"type": "array", "minItems": 1, "items": node{"type": "string"}, "description": "A program that prints it, and its arguments.",
			},
			"header":    node{"type": "string", "minLength": 1, "description": "Send it in this header to its origins."},
			"http_user": node{"type": "string", "minLength": 1, "description": "Answer HTTP Basic and Digest challenges with it, as this user."},
		}),
	}
	return root
}

func TestPublishedSchemaFollowsTheTableOfKeys(t *testing.T) {
	want := append(must(json.MarshalIndent(schemaOfFile(), "", "  ")), '\n')
	if *update {
		do(t, os.WriteFile(schemaPath, want, 0o644))
	}
	if !bytes.Equal(must(os.ReadFile(schemaPath)), want) {
		t.Error("the schema is out of date: run go test ./supervisor/internal/config -update")
	}
}

func TestSchemaAndReaderAgree(t *testing.T) {
	published := must(jsonschema.NewCompiler().Compile(schemaPath))
	files := map[string]bool{
		string(must(os.ReadFile("testdata/v1.json"))):          true,
		string(must(os.ReadFile("testdata/v1-browsers.json"))): true,
		`{"allowed_origins": "*", "viewport": "800x600"}`:      true,
		`{"browser": {"cdp_url": 9222}}`:                       true,
		`{"timout_ms": 1}`:                                     false,
		`{"version": 2}`:                                       false,
		`{"timeout_ms": 0}`:                                    false,
		`{"viewport": {"width": 800}}`:                         false,
		`{"browsers": {"a": {"product": "firefox"}}}`:          false,
		`{"provider": {"api_key": "literal"}}`:                 false,
		`{"http_token": {"env": "A", "totp": true}}`:           false,
		`{"credentials": {"a": {"env": "A", "key": "b"}}}`:     false,
	}
	enter(t)
	for file, valid := range files {
		bySchema := published.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(file))))
		if _, byReader := load(t, file); (bySchema == nil) != valid || (byReader == nil) != valid {
			t.Errorf("%s\nschema: %v\nreader: %v", file, bySchema, byReader)
		}
	}
}
