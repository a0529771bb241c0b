package e2e

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// prelude gives each page saw(x), which tells the server what happened before it returns, and
// when(name, f), which runs f once the test calls trigger(name).
const prelude = `<!doctype html><meta charset=utf-8><link rel=icon href="data:,"><script>
function saw(x) { const r = new XMLHttpRequest(); r.open('POST', '/saw', false); r.send(String(x)); }
function when(name, f) {
  const events = new EventSource('/when?' + name);
  events.onmessage = e => { events.close(); f(); fetch('/done?' + name); };
}
</script>`

// site is a loopback server that records what it sees.
type site struct {
	t   *testing.T
	mux *http.ServeMux
	// URL is its origin. CrossSite is the same server under a name of another site.
	URL, CrossSite string
	// A browser that has been here may reuse its connection. Then only requests tell.
	connections, requests atomic.Int64

	mu      sync.Mutex
	seen    []string
	pages   int
	signals map[string]chan struct{}
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{t: t, mux: http.NewServeMux(), signals: map[string]chan struct{}{}}
	s.mux.HandleFunc("/saw", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.note(string(body))
	})
	s.mux.HandleFunc("/when", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-s.signal("go " + r.URL.RawQuery):
			fmt.Fprint(w, "data: now\n\n")
		case <-r.Context().Done():
		}
	})
	s.mux.HandleFunc("/done", func(_ http.ResponseWriter, r *http.Request) { close(s.signal("done " + r.URL.RawQuery)) })
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		s.mux.ServeHTTP(w, r)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL, s.CrossSite = server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	return s
}

func (s *site) signal(name string) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.signals[name] == nil {
		s.signals[name] = make(chan struct{})
	}
	return s.signals[name]
}

// trigger makes the page run its when(name, f), and returns after it has.
func (s *site) trigger(name string) {
	s.t.Helper()
	close(s.signal("go " + name))
	eventually(s.t, "the page has run "+name, func() bool {
		select {
		case <-s.signal("done " + name):
			return true
		default:
			return false
		}
	})
}

// at serves the HTML, after the prelude, at a path, and returns its URL.
func (s *site) at(path, html string) string {
	s.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, prelude+html)
	})
	return s.URL + path
}

// page serves the HTML at a new path.
func (s *site) page(html string) string {
	s.mu.Lock()
	s.pages++
	path := "/p" + strconv.Itoa(s.pages)
	s.mu.Unlock()
	return s.at(path, html)
}

// crossSitePage is page under the name of another site, which gets a process of its own.
func (s *site) crossSitePage(html string) string {
	return strings.Replace(s.page(html), s.URL, s.CrossSite, 1)
}

func (s *site) note(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen = append(s.seen, what)
}

// take returns what the server has seen since the last take.
func (s *site) take() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := s.seen
	s.seen = nil
	return seen
}

// saw requires that the server has seen exactly this since the last look; with nothing given, nothing.
func (s *site) saw(want ...string) {
	s.t.Helper()
	if seen := s.take(); !slices.Equal(seen, want) {
		s.t.Fatalf("the server saw %q, want %q", seen, want)
	}
}

// show starts a site and a tabrein with text replies, and opens the HTML.
func show(t *testing.T, html string, flags ...string) (*site, *client, reply) {
	t.Helper()
	s, c := newSite(t), start(t, flags...)
	return s, c, c.open(s.page(html))
}

// answers serves a fixed response, with headers as name and value in turn.
func (s *site) answers(path string, status int, body string, headers ...string) {
	s.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func (s *site) redirects(path, to string) string {
	s.mux.Handle(path, http.RedirectHandler(to, http.StatusFound))
	return s.URL + path
}

func (s *site) wantReached(reached bool) {
	s.t.Helper()
	if n := s.connections.Load(); reached != (n > 0) {
		s.t.Fatalf("%s saw %d connections; want any: %v", s.URL, n, reached)
	}
}

// overTLS serves the site over HTTPS too, and returns that origin.
func (s *site) overTLS() string {
	server := httptest.NewUnstartedServer(s.mux)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	s.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// subtest runs a subtest that uses its parent's client and site.
func subtest(t *testing.T, c *client, s *site, name string, run func(*testing.T)) {
	t.Run(name, func(sub *testing.T) {
		c.t, s.t = sub, sub
		defer func() {
			c.t, s.t = t, t
			s.take()
		}()
		run(sub)
	})
}

// inTurn is subtest, and closes the sessions afterwards.
func inTurn(t *testing.T, c *client, s *site, name string, run func(*testing.T)) {
	subtest(t, c, s, name, func(sub *testing.T) {
		defer c.call("tab_close", obj{"all": true})
		run(sub)
	})
}
