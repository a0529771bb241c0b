package storage

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestBadFileIsRefusedByPlaceWithoutItsContent(t *testing.T) {
	cookie := func(rest string) string {
		return "{\"cookies\": [\n{\"name\": \"hidden\", \"value\": \"\", " + rest + "}]}"
	}
	origin := func(rest string) string { return `{"origins": [{"origin": "https://hidden.test", ` + rest + "}]}" }
	for text, want := range map[string]string{
		"":                                   "is empty",
		"hidden":                             "f:1: This is not valid JSON",
		`["hidden"]`:                         "the file is not a JSON object",
		`{"hidden": 1}`:                      `neither "cookies" nor "origins"`,
		`{"version": 2, "cookies": "?"}`:     "newer version",
		`{"cookies": {"hidden": 1}}`:         `wrong type of value for "cookies"`,
		`{"cookies": [{"value": "hidden"}]}`: `needs a "name"`,
		cookie(`"path": "/"`):                `f:2: cookies.0 needs a "domain"`,
		cookie(`"expires": "hidden"`):        `wrong type of value for "expires"`,
		cookie(`"domain": "http://a.test"`):  `needs a "domain"`,
		cookie(`"domain": "a.test", "sameSite": "hidden"`):              "not Strict, Lax or None",
		cookie(`"domain": "a.test", "expires": 1700000000000`):          "not in seconds",
		`{"origins": [{"origin": "file:///hidden"}]}`:                   `origins.0 needs an "origin"`,
		origin(`"localStorage": [{"name": "hidden", "value": 1}]`):      "localStorage.0",
		origin(`"indexedDB": [{"name": "hidden"}]`):                     `"version" of 1 or more`,
		origin(`"localStorage": []}, {"origin": "HTTPS://hidden.test"`): "origins.1 repeats",
		`{"cookies": [` + strings.Repeat("{},", maxCookies+1) + `]}`:    "LIMIT_EXCEEDED",
		strings.Repeat(" ", maxBytes+1):                                 "larger than 16 MiB",
	} {
		_, err := Read("f", strings.NewReader(text))
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "hidden") {
			t.Errorf("%.80q gave %v, want %q", text, err, want)
		}
	}
}

func TestCookieGivenByAddressAndUnsupportedParts(t *testing.T) {
	state, err := Read("f", strings.NewReader(`{"credentials": [{}], "origins": [{"origin": "https://a.test", "opfs": [{}]}],
		"cookies": [{"name": "a", "value": "1", "url": "https://A.test:8443/x/y", "sameSite": "lax"}]}`))
	want := []Cookie{{Name: "a", Value: "1", Domain: "a.test", Path: "/x", Expires: -1, Secure: true, SameSite: "Lax"}}
	if err != nil || !reflect.DeepEqual(state.Cookies, want) || len(state.Unsupported) != 2 {
		t.Errorf("got %+v, %v", state, err)
	}
}

func TestCookieGoesToItsHostAndOnlyWithADotBelowIt(t *testing.T) {
	for _, c := range []struct {
		domain, host string
		want         bool
	}{
		{"a.test", "a.test", true}, {".a.test", "a.test", true}, {".a.test", "x.a.test", true}, {"[::1]", "::1", true},
		{"a.test", "x.a.test", false}, {".a.test", "xa.test", false}, {".x.a.test", "a.test", false},
	} {
		if got := (Cookie{Domain: c.domain}).GoesTo(c.host); got != c.want {
			t.Errorf("%+v gave %v", c, got)
		}
	}
}
