package protocol

import (
	"encoding/json"
	"strings"
	"testing"
)

func complaint(t *testing.T, raw string, into interface{ Validate() error }) string {
	t.Helper()
	if err := json.Unmarshal([]byte(raw), into); err != nil {
		t.Fatal(err)
	}
	if err := into.Validate(); err != nil {
		return err.Error()
	}
	return ""
}

func TestAnActionNeedsItsOwnFieldsAndNoOthers(t *testing.T) {
	for raw, want := range map[string]string{
		`{"type":"click","ref":"@12"}`:                            "",
		`{"type":"fill","target":"A","value":""}`:                 "",
		`{"type":"upload","target":"A","files":[]}`:               "",
		`{"type":"select","target":"A","value":"x"}`:              "select does not take value",
		`{"type":"click"}`:                                        "click needs an element",
		`{"type":"click","ref":"Save"}`:                           "ref is not a ref",
		`{"type":"click","ref":"1","target":"A"}`:                 "more than one way",
		`{"type":"click","target":"A","value":"x"}`:               "click does not take value",
		`{"type":"fill","target":"A"}`:                            "exactly one of value, credential",
		`{"type":"fill","ref":"1","value":"x","credential":"pw"}`: "exactly one of value, credential",
		`{"type":"drag","ref":"1","x":5}`:                         "x and y go together",
		`{"type":"wait","text":"x","ms":1}`:                       "exactly one of text",
		`{"type":"back","url":"x"}`:                               "back does not take url",
	} {
		if got := complaint(t, raw, &Action{}); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", raw, got, want)
		}
	}
}

func TestACheckThatCouldNotFailIsRefused(t *testing.T) {
	for raw, want := range map[string]string{
		`{"kind":"text"}`:                               "takes contains",
		`{"kind":"text","contains":""}`:                 "could never fail",
		`{"kind":"url","value":"a","contains":"b"}`:     "exactly one of",
		`{"kind":"title","value":"a","ref":"1"}`:        "takes no element",
		`{"kind":"visible"}`:                            "needs an element",
		`{"kind":"checked","ref":"1","value":"false"}`:  "takes no value",
		`{"kind":"count","selector":"a","value":"few"}`: "not a count",
	} {
		if got := complaint(t, raw, &Check{}); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", raw, got, want)
		}
	}
}
