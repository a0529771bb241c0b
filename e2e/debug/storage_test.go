package debug_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// storedPage tells the server what it has stored, and the server adds the cookies that it got.
const storedPage = `<button onclick="fetch('/cookies?' + [localStorage.getItem('theme'), sessionStorage.getItem('step')])">Report</button>`

func storingSite(t *testing.T) *Site {
	s := NewSite(t)
	s.Mux.HandleFunc("/cookies", func(_ http.ResponseWriter, r *http.Request) { s.Note(r.URL.RawQuery + " " + r.Header.Get("Cookie")) })
	s.Answers("/in", http.StatusOK, Prelude+storedPage, "Content-Type", "text/html", "Set-Cookie", "who=ada7; HttpOnly")
	return s
}

func setStored(kind, name, value string) Obj {
	return Obj{"action": "set", "kind": kind, "name": name, "value": value}
}

func TestStorageIsThePagesOwn(t *testing.T) {
	t.Parallel()
	s, c := storingSite(t), Start(t)
	c.Open(s.CrossSite + "/in")
	c.Must("tab_storage", setStored("cookies", "elsewhere", "kept"))
	c.Must("tab_storage", setStored("local", "theme", "kept"))
	c.Open(s.URL + "/in")

	for _, set := range []Obj{
		setStored("cookies", "lang", "de"), setStored("cookies", "who", "bob9"), setStored("local", "theme", "dark"),
		setStored("session", "step", "2"), setStored("local", "length", "long"),
	} {
		c.Must("tab_storage", set)
	}
	c.Act(Click("Report")).OK()
	if seen := strings.Join(s.Take(), ""); seen != "dark,2 lang=de; who=bob9" && seen != "dark,2 who=bob9; lang=de" {
		t.Errorf("the server saw %q", seen)
	}
	c.Must("tab_storage", nil).Lacks("bob9", "kept").
		Has("cookies lang=de\ncookies who=«hidden» (HttpOnly)\nlocal length=long\nlocal theme=dark\nsession step=2")
	c.Must("tab_storage", Obj{"kind": "local", "name": "theme"}).Has("theme=dark").Lacks("lang", "length")

	c.Must("tab_storage", Obj{"action": "clear", "kind": "cookies", "name": "lang"}).Has("cleared 1")
	c.Act(Click("Report")).OK()
	c.Must("tab_storage", Obj{"action": "clear"}).Has("cleared 4")
	c.Act(Click("Report")).OK()
	s.Saw("dark,2 who=bob9", ", ")
	c.Open(s.CrossSite + "/in")
	c.Must("tab_storage", nil).Has("elsewhere=kept", "theme=kept")

	for _, bad := range []Obj{{"action": "set", "name": "a", "value": "b"}, {"value": "b"}, setStored("cookies", "a", "b; Domain=localhost")} {
		c.Call("tab_storage", bad).Fails("INVALID_ARGUMENT")
	}
	c.Open(s.Page(`<script>for (let i = 0; i < 300; i++) localStorage['k' + i] = 'word '.repeat(i)</script>`))
	c.Must("tab_storage", nil).FitsOneReply().Has("more; give a kind or a name")
	c.Must("tab_storage", Obj{"name": "k299"}).Has(strings.Repeat("word ", 298))
	c.Open("about:blank")
	c.Call("tab_storage", nil).Fails("ACTION_FAILED")
}

func TestStorageHidesWhatIsShapedLikeACredential(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	c := StartWithSecret(t, s.URL)
	c.Open(s.Page(`<input type=password aria-label=Password oninput="localStorage.typed = value"><script>
		const token = 'Zk81' + 'mQ7xT2vB9nL4pR6sW3yH';
		document.cookie = 'sid=short12';
		document.cookie = 'x=' + token;
		localStorage.access_token = 'plain' + 'word9';
		localStorage.jwt2 = sessionStorage.note = [btoa('{"alg":"HS256","typ":"JWT"}'), btoa('{"sub":"12345"}'), token].join('.');
		localStorage.user = JSON.stringify({name: 'Ada', refresh_token: 'plain' + 'word9'});
		localStorage.nested = JSON.stringify({state: JSON.stringify({password: 'plain' + 'word9'})});
		localStorage.late = 'a '.repeat(75) + token;
		</script>`))
	c.Act(FillSecret("Password", "word")).OK()
	c.Call("tab_evaluate", Obj{"expression": "1"}).Fails("POLICY_DENIED")
	c.Must("tab_storage", nil).Has("typed=«word»", "Ada", "sid=«hidden»").Lacks("short12", "Zk81", "plainword9", "eyJ")
	c.Call("tab_storage", setStored("local", "copy", "«word»")).Fails("INVALID_ARGUMENT")
}
