package writes

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
)

const app = "https://app.example.com"

// request takes headers as name and value in turn.
func request(method, path, body string, headers ...string) Request {
	r := Request{Method: method, URL: app + path, Body: []byte(body), Header: http.Header{}}
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Add(pair[0], pair[1])
	}
	return r
}

func jsonPost(path, body string) Request {
	return request("POST", path, body, "Content-Type", "application/json")
}

func TestOnlyAPlainGraphQLQueryIsARead(t *testing.T) {
	for body, isRead := range map[string]bool{
		`{"query":"{ me }"}`: true,
		`{"query":"query A { ...F } fragment F on Q { mutation(a: \"mutation {\") } # mutation { x }","operationName":null}`: true,
		`{"query":"query A { a } query B { b }","operationName":"B","variables":{"id":1},"extensions":{"clientLibrary":{}}}`: true,

		`{"query":"mutation { drop }"}`:                                     false,
		`{"query":"subscription { news }"}`:                                 false,
		`{"query":"query A { a } mutation B { drop }","operationName":"A"}`: false,
		`{"query":"{ a } # \r mutation { drop }"}`:                          false,
		`{"query":"fragment F on Q { a }"}`:                                 false,
		`{"query":"{ a"}`:                                                   false,
		`{"query":"DELETE FROM orders"}`:                                    false,
		`{"query":""}`:                                                      false,
		`[{"query":"{ a }"}]`:                                               false,
		`{"query":"{ a }"} {"query":"mutation { drop }"}`:                   false,
		`{"query":"mutation { drop }","query":"{ a }"}`:                     false,
		`{"query":"{ a }","Query":"mutation { drop }"}`:                     false,
		`{"query":"{ a }","documentId":"7"}`:                                false,
		`{"query":"{ a }","title":"A saved search"}`:                        false,
		`{"query":"{ a }","extensions":{"persistedQuery":{"version":1}}}`:   false,
		`{"query":"` + strings.Repeat("{a", 60_000) + `"}`:                  false,
	} {
		if jsonPost("/graphql?op=A", body).IsRead() != isRead {
			t.Errorf("%.100s: want a read: %v", body, isRead)
		}
	}
	const query = `{"query":"{ a }"}`
	partial := jsonPost("/graphql", query)
	partial.IsPartial = true
	for name, r := range map[string]Request{
		"a second query in the address": jsonPost("/graphql?query=mutation%7Bdrop%7D", query),
		"one that is malformed":         jsonPost("/graphql?query=mutation%7Bdrop%7D%", query),
		"a stored one in the address":   jsonPost("/graphql?doc_id=7", query),
		"another method":                request("PUT", "/graphql", query, "Content-Type", "application/json"),
		"an override":                   jsonPost("/graphql?_method=delete", query),
		"another type":                  request("POST", "/graphql", query, "Content-Type", formType),
		"another charset":               request("POST", "/graphql", query, "Content-Type", "application/json; charset=utf-7"),
		"a part of the body":            partial,
	} {
		if r.IsRead() {
			t.Errorf("it is a read with %s", name)
		}
	}
	if !request("POST", "/graphql", "{ a }", "Content-Type", "application/graphql").IsRead() {
		t.Error("a bare document is no read")
	}
}

const parts = "--b\r\nContent-Disposition: form-data; name=_method\r\n\r\nput\r\n" +
	"--b\r\nContent-Disposition: form-data; name=f; filename=\"a b.png\"\r\n\r\n\xff\xfe\r\n--b--\r\n"

func TestWhatIsKeptOfAWrite(t *testing.T) {
	for want, r := range map[string]Request{
		"DELETE ":                    request("GET", "/a?x=1&_method=Delete", ""),
		"POST ":                      request("GET", "/a", "", "X-Method-Override", "post"),
		"POST x":                     request("POST", "/a", "x", "X-HTTP-Method-Override", "GET"),
		"DELETE _method=delete":      request("POST", "/a?_method=put", "_method=delete", "Content-Type", formType),
		"PUT _method=put&f=@a+b.png": request("POST", "/a", parts, "Content-Type", "multipart/form-data; boundary=b"),
		"PUT (2 bytes, checksum ":    request("PUT", "/a", "\xff\xfe"),
		"PUT (262145 bytes":          request("PUT", "/a", strings.Repeat("a", maxKeptBytes+1)),
	} {
		b := New(Deny, nil)
		if _, state := b.Judge(r, nil); state != Blocked {
			t.Fatalf("%s was %s", want, state)
		}
		if w := b.List()[0]; !strings.HasPrefix(w.Method+" "+string(w.Raw), want) {
			t.Errorf("got %s %.50s, want %s", w.Method, w.Raw, want)
		}
	}
}

func TestRules(t *testing.T) {
	rules, err := ParseRules([]string{"post " + app + "/login", "WS wss://*.example.com/live", " PUT  /drafts/* "})
	if err != nil {
		t.Fatal(err)
	}
	for write, passes := range map[string]bool{
		"POST " + app + "/login?next=/": true, "WS wss://a.example.com/live": true, "PUT http://localhost/drafts/1": true,
		"PUT " + app + "/login": false, "POST " + app + "/login/x": false, "POST " + app + "/x?/login": false,
		"POST " + app + ".example.org/login": false, "POST http://app.example.com/login": false, "WS ws://a.example.com/live": false,
		"WS wss://example.org/https://a.example.com/live": false, "PUT " + app + "/drafts/1?_method=delete": false,
	} {
		method, url, _ := strings.Cut(write, " ")
		if _, state := New(Deny, rules).Judge(Request{Method: method, URL: url}, nil); (state == Sent) != passes {
			t.Errorf("%s was %s", write, state)
		}
	}
	for _, bad := range []string{"", "/login", app + "/login POST", "* /login", "GET /logout", "POST /a /b", "POST ftp://a/b", "POST /{a"} {
		if _, err := ParseRules([]string{bad, "POST /a"}); !fault.HasCode(err, fault.InvalidArgument) {
			t.Errorf("%q gave %v", bad, err)
		}
	}
}

// holder notes what its barrier releases.
type holder struct {
	*Barrier
	released []string
}

func (h *holder) post(path string) string {
	id, _ := h.Judge(request("POST", path, ""), func(id string, send bool) { h.released = append(h.released, fmt.Sprint(id, " ", send)) })
	return id
}

func (h *holder) wantReleased(t *testing.T, want ...string) {
	t.Helper()
	if synctest.Wait(); !slices.Equal(h.released, want) {
		t.Errorf("released %q, want %q", h.released, want)
	}
	h.released = nil
}

func TestAHeldWriteIsReleasedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &holder{Barrier: New(Ask, nil)}
		for _, path := range []string{"/a?1", "/b", "/a?2", "/b", "/b", "/b"} {
			h.post(path)
		}
		h.Drop("w5")
		for _, answer := range []struct {
			id      string
			verdict Verdict
			isTaken bool
		}{
			{"w2", Undecided, true}, {"w2", Once, true}, {"w2", Once, false}, {"w4", Refuse, true}, {"w4", Endpoint, false},
			{"w5", Once, false}, {"w9", Once, false}, {"w3", Endpoint, true},
		} {
			if err := h.Answer(answer.id, answer.verdict); (err == nil) != answer.isTaken {
				t.Errorf("%v gave %v", answer, err)
			}
		}
		h.wantReleased(t, "w2 true", "w4 false", "w1 true", "w3 true")
		if h.post("/a?3") != "" || h.post("/b") == "" {
			t.Error("an answer for an endpoint must hold for it alone")
		}
		time.Sleep(holdTime - time.Second)
		h.wantReleased(t)
		_ = h.Answer("w7", Refuse)
		time.Sleep(time.Second)
		h.wantReleased(t, "w7 false", "w6 false")
	})
}

func TestBackgroundWritesCrowdOutNoSteps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &holder{Barrier: New(Ask, nil)}
		h.Claim([]string{h.post("/pay")})
		const beats = 3 * maxEntries
		for range beats {
			h.post("/beat")
			synctest.Wait()
		}
		if news := h.TakeNews(); len(news) != 3 || news[0].State != Held || news[1].Count != beats-maxHeld+1 {
			t.Errorf("the news is %+v", news)
		}
		h.post("/beat")
		if synctest.Wait(); len(h.TakeNews()) > 0 || len(h.List()) != maxHeld+1 {
			t.Errorf("a repeat is news, or %d are kept", len(h.List()))
		}
	})
}

func TestASelectorOnlyAddsToTheMode(t *testing.T) {
	for mode, want := range map[Mode][2]State{Allow: {Held, Sent}, Ask: {Held, Held}, Deny: {Blocked, Blocked}} {
		b := New(mode, nil)
		b.Select(func(w Write) bool { return w.Method == http.MethodDelete })
		for i, method := range []string{"DELETE", "POST"} {
			id, state := b.Judge(request(method, "/a", ""), func(string, bool) {})
			if b.Drop(id); state != want[i] {
				t.Errorf("under %s, a %s is %s", mode, method, state)
			}
		}
	}
}
