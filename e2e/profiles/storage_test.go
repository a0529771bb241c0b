package profiles_test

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

	. "github.com/tabrein/tabrein/e2e/internal/harness"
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
  const ring = {when: new Date(5), bytes: new Uint8Array([1, 255]),
	map: new Map([[1n, new Set([-Infinity, NaN])]]), zero: -0, list: [null, undefined, /a/g]};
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
	allRecalled = "chip=3; lasting=2; " +
		"sid=cookie-secret | local-secret true 3 501 501 true 5 1,255 -Infinity,NaN -Infinity null,undefined,/a/g true false"
	nothingRecalled = " |  false"
)

// newAccountSite signs in at /in, with a session cookie among others, and reports at /who.
func newAccountSite(t *testing.T) *Site {
	s := NewSite(t)
	s.Mux.HandleFunc("/in", func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Set-Cookie"] = []string{
			"sid=cookie-secret; HttpOnly", "lasting=2; Max-Age=9999; SameSite=Strict", "chip=3; Secure; Partitioned; SameSite=None",
		}
		fmt.Fprint(w, Prelude+"<body><script>"+strings.ReplaceAll(storeScript, "</", `<\/`)+"</script>")
	})
	s.At("/who", "<body><script type=module>"+strings.ReplaceAll(recallScript, "</", `<\/`)+"</script>")
	s.Mux.HandleFunc("/recalled", func(_ http.ResponseWriter, r *http.Request) {
		var cookies []string
		for _, name := range []string{"chip", "lasting", "sid"} {
			if cookie, err := r.Cookie(name); err == nil {
				cookies = append(cookies, cookie.String())
			}
		}
		facts, _ := io.ReadAll(r.Body)
		s.Note(strings.Join(cookies, "; ") + " | " + string(facts))
	})
	return s
}

// openUntil opens a session with args, and waits for its page to say word.
func openUntil(c *Client, word string, args Obj) Reply {
	c.T.Helper()
	r := c.Must("tab_open", args)
	c.Must("tab_verify", Obj{"session_id": args["session_id"], "timeout_ms": 30000, "checks": []Obj{{"kind": "text", "contains": word}}})
	return r
}

// recalls opens /who in a new session with args, requires what the server then sees, and closes the session.
func recalls(c *Client, s *Site, want string, args Obj) {
	c.T.Helper()
	openUntil(c, "recalled", With(With(args, "session_id", "who"), "url", s.URL+"/who"))
	s.Saw(want)
	c.Must("tab_close", Obj{"session_id": "who"})
}

func TestSignInSurvivesARestartInAStateFile(t *testing.T) {
	t.Parallel()
	s, first := newAccountSite(t), Start(t)
	openUntil(first, "stored", Obj{"url": s.CrossSite + "/in"})
	openUntil(first, "stored", Obj{"session_id": "main", "url": s.URL + "/in"})
	requests := s.Requests.Load()
	path := first.Call("tab_state", Obj{}).Has("cookies: 6, origins: 2").Lacks("left out").StatePath()
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || s.Requests.Load() != requests {
		t.Errorf("saving gave %v, %v, and %d requests", info, err, s.Requests.Load()-requests)
	}
	if again := first.Call("tab_state", Obj{}).StatePath(); again != path {
		t.Errorf("the same state went to a second file, %s", again)
	}
	_ = first.Session.Close()

	c := Start(t, "--state-dir", first.State)
	recalls(c, s, nothingRecalled, Obj{})
	recalls(c, s, allRecalled, Obj{"storage_state": path})

	// What was loaded is saved again unvisited, and a list keeps the other site out.
	c.Must("tab_open", Obj{"storage_state": path, "allowed_origins": []string{s.URL}}).
		Has("3 cookies outside allowed_origins", "1 origin outside")
	narrowed := c.Call("tab_state", Obj{}).Has("cookies: 3, origins: 1").StatePath()
	if text, _ := os.ReadFile(narrowed); strings.Contains(string(text), "localhost") {
		t.Error("the narrowed file has the other site")
	}
	recalls(c, s, allRecalled, Obj{"storage_state": narrowed})
	Reply{T: t, Text: first.Transcript.String() + c.Transcript.String()}.Lacks("cookie-secret", "local-secret")
}

func TestStateFiles(t *testing.T) {
	t.Parallel()
	s, c := newAccountSite(t), Start(t, "env:TABREIN_SECRET_PW=hunter2-hunter2")
	simple := `{"cookies": [{"name": "sid", "value": "1", "url": "` + s.URL + `/"},` +
		"\r\n" + `], "origins": [{"origin": "` + strings.ToUpper(s.URL) + `/", "localStorage": [{"name": "token", "value": "é"}]}]}`

	// They are read as people save them.
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(simple)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	c.PutFile("wide.json", string(wide))
	recalls(c, s, "sid=1 | é false", Obj{"storage_state": "wide.json"})

	// Those of earlier Playwrights are read.
	old := strings.ReplaceAll(string(ReadSample(t, "testdata/earlier.json")), "http://127.0.0.1:8765", s.URL)
	page := s.Page(`<body><script>indexedDB.open('old').onsuccess = e =>
			e.target.result.transaction('s').objectStore('s').get([new Date(7)]).onsuccess =
			({target: {result: v}}) => { saw([+v.when, v.list[0] === v, v.list[1], ...v.map.get(v.list)]);
				document.body.append('recalled') }</script>`)
	openUntil(c, "recalled", Obj{"storage_state": c.PutFile("old.json", old), "url": page}).Has("1 cookie past expiry")
	s.Saw("5,true,Infinity,x,9")
	c.Must("tab_close", Obj{})

	// They come only from the store and upload_dirs.
	outside := filepath.Join(t.TempDir(), "state-x.json")
	link := filepath.Join(c.Dir, "link.json")
	if os.WriteFile(outside, []byte(simple), 0o600) != nil || os.Symlink(outside, link) != nil {
		t.Fatal("the files could not be made")
	}
	for _, path := range []string{
		outside, link, c.PutFile(".hidden.json", simple), filepath.Join(c.State, "sessions/a/downloads/state-x.json"),
	} {
		c.Call("tab_open", Obj{"storage_state": path}).Fails("POLICY_DENIED")
	}
	c.Call("tab_open", Obj{"storage_state": "missing.json"}).Fails("INVALID_ARGUMENT").Has("missing.json")
	c.Call("tab_open", Obj{"storage_state": c.PutFile("notes.txt", "private words")}).Fails("INVALID_ARGUMENT").Lacks("private words")
	keyless := `{"origins": [{"origin": "` + s.URL +
		`", "indexedDB": [{"name": "d", "version": 1, "stores": [{"name": "s", "records": [{"value": 1}]}]}]}]}`
	c.Call("tab_open", Obj{"storage_state": c.PutFile("keyless.json", keyless)}).Fails("INVALID_ARGUMENT").Has("DataError")
	c.Call("tab_snapshot", Obj{}).Fails("SESSION_NOT_FOUND")

	// They are saved under an open dialog, and name what they cannot hold.
	openUntil(c, "stored", Obj{"url": s.Page(`<button onclick="localStorage.asked = 1; saw(confirm('Sure?'))">Ask</button><script>
			const r = indexedDB.open('files'), big = indexedDB.open('big');
			r.onupgradeneeded = () => { const s = r.result.createObjectStore('s'); s.put(new Blob(['x']), 1); s.put('kept', 2) };
			big.onupgradeneeded = () => big.result.createObjectStore('s').put('x'.repeat(16 << 20), 1);
			Promise.all([r, big].map(o => new Promise(done => o.onsuccess = done))).then(() => document.body.append('stored'))</script>`)})
	c.Act(Click("Ask")).Fails("DIALOG_OPEN")
	saved := c.Call("tab_state", Obj{}).Has("1 IndexedDB record with a Blob", "1 IndexedDB database over").StatePath()
	Reply{T: t, Text: string(ReadSample(t, saved))}.Has(`"asked"`, `"kept"`)
	c.Must("tab_dialog", Obj{"action": "accept"})
	s.Saw("true")
	c.Must("tab_tabs", Obj{}).Lacks("t2")
	c.Must("tab_close", Obj{})

	// They carry no secret to a script.
	c.Must("tab_open", Obj{"url": s.Page(`<input type=password aria-label=Password oninput="localStorage.pw = value">`)})
	c.Must("tab_act", Obj{
		"credentials": Obj{"pw": Obj{"env": "TABREIN_SECRET_PW"}}, "actions": []Obj{{"type": "fill", "target": "Password", "credential": "pw"}},
	})
	withSecret := c.Call("tab_state", Obj{}).StatePath()
	c.Must("tab_open", Obj{"session_id": "secret", "storage_state": withSecret})
	c.Call("tab_evaluate", Obj{"session_id": "secret", "expression": "1"}).Fails("POLICY_DENIED")
	c.Must("tab_open", Obj{"session_id": "plain", "storage_state": "wide.json"})
	c.Must("tab_evaluate", Obj{"session_id": "plain", "expression": "1"})
	c.Must("tab_close", Obj{"all": true})

	// None goes for a newer one.
	c.Must("tab_open", Obj{"storage_state": c.PutFile("none.json", `{"cookies": []}`)})
	var paths []string
	s.Mux.HandleFunc("/count", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "n="+r.URL.RawQuery)
		w.WriteHeader(http.StatusNoContent)
	})
	for n := range 21 {
		// A response without content commits no document, so only cookies are saved.
		c.Call("tab_navigate", Obj{"action": "goto", "url": fmt.Sprint(s.URL, "/count?", n)})
		paths = append(paths, c.Call("tab_state", Obj{}).StatePath())
	}
	var first struct{ Cookies []struct{ Value string } }
	if json.Unmarshal(ReadSample(t, paths[0]), &first) != nil || first.Cookies[0].Value != "0" {
		t.Errorf("the oldest file holds %v", first)
	}
}
