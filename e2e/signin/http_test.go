package signin_test

import (
	"crypto/md5"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

const token = "Xq7-tangerine-Zk93"

// startWith gives the server these credentials, in which SITE stands for the site's origin.
func startWith(t *testing.T, s *Site, credentials string, flags ...string) *Client {
	t.Helper()
	config := ConfigFile(t, `{"credentials": `+strings.ReplaceAll(credentials, "SITE", s.URL)+`}`, nil)
	return Start(t, append(flags, "--config", config, "env:APP_WORD="+SecretWord, "env:APP_TOKEN=Bearer "+token)...)
}

const (
	byPassword = `{"site": {"env": "APP_WORD", "http_user": "ada", "origins": ["SITE"]}}`
	byHeader   = `{"site": {"env": "APP_TOKEN", "header": "X-Access", "origins": ["SITE"]}}`
)

// inEachBrowser also uses the full Chromium, if there is one: only that has prompts of its own.
func inEachBrowser(t *testing.T, run func(t *testing.T, flags ...string)) {
	t.Parallel()
	t.Run("default", func(t *testing.T) { run(t) })
	if full, err := exec.LookPath("chromium"); err == nil {
		t.Run("full", func(t *testing.T) { run(t, "--executable-path", full) })
	}
}

// behindBasic serves a page to ada alone, and notes each password that is tried.
func behindBasic(s *Site, path, password string) string {
	s.Mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		user, given, tried := r.BasicAuth()
		if tried {
			s.Note(user + ":" + given)
		}
		if w.Header().Set("Content-Type", "text/html"); user != "ada" || given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="`+path+`"`)
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, Prelude, "<p>Denied")
			return
		}
		fmt.Fprint(w, Prelude, "<p>Welcome, ", r.Header.Get("Authorization"))
	})
	return s.URL + path
}

func behindDigest(s *Site, path string) string {
	sum := func(parts ...string) string { return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":")))) }
	s.Mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		got := map[string]string{}
		for _, pair := range regexp.MustCompile(`(\w+)="?([^",]*)`).FindAllStringSubmatch(r.Header.Get("Authorization"), -1) {
			got[pair[1]] = pair[2]
		}
		if got["response"] != sum(sum("ada", "Staging", SecretWord), "n0nce", got["nc"], got["cnonce"], "auth", sum(r.Method, path)) {
			w.Header().Set("WWW-Authenticate", `Digest realm="Staging", qop="auth", nonce="n0nce"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, "Welcome by digest")
	})
	return s.URL + path
}

func TestChallengeIsAnsweredOnItsOriginsAndNamedElsewhere(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, flags ...string) {
		s, other := NewSite(t), NewSite(t)
		c := startWith(t, s, byPassword, flags...)
		InTurn(t, c, s, "basic", func(*testing.T) {
			c.Open(behindBasic(s, "/basic/", SecretWord)).Has("Welcome, Basic «site»").Lacks("warning")
			s.Saw("ada:" + SecretWord)
			c.Call("tab_evaluate", Obj{"expression": "1"}).Fails("POLICY_DENIED").Has("has been given a secret")
		})
		InTurn(t, c, s, "digest", func(*testing.T) { c.Open(behindDigest(s, "/digest")).Has("Welcome by digest") })
		InTurn(t, c, s, "a wrong password is tried once", func(*testing.T) {
			c.Open(behindBasic(s, "/changed/", "another")).Has(`refused the user or password of credential "site"`).Lacks("can add")
			s.Saw("ada:" + SecretWord)
		})
		InTurn(t, c, s, "another origin", func(*testing.T) {
			s.Answers("/basic/away", http.StatusFound, "", "Location", behindBasic(other, "/basic/", SecretWord))
			c.Open(s.URL + "/basic/")
			c.Open(s.URL+"/basic/away").Has("HTTP Basic authentication", `"http_user"`, `"origins": ["`+other.URL+`"]`)
			c.Open(behindDigest(other, "/digest")).Has("HTTP Digest authentication")
			other.Saw()
		})
		InTurn(t, c, s, "a script came first", func(*testing.T) {
			c.Open(s.Page("<p>Public"))
			c.Must("tab_evaluate", Obj{"expression": "1"})
			c.Open(s.URL+"/basic/").Has("Denied", "has run a script")
			s.Saw()
		})
		c.WantNowhere(Traces()...)
	})
}

// record notes each request under /seen/, with the credentials that it has.
func record(s *Site) {
	s.Mux.HandleFunc("/seen/{what}", func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		s.Note(strings.TrimSpace(r.PathValue("what") + " " + r.Header.Get("X-Access") + password))
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
			return
		}
		fmt.Fprint(w, "// Got ", strings.TrimPrefix(r.Header.Get("X-Access"), "Bearer "))
	})
}

// wantSeen waits for these requests, in any order, each with the value.
func wantSeen(s *Site, value string, names ...string) {
	s.T.Helper()
	var seen, want []string
	for _, name := range names {
		want = append(want, strings.TrimSpace(name+" "+value))
	}
	Eventually(s.T, "the requests have come", func() bool {
		seen = append(seen, s.Take()...)
		return len(seen) >= len(want)
	})
	if !slices.Equal(slices.Sorted(slices.Values(seen)), slices.Sorted(slices.Values(want))) {
		s.T.Fatalf("%s saw %q, want %q", s.URL, seen, want)
	}
}

// everyRequest is a page that asks base for each of everyName, and does not say who it is.
func everyRequest(base, query string) string {
	return strings.NewReplacer("BASE", base+"/seen", "QUERY", query).Replace(`<meta name=referrer content=no-referrer>
		<img src="BASE/image?QUERY"><script src="BASE/script?QUERY" async></script><iframe src="BASE/frame?QUERY"></iframe>
		<form method=post action="BASE/form?QUERY"><button>Post</button></form><script>
		const asks = name => 'fetch("BASE/' + name + '?QUERY", {mode: "no-cors", credentials: "include"})';
		eval(asks('opaque'));
		fetch('BASE/fetch?QUERY', {method: 'POST'});
		navigator.sendBeacon('BASE/beacon?QUERY');
		const script = name => URL.createObjectURL(new Blob([asks(name)], {type: 'text/javascript'}));
		new Worker(script('worker'));
		new SharedWorker(script('shared'));</script>`)
}

func everyName() []string {
	return strings.Fields("image script frame opaque fetch beacon worker shared")
}

func TestHeaderGoesWithItsOriginsOwnRequestsAndNoOthers(t *testing.T) {
	t.Parallel()
	const value = "Bearer " + token
	s, other, log := NewSite(t), NewSite(t), filepath.Join(t.TempDir(), "debug.log")
	record(s)
	record(other)
	c := startWith(t, s, byHeader, "--log", log, "--capture-network")
	InTurn(t, c, s, "its own", func(*testing.T) {
		c.Open(s.Page(everyRequest(s.URL, ""))).Lacks("warning")
		wantSeen(s, value, everyName()...)
		c.Act(Click("Post")).Has("Got «site»")
		wantSeen(s, value, "form")
		id := c.Must("tab_network", Obj{"filter": "/seen/form"}).Match(`(\d+)\W+POST`)
		c.Must("tab_network", Obj{"request_id": id}).Has("content-type", "Got «site»")
		c.Must("tab_evidence", Obj{"reason": "a look"})
		c.Call("tab_evaluate", Obj{"expression": "1"}).Fails("POLICY_DENIED")
	})
	InTurn(t, c, s, "those of workers that its pages share", func(*testing.T) {
		s.Answers("/worker.js", http.StatusOK, `fetch('/seen/' + constructor.name)`, "Content-Type", "text/javascript")
		c.Open(s.Page(`<script>navigator.serviceWorker.register('/worker.js'); new SharedWorker('/worker.js')</script>`))
		wantSeen(s, value, "ServiceWorkerGlobalScope", "SharedWorkerGlobalScope")
	})
	InTurn(t, c, s, "to another origin", func(*testing.T) {
		c.Open(s.Page(everyRequest(other.URL, "")))
		wantSeen(other, "", everyName()...)
	})
	InTurn(t, c, s, "redirected", func(*testing.T) {
		c.Open(s.Page(everyRequest(s.URL, "to="+other.URL+"/seen/on")))
		wantSeen(s, value, everyName()...)
		wantSeen(other, "", slices.Repeat([]string{"on"}, len(everyName()))...)
		c.Open(s.URL + "/seen/top?to=" + other.URL + "/seen/on")
		wantSeen(s, value, "top")
		wantSeen(other, "", "on")
	})
	InTurn(t, c, s, "from another origin", func(*testing.T) {
		c.Open(other.Page(everyRequest(s.URL, "")))
		wantSeen(s, "", everyName()...)
		c.Act(Click("Post")).Has(`went without credential "site"`)
		wantSeen(s, "", "form")
		c.Open(other.Page(`<a href="` + s.URL + `/seen/link">Visit</a>`))
		c.Act(Click("Visit")).OK()
		wantSeen(s, value, "link")
	})
	InTurn(t, c, s, "from another site's frame", func(*testing.T) {
		c.Open(s.Page(`<iframe width=900 height=600 src="` + other.CrossSitePage(everyRequest(s.URL, "")) + `"></iframe>`))
		wantSeen(s, "", everyName()...)
		c.Act(Click("Post")).OK()
		wantSeen(s, "", "form")
	})
	InTurn(t, c, s, "not after a script, and into no field", func(*testing.T) {
		c.Open(other.Page("<p>Elsewhere"))
		c.Must("tab_evaluate", Obj{"expression": "1"})
		c.Call("tab_navigate", Obj{"url": s.URL + "/seen/top"}).Fails("POLICY_DENIED").Has("has run a script")
		c.Must("tab_evaluate", Obj{"expression": fmt.Sprintf("location = %q", s.URL+"/seen/top")})
		wantSeen(s, "", "top")
		c.Must("tab_close", nil)
		c.Open(s.Page(PasswordField))
		c.Act(FillSecret("Password", "site")).Fails("POLICY_DENIED").Has("into no field")
		s.Saw()
	})
	c.WantNowhere(Traces()...)
	PrivateFile(t, log).Has("Fetch.continueRequest").Lacks(Traces()...)
}

func TestPasswordThatTheBrowserKnowsServesNoOtherOrigin(t *testing.T) {
	t.Parallel()
	s, other := NewSite(t), NewSite(t)
	record(s)
	record(other)
	// With a list, the session's proxy asks for a password too.
	c := startWith(t, s, byPassword, "--allow-origin", s.URL, "--allow-origin", other.URL)
	c.Open(behindBasic(s, "/in", SecretWord)).Has("Welcome")
	s.Take()
	c.Open(s.Page(everyRequest(s.URL, "to="+other.URL+"/seen/on")))
	wantSeen(s, SecretWord, everyName()...)
	wantSeen(other, "", slices.Repeat([]string{"on"}, len(everyName()))...)
	c.Open(other.Page(everyRequest(s.URL, "") + `<iframe src="` + s.URL + `/in"></iframe>`))
	wantSeen(s, "", everyName()...)
	c.Open(s.URL + "/in").Has("Welcome")
}

func TestHeaderGoesFromAnAppToItsAPI(t *testing.T) {
	t.Parallel()
	s, api := NewSite(t), NewSite(t)
	record(api)
	c := startWith(t, s, strings.Replace(byHeader, `"SITE"`, `"SITE", "`+api.CrossSite+`"`, 1))
	c.Open(s.Page(`<script>fetch('` + api.CrossSite + `/seen/call', {headers: {'X-Version': '2'}})</script>`))
	wantSeen(api, "Bearer "+token, "call", "call") // The first is its preflight.
}
