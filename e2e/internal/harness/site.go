package harness

import (
	"fmt"
	"io"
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

// Prelude gives each page saw(x), which tells the server what happened before it returns, and
// when(name, f), which runs f once the test calls trigger(name).
const Prelude = `<!doctype html><meta charset=utf-8><link rel=icon href="data:,"><script>
function saw(x) { const r = new XMLHttpRequest(); r.open('POST', '/saw', false); r.send(String(x)); }
function when(name, f) {
  const events = new EventSource('/when?' + name);
  events.onmessage = e => { events.close(); f(); fetch('/done?' + name); };
}
</script>`

// Site is a loopback server that records what it sees.
type Site struct {
	T   *testing.T
	Mux *http.ServeMux
	// URL is its origin. CrossSite is the same server under a name of another site.
	URL, CrossSite string
	// A browser that has been here may reuse its connection. Then only requests tell.
	Connections, Requests atomic.Int64

	mu      sync.Mutex
	seen    []string
	pages   int
	signals map[string]chan struct{}
}

func NewSite(t *testing.T) *Site {
	t.Helper()
	s := &Site{T: t, Mux: http.NewServeMux(), signals: map[string]chan struct{}{}}
	s.Mux.HandleFunc("/saw", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.Note(string(body))
	})
	s.Mux.HandleFunc("/when", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-s.Signal("go " + r.URL.RawQuery):
			fmt.Fprint(w, "data: now\n\n")
		case <-r.Context().Done():
		}
	})
	s.Mux.HandleFunc("/done", func(_ http.ResponseWriter, r *http.Request) { close(s.Signal("done " + r.URL.RawQuery)) })
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Requests.Add(1)
		s.Mux.ServeHTTP(w, r)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.Connections.Add(1)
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

func (s *Site) Signal(name string) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.signals[name] == nil {
		s.signals[name] = make(chan struct{})
	}
	return s.signals[name]
}

// Trigger makes the page run its when(name, f), and returns after it has.
func (s *Site) Trigger(name string) {
	s.T.Helper()
	close(s.Signal("go " + name))
	Eventually(s.T, "the page has run "+name, func() bool {
		select {
		case <-s.Signal("done " + name):
			return true
		default:
			return false
		}
	})
}

// At serves the HTML, after the prelude, at a path, and returns its URL.
func (s *Site) At(path, html string) string {
	s.Mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, Prelude+html)
	})
	return s.URL + path
}

// Page serves the HTML at a new path.
func (s *Site) Page(html string) string {
	s.mu.Lock()
	s.pages++
	path := "/p" + strconv.Itoa(s.pages)
	s.mu.Unlock()
	return s.At(path, html)
}

// CrossSitePage is page under the name of another site, which gets a process of its own.
func (s *Site) CrossSitePage(html string) string {
	return strings.Replace(s.Page(html), s.URL, s.CrossSite, 1)
}

func (s *Site) Note(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen = append(s.seen, what)
}

// Take returns what the server has seen since the last take.
func (s *Site) Take() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := s.seen
	s.seen = nil
	return seen
}

// Saw requires that the server has seen exactly this since the last look; with nothing given, nothing.
func (s *Site) Saw(want ...string) {
	s.T.Helper()
	if seen := s.Take(); !slices.Equal(seen, want) {
		s.T.Fatalf("the server saw %q, want %q", seen, want)
	}
}

// Show starts a site and a tabrein with text replies, and opens the HTML.
func Show(t *testing.T, html string, flags ...string) (*Site, *Client, Reply) {
	t.Helper()
	s, c := NewSite(t), Start(t, flags...)
	return s, c, c.Open(s.Page(html))
}

// Answers serves a fixed response, with headers as name and value in turn.
func (s *Site) Answers(path string, status int, body string, headers ...string) {
	s.Mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func (s *Site) WantReached(reached bool) {
	s.T.Helper()
	if n := s.Connections.Load(); reached != (n > 0) {
		s.T.Fatalf("%s saw %d connections; want any: %v", s.URL, n, reached)
	}
}

// Subtest runs a subtest that uses its parent's client and site.
func Subtest(t *testing.T, c *Client, s *Site, name string, run func(*testing.T)) {
	t.Run(name, func(sub *testing.T) {
		c.T, s.T = sub, sub
		defer func() {
			c.T, s.T = t, t
			s.Take()
		}()
		run(sub)
	})
}

// InTurn is subtest, and closes the sessions afterwards.
func InTurn(t *testing.T, c *Client, s *Site, name string, run func(*testing.T)) {
	Subtest(t, c, s, name, func(sub *testing.T) {
		defer c.Call("tab_close", Obj{"all": true})
		run(sub)
	})
}
