package policy

import (
	"strings"
	"testing"
)

func origin(t testing.TB, s string) Origin {
	t.Helper()
	o, err := ParseOrigin(s)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func wantError(t *testing.T, input string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.60q: got error %v, want one with %q", input, err, want)
	}
}

func TestOriginsAreNormalisedAsABrowserDoes(t *testing.T) {
	for in, want := range map[string]string{
		"HTTPS://App.Example.COM:443/":   "https://app.example.com",
		"\uFEFF http://a.example:80\r\n": "http://a.example",
		"http://a.example:443":           "http://a.example:443",
		"http://a.example:":              "http://a.example",
		"http://a.example:0081":          "http://a.example:81",
		"http://a.example.":              "http://a.example.",
		"http://my_app:3000":             "http://my_app:3000",
		"http://%41.example":             "http://a.example",
		"https://BÜCHER.example":         "https://xn--bcher-kva.example",
		"https://faß.example":            "https://xn--fa-hia.example",
		"https://FAẞ.example":            "https://xn--fa-hia.example",
		"https://r3--a_b.ü.example":      "https://r3--a_b.xn--tda.example",
		"http://１２７。０。０。１":               "http://127.0.0.1",
		"http://127.1":                   "http://127.0.0.1",
		"http://2130706433":              "http://127.0.0.1",
		"http://0X7F.0x.1":               "http://127.0.0.1",
		"http://0177.0.0.01.":            "http://127.0.0.1",
		"http://10.1.258":                "http://10.1.1.2",
		"http://1.0xg":                   "http://1.0xg",
		"http://[0:0:0:0:0:0:0:1]:80":    "http://[::1]",
		"http://[2001:DB8:0:0:1::1]:8":   "http://[2001:db8::1:0:0:1]:8",
		"http://[::ffff:127.0.0.1]":      "http://[::ffff:7f00:1]",
	} {
		if got := origin(t, in); got.String() != want || got != origin(t, want) {
			t.Errorf("%q: got %s, want %s", in, got, want)
		}
	}
}

func TestBadEntriesAreRefusedWithReasonAndFix(t *testing.T) {
	for in, want := range map[string]string{
		"":                        "empty",
		"https://a.example/app":   "path, and a list cannot limit part of a site; write https://a.example",
		"https://a.example//":     "path",
		"https://a.example/?x":    "query",
		"https://a.example#x":     "fragment",
		"https://u:p@a.example":   "user info",
		"https://*.example":       "wildcard",
		"*":                       "wildcard",
		"ftp://a.example":         "not http or https",
		"wss://a.example":         "not http or https",
		"a.example":               "write https://a.example",
		"localhost:3000":          "write http://localhost:3000",
		"https://":                "no host",
		"https://a.example:0":     "port",
		"https://a.example:65536": "port",
		"https://a.example:+80":   "port",
		"https://a..example":      "valid name",
		"https://a,b.example":     "valid name",
		"https://a%2fb.example":   "valid name",
		"https://a／b.example":     "valid name",
		"https://%ff.example":     "valid name",
		"http://1.2.3.256":        "IPv4",
		"http://1.2.3.4.5":        "IPv4",
		"http://08.0.0.1":         "IPv4",
		"http://4294967296":       "IPv4",
		"http://example.1":        "IPv4",
		"http://::1":              "brackets",
		"http://[127.0.0.1]":      "IPv6",
		"http://[fe80::1%25lo]":   "zone",

		"http://" + strings.Repeat("a.", 127) + "a": "longer than 253",
		"http://" + strings.Repeat("ü", 1<<20):      "longer than 253",
	} {
		_, err := ParseOrigin(in)
		wantError(t, in, err, want)
	}
}

func TestOriginOfAReportedURL(t *testing.T) {
	for in, want := range map[string]string{
		"https://a.example/%zz?q=%&\x7f#\\":      "https://a.example",
		"https://a.example?x=@b.example":         "https://a.example",
		"https://u:p@a.example@b.example/":       "https://b.example",
		`https://a.example\@b.example/`:          "https://a.example",
		"ws://a.example:81/s":                    "http://a.example:81",
		"wss://a.example/s":                      "https://a.example",
		"blob:https://a.example/1-2":             "https://a.example",
		"filesystem:http://a.example/temporary/": "http://a.example",
		"blob:null/1-2":                          "null",
		"blob:blob:https://a.example/1":          "null",
		"view-source:https://a.example/":         "null",
		"data:text/html,https://a.example":       "null",
		"about:blank":                            "null",
		"file:///tmp/x":                          "null",
		"https:a.example":                        "null",
		"https://a.exam\tple/":                   "null",
		"":                                       "null",
	} {
		if got, ok := OriginOf(in); got.String() != want || ok != (want != "null") {
			t.Errorf("%q: got %s, %v, want %s", in, got, ok, want)
		}
	}
}

func TestLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "LOCALHOST.": true, "app.localhost": true, "127.9.9.9": true, "[::1]": true, "[::ffff:127.0.0.1]": true,
		"localhost.example": false, "notlocalhost": false, "127.0.0.1.example": false, "10.0.0.1": false, "0.0.0.0": false,
	} {
		if got := origin(t, "http://"+host).IsLoopback(); got != want {
			t.Errorf("%s: got %v", host, got)
		}
	}
}
