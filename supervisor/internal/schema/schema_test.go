package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
)

type element struct {
	Ref    string `json:"ref"`
	Target string `json:"target"`
}

func (e element) Validate() error {
	if e.Ref != "" && e.Target != "" {
		return fault.Errorf(fault.InvalidArgument, "Two elements are named.").WithHint("Keep one.")
	}
	return nil
}

type check struct {
	Kind string `json:"kind" enum:"url,text" required:"true"`
	*element
}

type action struct {
	Type string `json:"type" enum:"click,double_click,fill" required:"true"`
	element
	Value     *string  `json:"value,omitempty" max:"10"`
	Modifiers []string `json:"modifiers" enum:"Alt,Shift"`
	Expect    *check   `json:"expect" schema:"opaque"`
}

func (a *action) Validate() error {
	if a.Type == "fill" && a.Value == nil {
		return errors.New("a fill needs a value")
	}
	return nil
}

type code string

func (code) SchemaType() string { return "string" }

func (c *code) UnmarshalJSON(raw []byte) error {
	switch raw[0] {
	case '[':
		return fault.Errorf(fault.PolicyDenied, "No lists.")
	case '{':
		return fmt.Errorf("cannot use %s", raw)
	}
	*c = code(raw)
	return nil
}

type arguments struct {
	Actions  []action        `json:"actions" doc:"Steps <in order>." min:"1" max:"3"`
	Timeout  int             `json:"timeout_ms" min:"0" max:"60000"`
	Scale    float64         `json:"scale"`
	Snapshot *bool           `json:"include_snapshot"`
	Files    []string        `json:"files"`
	Codes    map[string]code `json:"codes"`
	Schema   json.RawMessage `json:"schema"`
	Small    uint8           `json:"small" schema:"hidden"`
	Internal string          `json:"-"`
}

func TestSchemaIsPlainAndInStructOrder(t *testing.T) {
	want := `{"type":"object","properties":{` +
		`"actions":{"type":"array","description":"Steps <in order>.","items":{"type":"object","properties":{` +
		`"type":{"type":"string","enum":["click","double_click","fill"]},` +
		`"ref":{"type":"string"},"target":{"type":"string"},"value":{"type":"string"},` +
		`"modifiers":{"type":"array","items":{"type":"string","enum":["Alt","Shift"]}},` +
		`"expect":{"type":"object"}},"required":["type"]}},` +
		`"timeout_ms":{"type":"integer"},"scale":{"type":"number"},"include_snapshot":{"type":"boolean"},` +
		`"files":{"type":"array","items":{"type":"string"}},"codes":{"type":"object"},"schema":{"type":"object"}}}`
	if got := string(Of(reflect.TypeFor[arguments]())); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestOuterFieldHidesEmbeddedOne(t *testing.T) {
	type outer struct {
		element
		Ref    int     `json:"ref"`
		Checks []check `json:"checks" schema:"opaque"`
	}
	want := `{"type":"object","properties":{"target":{"type":"string"},"ref":{"type":"integer"},` +
		`"checks":{"type":"array","items":{"type":"object"}}}}`
	if got := string(Of(reflect.TypeFor[*outer]())); got != want {
		t.Errorf("got %s", got)
	}
	var got outer
	if err := Decode([]byte(`{"ref":4}`), &got); err != nil || got.Ref != 4 || got.element.Ref != "" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDecodeAcceptsWhatClientsSend(t *testing.T) {
	click := []action{{Type: "click", element: element{Ref: "12"}}}
	for raw, want := range map[string]arguments{
		``:     {},
		`null`: {},
		`{"actions":null,"include_snapshot":null,"schema":null}`: {},
		`"{\"timeout_ms\":5}"`:                                 {Timeout: 5},
		`{"timeout_ms":" 3.0 ","scale":"1.5","small":2e2}`:     {Timeout: 3, Scale: 1.5, Small: 200},
		`{"include_snapshot":"False"}`:                         {Snapshot: new(false)},
		`{"actions":[{"type":"CLICK","ref":12}]}`:              {Actions: click},
		`{"actions":{"type":"click","ref":"12"}}`:              {Actions: click},
		`{"actions":"[{\"type\":\"click\",\"ref\":12}]"}`:      {Actions: click},
		`{"actions":"{\"type\":\"click\",\"ref\":12}"}`:        {Actions: click},
		`{"actions":["{\"type\":\"click\",\"ref\":12}"]}`:      {Actions: click},
		`{"actions":{"type":"click","ref":12,"modifiers":""}}`: {Actions: click},
		`{"files":"[draft] a.txt"}`:                            {Files: []string{"[draft] a.txt"}},
		`{"files":"\"quoted\""}`:                               {Files: []string{`"quoted"`}},
		`{"files":"[\"a\",true,1.50]"}`:                        {Files: []string{"a", "true", "1.50"}},
		`{"files":["\ud800"]}`:                                 {Files: []string{"\ufffd"}},
		`{"files":[]}`:                                         {Files: []string{}},
		`{"codes":{"a":1,"b":null}}`:                           {Codes: map[string]code{"a": "1"}},
		`{"schema":" {\"type\":\"object\"}"}`:                  {Schema: json.RawMessage(`{"type":"object"}`)},
		`{"actions":[{"type":"fill","target":"A","value":"null","modifiers":"shift"}]}`: {Actions: []action{
			{Type: "fill", element: element{Target: "A"}, Value: new("null"), Modifiers: []string{"Shift"}},
		}},
		`{"actions":[{"type":"fill","value":"éééééééééé","expect":{"kind":"url","ref":1}}]}`: {Actions: []action{
			{Type: "fill", Value: new("éééééééééé"), Expect: &check{Kind: "url", element: &element{Ref: "1"}}},
		}},
	} {
		var got arguments
		if err := Decode([]byte(raw), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", raw, got, err, want)
		}
	}
}

func TestAbsentArgumentKeepsItsDefault(t *testing.T) {
	got := arguments{Timeout: 30, Scale: 2}
	if err := Decode([]byte(`{"timeout_ms":null}`), &got); err != nil || got.Timeout != 30 || got.Scale != 2 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestErrorsNameThePlaceAndNeverTheValue(t *testing.T) {
	const bad, limit = "INVALID_ARGUMENT: ", "LIMIT_EXCEEDED: "
	deep := strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth)
	for _, c := range [][2]string{
		{`{"actions":[{"type":"click"},{"vaule":"hunter2"}]}`, bad + `actions[1].vaule is not a known argument. Did you mean "value"?`},
		{`{"actions":[{"zzz":1}]}`, "Use one of: type, ref, target, value, modifiers, expect."},
		{`{"actions":{"type":"click","expect":{"knd":1}}}`, `actions[0].expect.knd is not a known argument. Did you mean "kind"?`},
		{`{"timeoutMs":1}`, `Did you mean "timeout_ms"?`},
		{`{"Internal":"hunter2"}`, bad + "Internal is not a known"},
		{`{"-":"hunter2"}`, bad + "- is not a known"},
		{`{"actions":[{"type":"doubleClick"}]}`, bad + `actions[0].type has an unknown value. Did you mean "double_click"?`},
		{`{"actions":[{"type":"hunter2"}]}`, "Use one of: click, double_click, fill."},
		{`{"actions":[{"type":"click","modifiers":["Alt","hunter2"]}]}`, "actions[0].modifiers[1] has an unknown value"},
		{`{"actions":[{"type":null}]}`, bad + "actions[0].type is required. Use one of"},
		{`{"actions":[{"type":"fill"}]}`, bad + "actions[0]: a fill needs a value."},
		{`{"actions":[{"type":"fill","ref":1,"target":"a"}]}`, bad + "actions[0]: Two elements are named. Keep one."},
		{`{"actions":[{"type":"fill","expect":{"kind":"url","ref":1,"target":"a"}}]}`, "actions[0].expect: Two elements"},
		{`{"actions":[]}`, bad + "actions has 0 items. Give at least 1."},
		{`{"actions":[{},{},{},{}]}`, limit + "actions has 4 items. Give at most 3."},
		{`{"actions":[null]}`, bad + "actions[0] must be an object."},
		{`{"actions":"hunter2"}`, bad + "actions must be an array."},
		{`{"actions":[{"type":"fill","value":"hunter2hunter2"}]}`, limit + "actions[0].value has 14 characters."},
		{`{"actions":[{"type":"fill","value":["hunter2"]}]}`, bad + "actions[0].value must be a string."},
		{`{"timeout_ms":"hunter2"}`, bad + "timeout_ms must be a whole number."},
		{`{"timeout_ms":1.5}`, bad + "timeout_ms must be a whole number."},
		{`{"timeout_ms":-1}`, bad + "timeout_ms is too small. Use 0 or more."},
		{`{"timeout_ms":60001}`, limit + "timeout_ms is too large. Use 60000 or less."},
		{`{"scale":1e999}`, limit + "scale is too large."},
		{`{"scale":"NaN"}`, bad + "scale must be a number."},
		{`{"small":256}`, limit + "small is too large. Use 255 or less."},
		{`{"include_snapshot":1}`, bad + "include_snapshot must be true or false."},
		{`{"codes":{"a":[]}}`, "POLICY_DENIED: codes.a: No lists."},
		{`{"codes":{"a":{"b":"hunter2"}}}`, bad + "codes.a must be a string."},
		{`{"scale":1,"scale":2}`, bad + `The key "scale" is given twice`},
		{`{"schema":"{\"a\":1,\"a\":2}"}`, bad + `The key "a" is given twice`},
		{`{"files":hunter2}`, bad + "The input is not valid JSON"},
		{`{} {}`, bad + "The input is not valid JSON"},
		{`["hunter2"]`, bad + "The input must be an object."},
		{`{"schema":` + deep + `}`, limit + "The input is nested"},
		{`{"schema":"` + deep + `"}`, limit + "schema is nested"},
		{`{"files":"` + strings.Repeat("a", defaultMaxCharacters+1) + `"}`, limit + "files[0] has 4097 characters."},
		{`{"files":[` + strings.Repeat("1,", defaultMaxItems) + `1]}`, limit + "files has 257 items."},
		{`{"` + strings.Repeat("k", 5000) + `":1}`, "k… is not a known argument."},
		{strings.Repeat(" ", maxBytes+1), limit + "The arguments are larger than 8 MiB."},
	} {
		err := Decode([]byte(c[0]), new(arguments))
		if err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.80s: got %v, want %s", c[0], err, c[1])
		}
	}
}

func TestNearest(t *testing.T) {
	valid := []string{"session_id", "timeout_ms", "value", "values", "url", "ref", "x", "include_snapshot", "selector"}
	for word, want := range map[string]string{
		"sessionId": "session_id", "SESSION-ID": "session_id", "session": "session_id", "timeout": "timeout_ms",
		"vaule": "value", "Values": "values", "uri": "url", "rfe": "ref", "X": "x", "snapshot": "include_snapshot",
		"css_selector": "selector", "y": "", "": "", "colour": "", "id": "",
	} {
		if got := Nearest(word, valid); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"actions":"[{\"type\":\"fill\",\"value\":1,\"expect\":{\"kind\":\"url\"}}]","codes":{"a":1},"schema":"[]"}`)
	f.Add(`{"files":"a","timeout_ms":"3.0","include_snapshot":"true"}`)
	f.Fuzz(func(t *testing.T, raw string) {
		var got arguments
		err := Decode([]byte(raw), &got)
		if _, known := errors.AsType[*fault.Error](err); err != nil && !known {
			t.Fatalf("not an fault.Error: %v", err)
		}
		if err == nil && (len(got.Actions) > 3 || got.Timeout < 0 || got.Timeout > 60000 || got.Schema != nil && !json.Valid(got.Schema)) {
			t.Fatalf("accepted %+v", got)
		}
	})
}
