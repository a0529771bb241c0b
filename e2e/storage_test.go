package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

// storeScript fills localStorage and IndexedDB with each kind of value that a state file can hold.
const storeScript = `
localStorage.setItem('token', 'local-secret'); localStorage.setItem('odd', '\ud800</script>');
const opening = indexedDB.open('app', 3);
opening.onupgradeneeded = () => {
  const people = opening.result.createObjectStore('people', {keyPath: 'id', autoIncrement: true});
  people.createIndex('byName', ['last', 'first'], {unique: true});
  for (let i = 0; i < 501; i++) people.add({first: 'Ada', last: 'L' + i});
  const misc = opening.result.createObjectStore('misc');
  const ring = {when: new Date(5), bytes: new Uint8Array([1, 255]), map: new Map([[1n, new Set([-Infinity, NaN])]]), zero: -0, list: [null, undefined, /a/g]};
  ring.self = ring;
  misc.put(ring, [new Date(7), 'k']); misc.put(null, 'null'); misc.put(false, 0);
};
opening.onsuccess = () => { opening.result.close(); document.body.append('stored'); };`

// recallScript reports what storeScript stored, and the server adds the cookies.
const recallScript = `
const got = r => new Promise(done => r.onsuccess = () => done(r.result));
const facts = [localStorage.getItem('token'), localStorage.getItem('odd') === '\ud800</script>'];
if ((await indexedDB.databases()).length) {
  const db = await got(indexedDB.open('app')), store = name => db.transaction(name).objectStore(name);
  const ring = await got(store('misc').get([new Date(7), 'k']));
  facts.push(db.version, await got(store('people').count()), (await got(store('people').index('byName').get(['L500', 'Ada']))).id,
    ring.self === ring, +ring.when, ring.bytes, [...ring.map.get(1n)], 1 / ring.zero, ring.list.map(String),
    await got(store('misc').get('null')) === null, await got(store('misc').get(0)));
  db.close();
}
await fetch('/recalled', {method: 'POST', body: facts.join(' ')});
document.body.append('recalled');`

const (
	allRecalled     = "chip=3; lasting=2; sid=cookie-secret | local-secret true 3 501 501 true 5 1,255 -Infinity,NaN -Infinity null,undefined,/a/g true false"
	nothingRecalled = " |  false"
)

// newAccountSite signs in at /in, with a session cookie among others, and reports at /who.
func newAccountSite(t *testing.T) *site {
	s := newSite(t)
	s.mux.HandleFunc("/in", func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Set-Cookie"] = []string{"sid=cookie-secret; HttpOnly", "lasting=2; Max-Age=9999; SameSite=Strict", "chip=3; Secure; Partitioned; SameSite=None"}
		fmt.Fprint(w, prelude+"<body><script>"+strings.ReplaceAll(storeScript, "</", `<\/`)+"</script>")
	})
	s.at("/who", "<body><script type=module>"+strings.ReplaceAll(recallScript, "</", `<\/`)+"</script>")
	s.mux.HandleFunc("/recalled", func(_ http.ResponseWriter, r *http.Request) {
		var cookies []string
		for _, name := range []string{"chip", "lasting", "sid"} {
			if cookie, err := r.Cookie(name); err == nil {
				cookies = append(cookies, cookie.String())
			}
		}
		facts, _ := io.ReadAll(r.Body)
		s.note(strings.Join(cookies, "; ") + " | " + string(facts))
	})
	return s
}

// openUntil opens a session with args, and waits for its page to say word.
func (c *client) openUntil(word string, args obj) reply {
	c.t.Helper()
	r := c.must("tab_open", args)
	c.must("tab_verify", obj{"session_id": args["session_id"], "timeout_ms": 30000, "checks": []obj{{"kind": "text", "contains": word}}})
	return r
}

// recalls opens /who in a new session with args, requires what the server then sees, and closes the session.
func (c *client) recalls(s *site, want string, args obj) {
	c.t.Helper()
	c.openUntil("recalled", with(with(args, "session_id", "who"), "url", s.URL+"/who"))
	s.saw(want)
	c.must("tab_close", obj{"session_id": "who"})
}

func (r reply) statePath() string {
	r.t.Helper()
	return r.ok().match(`storage_state: (\S+)`)
}

func TestSignInSurvivesARestartInAStateFile(t *testing.T) {
	t.Parallel()
	s, first := newAccountSite(t), start(t)
	first.openUntil("stored", obj{"url": s.CrossSite + "/in"})
	first.openUntil("stored", obj{"session_id": "main", "url": s.URL + "/in"})
	requests := s.requests.Load()
	path := first.call("tab_state", obj{}).has("cookies: 6, origins: 2").lacks("left out").statePath()
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || s.requests.Load() != requests {
		t.Errorf("saving gave %v, %v, and %d requests", info, err, s.requests.Load()-requests)
	}
	if again := first.call("tab_state", obj{}).statePath(); again != path {
		t.Errorf("the same state went to a second file, %s", again)
	}
	_ = first.session.Close()

	c := start(t, "--state-dir", first.state)
	c.recalls(s, nothingRecalled, obj{})
	c.recalls(s, allRecalled, obj{"storage_state": path})

	// What was loaded is saved again unvisited, and a list keeps the other site out.
	c.must("tab_open", obj{"storage_state": path, "allowed_origins": []string{s.URL}}).has("3 cookies outside allowed_origins", "1 origin outside")
	narrowed := c.call("tab_state", obj{}).has("cookies: 3, origins: 1").statePath()
	if text, _ := os.ReadFile(narrowed); strings.Contains(string(text), "localhost") {
		t.Error("the narrowed file has the other site")
	}
	c.recalls(s, allRecalled, obj{"storage_state": narrowed})
	reply{t: t, text: first.transcript.String() + c.transcript.String()}.lacks("cookie-secret", "local-secret")
}

func TestStateFiles(t *testing.T) {
	t.Parallel()
	s, c := newAccountSite(t), start(t, "env:TABREIN_SECRET_PW=hunter2-hunter2")
	simple := `{"cookies": [{"name": "sid", "value": "1", "url": "` + s.URL + `/"},` +
		"\r\n" + `], "origins": [{"origin": "` + strings.ToUpper(s.URL) + `/", "localStorage": [{"name": "token", "value": "é"}]}]}`

	// They are read as people save them.
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(simple)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	c.putFile("wide.json", string(wide))
	c.recalls(s, "sid=1 | é false", obj{"storage_state": "wide.json"})

	// Those of earlier Playwrights are read.
	old := strings.ReplaceAll(string(readSample(t, "testdata/state/earlier.json")), "http://127.0.0.1:8765", s.URL)
	page := s.page(`<body><script>indexedDB.open('old').onsuccess = e => e.target.result.transaction('s').objectStore('s').get([new Date(7)]).onsuccess =
			({target: {result: v}}) => { saw([+v.when, v.list[0] === v, v.list[1]]); document.body.append('recalled') }</script>`)
	c.openUntil("recalled", obj{"storage_state": c.putFile("old.json", old), "url": page}).has("1 cookie past expiry")
	s.saw("5,true,Infinity")
	c.must("tab_close", obj{})

	// They come only from the store and upload_dirs.
	outside := filepath.Join(t.TempDir(), "state-x.json")
	link := filepath.Join(c.dir, "link.json")
	if os.WriteFile(outside, []byte(simple), 0o600) != nil || os.Symlink(outside, link) != nil {
		t.Fatal("the files could not be made")
	}
	for _, path := range []string{outside, link, c.putFile(".hidden.json", simple), filepath.Join(c.state, "sessions/a/downloads/state-x.json")} {
		c.call("tab_open", obj{"storage_state": path}).fails("POLICY_DENIED")
	}
	c.call("tab_open", obj{"storage_state": "missing.json"}).fails("INVALID_ARGUMENT").has("missing.json")
	c.call("tab_open", obj{"storage_state": c.putFile("notes.txt", "private words")}).fails("INVALID_ARGUMENT").lacks("private words")
	keyless := `{"origins": [{"origin": "` + s.URL + `", "indexedDB": [{"name": "d", "version": 1, "stores": [{"name": "s", "records": [{"value": 1}]}]}]}]}`
	c.call("tab_open", obj{"storage_state": c.putFile("keyless.json", keyless)}).fails("INVALID_ARGUMENT").has("DataError")
	c.call("tab_snapshot", obj{}).fails("SESSION_NOT_FOUND")

	// They are saved under an open dialog, and name what they cannot hold.
	c.openUntil("stored", obj{"url": s.page(`<button onclick="localStorage.asked = 1; saw(confirm('Sure?'))">Ask</button><script>
			const r = indexedDB.open('files'), big = indexedDB.open('big');
			r.onupgradeneeded = () => { const s = r.result.createObjectStore('s'); s.put(new Blob(['x']), 1); s.put('kept', 2) };
			big.onupgradeneeded = () => big.result.createObjectStore('s').put('x'.repeat(16 << 20), 1);
			Promise.all([r, big].map(o => new Promise(done => o.onsuccess = done))).then(() => document.body.append('stored'))</script>`)})
	c.act(click("Ask")).fails("DIALOG_OPEN")
	saved := c.call("tab_state", obj{}).has("1 IndexedDB record with a Blob", "1 IndexedDB database over").statePath()
	reply{t: t, text: string(readSample(t, saved))}.has(`"asked"`, `"kept"`)
	c.must("tab_dialog", obj{"action": "accept"})
	s.saw("true")
	c.must("tab_tabs", obj{}).lacks("t2")
	c.must("tab_close", obj{})

	// They carry no secret to a script.
	c.must("tab_open", obj{"url": s.page(`<input type=password aria-label=Password oninput="localStorage.pw = value">`)})
	c.must("tab_act", obj{"credentials": obj{"pw": obj{"env": "TABREIN_SECRET_PW"}}, "actions": []obj{{"type": "fill", "target": "Password", "credential": "pw"}}})
	withSecret := c.call("tab_state", obj{}).statePath()
	c.must("tab_open", obj{"session_id": "secret", "storage_state": withSecret})
	c.call("tab_evaluate", obj{"session_id": "secret", "expression": "1"}).fails("POLICY_DENIED")
	c.must("tab_open", obj{"session_id": "plain", "storage_state": "wide.json"})
	c.must("tab_evaluate", obj{"session_id": "plain", "expression": "1"})
	c.must("tab_close", obj{"all": true})

	// None goes for a newer one.
	c.must("tab_open", obj{"storage_state": c.putFile("none.json", `{"cookies": []}`)})
	var paths []string
	s.mux.HandleFunc("/count", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "n="+r.URL.RawQuery)
		w.WriteHeader(http.StatusNoContent)
	})
	for n := range 21 {
		// A response without content commits no document, so only cookies are saved.
		c.call("tab_navigate", obj{"action": "goto", "url": fmt.Sprint(s.URL, "/count?", n)})
		paths = append(paths, c.call("tab_state", obj{}).statePath())
	}
	var first struct{ Cookies []struct{ Value string } }
	if json.Unmarshal(readSample(t, paths[0]), &first) != nil || first.Cookies[0].Value != "0" {
		t.Errorf("the oldest file holds %v", first)
	}
}
