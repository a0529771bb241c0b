package urlglob

import (
	"strings"
	"testing"
)

func TestGlobs(t *testing.T) {
	const site = "http://localhost:3000"
	for text, paths := range map[string]struct{ matches, misses string }{
		"/api/items":              {"/api/items /api/items?next=/a", "/api/items/1 /v2/api/items /api/itemsx /?/api/items"},
		"/api/*":                  {"/api/a /api/ /api/a?b=/c", "/api/a/b /api"},
		"/api/**":                 {"/api/a/b", "/apis/a"},
		"/a/**/z":                 {"/a/z /a/b/c/z", "/az /a/bz"},
		"**/items":                {"/items /a/items", "/xitems /items/1 /login?next=/items"},
		"*/api/items*":            {"/v2/api/items?a", "/api/item"},
		"*.{png,jp{e,}g}":         {"/a/b.png /c.jpeg?v=2 /c.jpg", "/a.gif /apng"},
		"*api*":                   {"/api/a/b", "/app"},
		"api/items":               {"/api/items", "/xapi/items"},
		"/find?q=*":               {"/find?q=a/b", "/find /findxq=a"},
		"/find?ids[]=1":           {"/find?ids[]=1 /find?ids%5B%5D=1", "/find?ids=1"},
		"/café/a b":               {"/caf%C3%A9/a%20b", "/cafe/a"},
		"HTTP://LocalHost:3000/*": {"/a", "/a/b"},
		"localhost:3000/a":        {"/a", "/b"},
		"http://*:3000/a":         {"/a", "/b/a /http://b:3000/a"},
		"http://localhost:300/**": {"", "/a"},
	} {
		g, err := Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		for path := range strings.FieldsSeq(paths.matches) {
			if !g.Matches(site+path) || !strings.Contains(site+path, strings.Trim(g.Coarse, "*")) {
				t.Errorf("%s, or its pattern %s, misses %s", text, g.Coarse, path)
			}
		}
		for path := range strings.FieldsSeq(paths.misses) {
			if g.Matches(site + path) {
				t.Errorf("%s matches %s", text, path)
			}
		}
	}
}
