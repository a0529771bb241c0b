package policy

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"testing"
)

func origins(t *testing.T, entries ...string) Origins {
	t.Helper()
	s, err := ParseOrigins(entries)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func decode(t *testing.T, text string) (p Policy) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &p); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestZeroPolicyAllowsNothing(t *testing.T) {
	for _, p := range []Policy{{}, decode(t, `{"allowed":null}`), decode(t, `{"allowed":[]}`)} {
		if !p.Restricted() || p.MayOpen("https://a.example/").Allow || p.MayLoad(origin(t, "http://localhost")).Allow {
			t.Errorf("%+v allows something", p)
		}
	}
}

func TestMayOpen(t *testing.T) {
	listed := decode(t, `{"allowed":["https://a.example"],"resources":["https://cdn.example","*"]}`)
	open := Policy{Allowed: Any()}
	for url, want := range map[string][2]bool{
		"https://a.example/x":          {true, true},
		"blob:https://a.example/1":     {true, true},
		"about:blank":                  {true, true},
		"about:blank#blocked":          {true, true},
		"http://a.example/":            {false, true},
		"https://a.example:8443/":      {false, true},
		"https://a.example./":          {false, true},
		"https://sub.a.example/":       {false, true},
		"https://a.example@b.example/": {false, true},
		"https://cdn.example/":         {false, true},
		"http://localhost/":            {false, true},
		"wss://a.example/":             {false, false},
		"about:blankx":                 {false, false},
		"file:///tmp/x":                {false, false},
		"data:text/html,x":             {false, false},
		"":                             {false, false},
	} {
		for i, p := range []Policy{listed, open} {
			if d := p.MayOpen(url); d.Allow != want[i] || d.Reason == "" {
				t.Errorf("%q under %v: %+v", url, p.Allowed.Strings(), d)
			}
		}
	}
}

func TestAnAppsOwnPagesMayBeReadAndNeverOpened(t *testing.T) {
	web, app := decode(t, `{"allowed":["https://a.example"]}`), decode(t, `{"allowed":["https://a.example"],"app":true}`)
	for _, url := range []string{"file:///opt/notes/index.html", "FILE:///x", "notes://main/", "vscode-file://app/x"} {
		if !IsAppPage(url) || !app.MayRead(url).Allow || app.MayOpen(url).Allow || web.MayRead(url).Allow {
			t.Errorf("%q is not just a page of the app", url)
		}
	}
	for _, url := range []string{
		"", "index.html", "https://b.example/", "HTTP://b.example/", "blob:https://b.example/1", "data:text/html,x", "about:srcdoc",
		"javascript:1", "view-source:file:///x", "filesystem:https://b.example/x", "chrome://settings/", "chrome-extension://a/",
		"devtools://devtools/",
	} {
		if IsAppPage(url) || app.MayRead(url).Allow {
			t.Errorf("%q passes for a page of the app", url)
		}
	}
	if !app.MayRead("https://a.example/").Allow || !web.MayRead("https://a.example/").Allow {
		t.Error("a listed origin may not be read")
	}
}

func TestMayLoad(t *testing.T) {
	const no, yes, public = "no", "yes", "public only"
	named := decode(t, `{"allowed":["https://a.example"],"resources":["https://*.cdn.example","https://in.cdn.example","http://10.0.0.1"]}`)
	star := decode(t, `{"allowed":["https://a.example"],"resources":["*","http://localhost:1"]}`)
	for entry, want := range map[string][3]string{
		"https://a.example":              {yes, yes, yes},
		"https://in.cdn.example":         {yes, public, yes},
		"https://x.y.cdn.example":        {public, public, yes},
		"https://cdn.example":            {no, public, yes},
		"https://xcdn.example":           {no, public, yes},
		"https://x.cdn.example.b.test":   {no, public, yes},
		"http://x.cdn.example:443":       {no, public, yes},
		"https://x.cdn.example:8443":     {no, public, yes},
		"http://203.0.113.1":             {no, public, yes},
		"http://10.0.0.1":                {yes, no, yes},
		"http://localhost:1":             {no, yes, yes},
		"http://app.localhost.":          {no, no, yes},
		"http://0x7f.1":                  {no, no, yes},
		"http://[::ffff:192.168.0.1]:81": {no, no, yes},
	} {
		for i, p := range []Policy{named, star, {Allowed: Any()}} {
			d := p.MayLoad(origin(t, entry))
			if d.Allow != (want[i] != no) || d.PublicOnly != (want[i] == public) || d.Reason == "" {
				t.Errorf("%s under policy %d: got %+v, want %s", entry, i, d, want[i])
			}
		}
	}
	if star.MayLoad(Origin{}).Allow || Any().Has(Origin{}) {
		t.Error("an opaque origin is allowed")
	}
}

func TestListsOnlyNarrow(t *testing.T) {
	a, ab := origins(t, "https://a.example"), origins(t, "https://a.example", "https://b.example")
	ladder := []Origins{{}, a, ab, Any()}
	for i, from := range ladder {
		for j, to := range ladder {
			got, err := from.Narrow(to)
			if j <= i && (err != nil || !got.Equal(to)) || j > i && (err == nil || !got.Equal(Origins{})) {
				t.Errorf("%v to %v: got %v, %v", from.Strings(), to.Strings(), got.Strings(), err)
			}
			if from.Equal(to) != (i == j) {
				t.Errorf("%v equals %v: %v", from.Strings(), to.Strings(), from.Equal(to))
			}
		}
	}
	_, err := a.Narrow(ab)
	wantError(t, "a to ab", err, "https://b.example is outside")
	if !ab.Equal(origins(t, "https://B.example/", "https://a.example:443", "https://a.example")) {
		t.Error("order, spelling or a repeat changed the set")
	}
}

func TestListLimit(t *testing.T) {
	var entries []string
	for i := range MaxOrigins + 1 {
		entries = append(entries, fmt.Sprintf("https://h%d.example", i))
	}
	origins(t, entries[:MaxOrigins]...)
	_, allowed := ParseOrigins(entries)
	_, resources := ParseResources(entries)
	if !strings.Contains(fmt.Sprint(allowed), "too many") || !strings.Contains(fmt.Sprint(resources), "too many") {
		t.Errorf("got %v and %v", allowed, resources)
	}
}

func TestJSON(t *testing.T) {
	for in, want := range map[string]string{
		`{}`:              `{"allowed":[],"resources":[]}`,
		`{"allowed":"*"}`: `{"allowed":["*"],"resources":[]}`,
		`{"allowed":["HTTP://A:80/"],"resources":["*","https://*.Ü.example:8/","*"]}`: `{"allowed":["http://a"],` +
			`"resources":["*","https://*.xn--tda.example:8"]}`,
	} {
		if got, err := json.Marshal(decode(t, in)); string(got) != want {
			t.Errorf("%s: got %s, %v", in, got, err)
		}
	}
	for in, want := range map[string]string{
		`{"allowed":7}`:                           "array of strings",
		`{"allowed":[null]}`:                      "empty",
		`{"allowed":["*","https://a.example"]}`:   "would limit nothing",
		`{"resources":["*.cdn.example"]}`:         "first label",
		`{"resources":["https://a*.example"]}`:    "first label",
		`{"resources":["https://*.*.example"]}`:   "first label",
		`{"resources":["https://*.a.example/x"]}`: "write https://*.a.example",
		`{"resources":["https://*.localhost"]}`:   "never covers",
		`{"resources":["https://*.0.0.1"]}`:       "never covers",
	} {
		wantError(t, in, json.Unmarshal([]byte(in), new(Policy)), want)
	}
}

func TestIsPublic(t *testing.T) {
	for want, list := range map[bool]string{
		true: "203.0.113.1 100.63.255.255 100.128.0.0 172.32.0.0 2001:db8::1 ::ffff:203.0.113.1 64:ff9b::203.0.113.1 2002:cb00:7101::1",
		false: `127.0.0.2 10.0.0.1 172.31.0.1 192.168.0.1 169.254.0.1 100.64.0.0 100.127.255.255 0.0.0.0 0.1.2.3 224.0.0.1 240.0.0.1
			255.255.255.255 192.0.0.1 198.19.0.1 :: ::1 fe80::1 fec0::1 fd00::1 ff02::1 2001:db8::1%lo ::ffff:10.0.0.1 ::10.0.0.1
			::ffff:0:10.0.0.1 64:ff9b::127.0.0.1 64:ff9b::100.64.0.1 64:ff9b:1::1 2002:a00:1::1 2001::1`,
	} {
		for _, s := range strings.Fields(list) {
			if IsPublic(netip.MustParseAddr(s)) != want {
				t.Errorf("%s: want %v", s, want)
			}
		}
	}
	if IsPublic(netip.Addr{}) {
		t.Error("the zero address is public")
	}
}

func TestAClosedPortOfThisMachineIsOutOfReachWhateverTheList(t *testing.T) {
	open, _ := ParseOrigins([]string{"*"})
	p := Policy{Allowed: open, Closed: []int{7700}}
	for url, want := range map[string]bool{
		"http://127.0.0.1:7700/": false, "https://localhost:7700": false, "http://a.localhost.:7700": false, "http://[::1]:7700": false,
		"http://0.0.0.0:7700": false, "http://[::ffff:7f00:1]:7700": false, "http://0x7f.1:7700": false, "blob:http://localhost:7700/x": false,
		"http://127.0.0.1:7701": true, "http://example.com:7700": true,
	} {
		if origin, _ := OriginOf(url); p.MayRead(url).Allow != want || p.MayLoad(origin).Allow != want {
			t.Errorf("%s: want allowed to be %v", url, want)
		}
	}
}
