package policy

import (
	"strings"
	"testing"
)

func TestAddressGivesTheURLToOpen(t *testing.T) {
	long := "https://a.example/?" + strings.Repeat("x", MaxAddressBytes-19)
	for in, want := range map[string]string{
		"a.example":                   "https://a.example/",
		" a.example:8443?q=1\n":       "https://a.example:8443/?q=1",
		"intranet:8443/x":             "https://intranet:8443/x",
		"a.example/go?to=http://b/@c": "https://a.example/go?to=http://b/@c",
		"localhost:3000/x":            "http://localhost:3000/x",
		"localhost":                   "http://localhost/",
		"localhost:443":               "http://localhost:443/",
		"127.1:80":                    "http://127.0.0.1/",
		"[::1]:3000":                  "http://[::1]:3000/",
		"https://localhost":           "https://localhost/",
		`HTTP://Ü.example//A b%z?\d#`: `http://xn--tda.example//A b%z?\d#`,
		"About:Blank":                 "about:blank",
		long:                          long,
	} {
		if got, err := Address(in); got != want || err != nil {
			t.Errorf("%.60q: got %.60q, %v, want %.60q", in, got, err, want)
		}
	}
}

func TestAddressRefuses(t *testing.T) {
	for want, inputs := range map[string][]string{
		"only http, https": {
			"data:text/html,x", "blob:https://a.example/1", "file:///tmp/x", "FILE:/tmp/x", "javascript:1", " JavaScript:alert(1)",
			"chrome://version", "view-source:https://a.example", "about:srcdoc", "ws://a.example", "app:open", "com.app://open",
			"mailto:a@b.example",
		},
		"user info":   {"https://u:p@a.example", "u:p@a.example", "u@a.example", `https://a.example\@b.example`, "https://@a.example"},
		"backslash":   {`https://a.example\.b.example`, `https:\\a.example`, `\\a.example`},
		"line break":  {"java\nscript:1", "https://a.exa\tmple", "https://a.example/\x00", "https://a.example/\xff"},
		"two slashes": {"https:a.example", "http:/a.example", "http:80"},
		"no host":     {"/login", "//a.example", "https:///a.example", "?q"},
		"valid name":  {"./index.html", "two words"},
		"port":        {"localhost:abc", "a.example:99999"},
		"empty":       {"", " \n"},
		"limit":       {"https://a.example/" + strings.Repeat("x", MaxAddressBytes)},
	} {
		for _, in := range inputs {
			_, err := Address(in)
			wantError(t, in, err, want)
		}
	}
}

func TestErrorsNeverRepeatUserInfoOrTokens(t *testing.T) {
	for _, in := range []string{
		"https://hush:hush@a.example", "hush:hush@a.example", "ftp://hush:hush@a.example", "https://hush:hush/x@a.example",
		"https://hush:1/hush@a.example", "hush:1/hush@a.example", "https://hush:hush@*.example", "https://*.hush:1/@a.example",
		"https://a.example:x/hush", "https://a.example?token=hush", "data:hush", "https://hush\n@a.example",
	} {
		_, address := Address(in)
		_, entry := ParseOrigin(in)
		_, resource := ParseResources([]string{in})
		if entry == nil || resource == nil {
			t.Errorf("%q was accepted in a list", in)
		}
		for _, err := range []error{address, entry, resource} {
			if err != nil && strings.Contains(err.Error(), "hush") {
				t.Errorf("%q: %v", in, err)
			}
		}
	}
}
