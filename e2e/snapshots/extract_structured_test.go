package snapshots_test

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

const productPage = `<title>Shop</title><h1> Blue  pen </h1>
<p id=id>9007199254740993123<p id=price data-net=1.50>$5<p id=many>1,234<p id=gone hidden>7
<ul><li hidden>0<li>1<li>2</ul><input id=gift type=checkbox checked><input id=count value=3>
<input id=pw type=password value=PASSWORD><input id=token type=hidden value=TOKEN>
<p id=long></p><div id=crowd></div><script>long.textContent = 'x '.repeat(20_000); crowd.innerHTML = '<i>1</i>'.repeat(300)</script>`

func TestStructuredDataIsTypedExactAndCited(t *testing.T) {
	t.Parallel()
	_, c := showJSON(t, productPage)

	r := c.Must("tab_extract_structured", Obj{"fields": []Obj{
		{"name": "a/b", "selector": "h1"},
		{"name": "id", "selector": "#id", "type": "integer"},
		{"name": "net", "selector": "#price", "mode": "attribute", "attribute": "data-net", "type": "number"},
		{"name": "sizes", "selector": "li", "type": "integer", "multiple": true},
		{"name": "gift", "selector": "#gift", "mode": "value", "type": "boolean"},
		{"name": "count", "selector": "#count", "mode": "value"},
		{"name": "absent", "selector": "#absent", "required": false},
		{"name": "none", "selector": "#absent", "required": false, "multiple": true},
	}, "schema": json.RawMessage(`{"properties":{"id":{"const":9007199254740993123},"sizes":{"prefixItems":[{"const":1}]}}}`)})

	r.Has(`"data":{"a/b":"Blue pen","id":9007199254740993123,"net":1.50,"sizes":[1,2],"gift":true,"count":"3","none":[]}`)
	if len(r.At("citations").([]any)) != 7 || r.At("citations", 0, "pointer") != "/a~1b" {
		t.Errorf("citations: %v", r.At("citations"))
	}
	r.Match(`\{"pointer":"/sizes/1","url":"http://127[^"]+/p1","selector":"li","match_index":2,"quote":"2"\}`)
}

func TestStructuredExtractionSaysWhyItRefuses(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, productPage)
	extract := func(schema any, fields ...Obj) Reply {
		for i, field := range fields {
			field["name"] = fmt.Sprint("f", i)
		}
		return c.Call("tab_extract_structured", Obj{"fields": fields, "schema": schema})
	}
	for code, fields := range map[string][]Obj{
		"TYPE_CONVERSION": {
			{"selector": "#price", "type": "number"}, {"selector": "#many", "type": "integer"},
			{"selector": "#count", "mode": "value", "type": "boolean"},
		},
		"MISSING_FIELD": {
			{"selector": "#absent"}, {"selector": "#gone"}, {"selector": "h1", "attribute": "lang"}, {"selector": "h1", "mode": "value"},
		},
		"SELECTOR_COUNT":   {{"selector": "li"}},
		"TRUNCATED_FIELD":  {{"selector": "#long"}},
		"INVALID_ARGUMENT": {{"selector": "p["}, {"selector": "h1", "mode": "attribute"}},
		"SENSITIVE_VALUE": {
			{"selector": "#pw"}, {"selector": "#pw", "mode": "value"}, {"selector": "#pw", "attribute": "VALUE"},
			{"selector": "#token", "mode": "value"}, {"selector": "#token", "attribute": "value"},
		},
	} {
		for _, field := range fields {
			extract(nil, field).Fails(code).Lacks("PASSWORD", "TOKEN")
		}
	}
	extract(nil, Obj{"selector": "#count", "attribute": "value"}, Obj{"selector": "i", "multiple": true}).OK().
		Has(`{"f0":"3",`, "/f1/299: i, match 299")
	extract(nil, Obj{"selector": "i", "multiple": true}, Obj{"selector": "i", "multiple": true}).Fails("EXTRACTION_LIMIT")
	extract(Obj{"properties": Obj{"f0": Obj{"items": Obj{"maximum": 1}}}}, Obj{"selector": "li", "type": "integer", "multiple": true}).
		Fails("SCHEMA_MISMATCH").Has("/f0/1")
	// The selector matches nothing, so this error shows that the schema was judged first.
	extract(Obj{"type": "thing"}, Obj{"selector": "#absent"}).Fails("INVALID_ARGUMENT").Has("/type")
}

func TestSchemaLoadsNothingFromOutside(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, productPage)
	outside := NewSite(t)

	c.Call("tab_extract_structured", Obj{
		"fields": []Obj{{"name": "a", "selector": "h1"}}, "schema": Obj{"$ref": outside.URL + "/schema.json"},
	}).Fails("INVALID_ARGUMENT")

	if outside.Connections.Load() != 0 {
		t.Error("the schema's server was contacted")
	}
}
