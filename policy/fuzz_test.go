package policy

import (
	"net/url"
	"slices"
	"testing"
)

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{
		"https://Bücher.example:443/", "localhost:3000/x?y#z", "http://0x7f.1", "http://[::ffff:1.2.3.4]:8", "https://*.cdn.example",
		`https://a.example\@b.example`, "blob:https://a.example/1", "u:p@a.example", "about:blank", "http://%41。example",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		reported, ok := OriginOf(s)
		if again, err := ParseOrigin(reported.String()); again != reported || ok != (err == nil) {
			t.Fatalf("%+v reads back as %+v, %v", reported, again, err)
		}
		if entry, err := ParseOrigin(s); err == nil {
			if o, _ := OriginOf(trim(s)); o != entry {
				t.Fatalf("%+v as an entry, %+v as a URL", entry, o)
			}
		}
		if r, err := ParseResources([]string{s}); err == nil {
			if again, err := ParseResources(r.Strings()); !slices.Equal(again.rules, r.rules) {
				t.Fatalf("%v reads back as %v, %v", r.Strings(), again.Strings(), err)
			}
		}
		address, err := Address(s)
		if err != nil || address == "about:blank" {
			return
		}
		o, found := OriginOf(address)
		if !found || ok && o != reported && s == trim(s) {
			t.Fatalf("%q has origin %s, but its input had %s", address, o, reported)
		}
		if u, err := url.Parse(address); err == nil && (u.Scheme != o.Scheme || u.Hostname() != o.Host || u.User != nil) {
			t.Fatalf("net/url reads %q as %#v", address, u)
		}
	})
}
