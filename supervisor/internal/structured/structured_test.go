package structured

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
)

func TestOnlyTextWrittenAsJSONHasAType(t *testing.T) {
	for kind, texts := range map[string][2][]string{
		"integer": {{"0", "-12", " 7\n", "123456789012345678901234567890"},
			{"", "1.0", "1e3", "+1", "007", "1,234", "1 2", "0x1f", "１２", `"1"`, "-"}},
		"number":  {{"1.50", "-0.1", "6e23"}, {"$5", ".5", "5.", "NaN", "Infinity", "1e400", "1e-99999", "5%", "1_000", "null"}},
		"boolean": {{"true", "false"}, {"True", "yes", "1", "on", ""}},
	} {
		for refused, list := range texts {
			for _, text := range list {
				if value, ok := typed(text, kind); ok != (refused == 0) || ok && value != strings.TrimSpace(text) {
					t.Errorf("%q as %s: %q, %v", text, kind, value, ok)
				}
			}
		}
	}
}

// doubling is a schema whose check takes 2ⁿ steps.
func doubling(n int, keyword, last string) string {
	defs := ""
	for i := range n {
		defs += fmt.Sprintf(`"d%d":{%q:[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[3]d"}]},`, i, keyword, i+1)
	}
	return fmt.Sprintf(`{"$defs":{%s"d%d":%s},"properties":{"a":{"not":{"$ref":"#/$defs/d0"}}}}`, defs, n, last)
}

func nested(before, inmost, after string, n int) string {
	return strings.Repeat(before, n) + inmost + strings.Repeat(after, n)
}

func TestDataBeyondTheValidatorIsRefused(t *testing.T) {
	schema, err := Compile([]byte(`{"minimum":1,"items":{"$ref":"#"}}`))
	if err != nil {
		t.Fatal(err)
	}
	for data, fits := range map[string]bool{"1e999": true, "1e9999999": false,
		nested("[", "1", "]", maxDepth): true, nested("[", "1", "]", 9000): false} {
		if err := schema.Check([]byte(data)); (err == nil) != fits || !fits && !fault.HasCode(err, fault.LimitExceeded) {
			t.Errorf("%.20s: %v", data, err)
		}
	}
}

func TestSchemas(t *testing.T) {
	file := filepath.Join(t.TempDir(), "any.json")
	if err := os.WriteFile(file, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	const draft7 = `{"$schema":"http://json-schema.org/draft-07/schema#",`
	for _, c := range []struct {
		schema string
		code   fault.Code
		says   string
	}{
		{draft7 + `"properties":{"b":{"items":[{"const":1}]}}}`, "", ""},
		{draft7 + `"properties":{"b":{"items":[{"const":1}],"additionalItems":false}}}`, fault.SchemaMismatch, "/b"},
		{`{"properties":{"b":{"prefixItems":[true,{"type":"string"}]}}}`, fault.SchemaMismatch, "/b/1"},
		{`{"properties":{"b":{"items":[true]}}}`, fault.InvalidArgument, "/properties/b/items"},
		{`{"$schema":"http://json-schema.org/draft-04/schema#","properties":{"b":{"items":{"maximum":2,"exclusiveMaximum":true}}}}`,
			fault.SchemaMismatch, "/b/1"},
		{`{"$schema":"https://json-schema.org/draft/2019-09/schema","unevaluatedProperties":false}`, fault.SchemaMismatch, "/a"},
		{`{"required":["c/d"]}`, fault.SchemaMismatch, "/c~1d"},
		{`{"properties":{"a":{"format":"email"}}}`, fault.SchemaMismatch, "/a"},
		{`{"properties":{"a":{"pattern":"^(x+)+y$"}}}`, fault.SchemaMismatch, "/a"},
		{`{"properties":{"a":{"pattern":"^.{1,1000}$"}}}`, "", ""},
		{`{"properties":{"a":{"pattern":"` + strings.Repeat(".{1000}", 50) + `"}}}`, fault.InvalidArgument, "pattern"},
		{`{"$ref":"file://` + file + `"}`, fault.InvalidArgument, "nothing outside"},
		{`{"$ref":"other.json"}`, fault.InvalidArgument, "nothing outside"},
		{`{"$schema":"file://` + file + `"}`, fault.InvalidArgument, "nothing outside"},
		{`{"$ref":"#/$defs/absent"}`, fault.InvalidArgument, "absent"},
		{`{"$ref":"#"}`, fault.SchemaMismatch, "cycle"},
		{`{"$dynamicAnchor":"n","items":{"$dynamicRef":"#n"}}`, fault.InvalidArgument, "$dynamicRef"},
		{`{"multipleOf":1e999999}`, fault.InvalidArgument, "digits"},
		{`{"title":"` + strings.Repeat("x", maxSchemaBytes) + `"}`, fault.LimitExceeded, "64 KiB"},
		{nested(`{"not":`, "{}", "}", maxDepth), "", ""},
		{nested(`{"not":`, "{}", "}", 8000), fault.InvalidArgument, "levels"},
		{`{"properties":{"` + strings.Repeat("x", 30_000) + `":{"allOf":[` + strings.Repeat("{},", 10_000) + `{}]}}}`,
			fault.InvalidArgument, "long names"},
		{doubling(5, "anyOf", "false"), "", ""},
		{doubling(60, "anyOf", "false"), fault.LimitExceeded, "steps"},
		{doubling(60, "allOf", "true"), fault.LimitExceeded, "steps"},
	} {
		schema, err := Compile([]byte(c.schema))
		if err == nil {
			err = schema.Check([]byte(`{"a":"` + strings.Repeat("x", 60) + `","b":[1,2]}`))
		}
		if (err == nil) != (c.code == "") || err != nil && (!fault.HasCode(err, c.code) || !strings.Contains(err.Error(), c.says)) {
			t.Errorf("%.100s: got %v, want %s with %q", c.schema, err, c.code, c.says)
		}
	}
}
