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
		`{"type":"click","ref":"@12"}`:                                 "",
		`{"type":"fill","target":"A","value":""}`:                      "",
		`{"type":"upload","target":"A","files":[]}`:                    "",
		`{"type":"select","target":"A","value":"x"}`:                   "select does not take value",
		`{"type":"click"}`:                                             "click needs an element",
		`{"type":"click","ref":"Save"}`:                                "ref is not a ref",
		`{"type":"click","ref":"1","target":"A"}`:                      "more than one way",
		`{"type":"click","target":"A","value":"x"}`:                    "click does not take value",
		`{"type":"fill","target":"A"}`:                                 "exactly one of value, credential",
		`{"type":"fill","ref":"1","value":"x","credential":"pw"}`:      "exactly one of value, credential",
		`{"type":"drag","ref":"1","x":5}`:                              "x and y go together",
		`{"type":"drag","path":"0,0 5.5, 9"}`:                          "",
		`{"type":"drag","ref":"1","path":"5,9"}`:                       "",
		`{"type":"drag","path":"5,9"}`:                                 "a path of two points",
		`{"type":"drag","to":"Bin"}`:                                   "drag needs an element",
		`{"type":"drag","ref":"1","path":" "}`:                         "no points",
		`{"type":"drag","path":"1,2 3"}`:                               "Point 2 of path",
		`{"type":"drag","path":"1,NaN 3,4"}`:                           "Point 1 of path",
		`{"type":"drag","path":"` + strings.Repeat("1,1 ", 101) + `"}`: "the limit is 100",
		`{"type":"hover","ref":"1","x":5,"y":5}`:                       "exactly one of",
		`{"type":"wait","text":"x","ms":1}`:                            "exactly one of text",
		`{"type":"back","url":"x"}`:                                    "back does not take url",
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
