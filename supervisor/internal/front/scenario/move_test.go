package scenario

import (
	"strings"
	"testing"

	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

func TestBaseURLMovesOnlyTheScenariosOwnOrigin(t *testing.T) {
	o := defaults()
	o.BaseURL = "https://new.test/app"
	for written, want := range map[string]string{
		"http://localhost:1/app/x?a#b": "https://new.test/app/x?a#b",
		"localhost:1/apple":            "https://new.test/app/apple",
		"/top":                         "https://new.test/top",
		"page.html":                    "https://new.test/app/page.html",
		"http://localhost:11/x":        "http://localhost:11/x",
		"https://localhost:1/x":        "https://localhost:1/x",
	} {
		got := load(t, o, folder(t, "a.json", file("", `{"type": "navigate", "url": "`+written+`"}`))).runs[0].steps[0].action.URL
		if got != want {
			t.Errorf("%s became %s, want %s", written, got, want)
		}
	}
}

func TestBaseURLMovesAScenarioIntoAFolderOfItsOwnOrigin(t *testing.T) {
	o := defaults()
	o.BaseURL = "http://localhost:1/v2"
	for start, want := range map[string]string{"/shop": "/v2/admin", "/v2/shop": "/admin"} {
		text := `{"version": 1, "url": "http://localhost:1` + start + `", "steps": [{"type": "navigate", "url": "http://localhost:1/admin"}]}`
		if got := load(t, o, folder(t, "a.json", text)).runs[0].steps[0].action.URL; got != "http://localhost:1"+want {
			t.Errorf("from %s, the step goes to %s, want %s", start, got, want)
		}
	}
}

func TestBaseURLWidensNothingOfTheOperators(t *testing.T) {
	own, _ := policy.ParseOrigins([]string{"http://localhost:1"})
	o := defaults()
	o.BaseURL = "https://new.test"
	o.Settings.Grants.Credentials = map[string]credential.Credential{"bound": {Env: "A", Origins: &own}, "loose": {Env: "B"}}
	const declared = `"credentials": {"mine": {"env": "C", "origins": ["http://localhost:1", "https://sso.test"]}, "local": {"env": "D"}},`
	const listed = `"allowed_origins": ["http://localhost:1", "https://sso.test"],`
	for keys, wants := range map[string]map[string]string{
		declared: {"bound": "http://localhost:1", "loose": "*", "mine": "https://new.test https://sso.test",
			"local": "https://new.test"},
		declared + listed: {"bound": "http://localhost:1", "loose": "https://sso.test", "local": "https://new.test https://sso.test"},
	} {
		grants := load(t, o, folder(t, "a.json", file(keys))).runs[0].settings.Grants
		for name, want := range wants {
			origins := grants.Allowed // "*" stands for loopback.
			if c := grants.Credentials[name]; c.Origins != nil {
				origins = *c.Origins
			}
			if got := strings.Join(origins.Strings(), " "); got != want {
				t.Errorf("%s may go to %s, want %s, with %s", name, got, want, keys)
			}
		}
	}

	o.Settings.Policy.Allowed, o.Settings.Grants.Allowed = own, own
	for _, keys := range []string{"", `"allowed_origins": ["http://localhost:1"],`} {
		if _, err := Load([]string{folder(t, "a.json", file(keys))}, o); err == nil || !strings.Contains(err.Error(), "https://new.test") {
			t.Errorf("outside the operator's list, with %q: %v", keys, err)
		}
	}
}
