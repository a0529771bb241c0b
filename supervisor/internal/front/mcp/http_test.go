package mcp

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

func post(body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:8931/mcp", strings.NewReader(body))
	r.RemoteAddr = "127.0.0.1:50000"
	r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	return r
}

func TestClientBehindAProxyIsNotLocal(t *testing.T) {
	for header, local := range map[string]bool{
		"User-Agent": true, "Forwarded": false, "Via": false, "X-Real-IP": false, "X-Forwarded-For": false, "X-Forwarded-Proto": false,
	} {
		r := post("")
		if r.Header.Set(header, "x"); isLocal(r) != local {
			t.Errorf("with %s, local is %t", header, !local)
		}
	}
}

func TestANamesOldestMCPSessionMakesWay(t *testing.T) {
	settings, err := config.Load(config.Flags{StateDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	all := &clients{byKey: map[string]*client{}, bySession: map[string]*client{}, options: HTTPOptions{
		Idle: time.Hour, NewClient: func(string) (*catalog.Catalog, error) { return catalog.New(settings, "/no/such/worker", nil) },
	}}
	defer all.close()
	ask := func(session, body string) *httptest.ResponseRecorder {
		w, r := httptest.NewRecorder(), post(body)
		r.SetPathValue("name", "ada")
		r.Header.Set(sessionHeader, session)
		all.route(w, r)
		return w
	}
	var ids []string
	for range maxClientSessions + 1 {
		ids = append(ids, ask("", initialize).Header().Get(sessionHeader))
	}
	for i, want := range []int{http.StatusNotFound, http.StatusOK} {
		if got := ask(ids[i], `{"jsonrpc":"2.0","id":1,"method":"ping"}`); got.Code != want {
			t.Errorf("session %d: %d %s", i, got.Code, got.Body)
		}
	}
	all.ending.Wait()
	if live := len(slices.Collect(all.bySession[ids[1]].server.Sessions())); live != maxClientSessions {
		t.Errorf("%d sessions are live", live)
	}
}
