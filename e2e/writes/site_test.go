package writes_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// newSite notes each request under /w/ that is no GET or OPTIONS, and each message on /socket. It answers a message
// with its echo, and /307/NAME with a redirect to /w/NAME.
func newSite(t *testing.T) *Site {
	s := NewSite(t)
	s.Mux.HandleFunc("/w/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Methods", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		if r.Method != http.MethodGet && r.Method != http.MethodOptions || r.Header.Get("X-HTTP-Method-Override") != "" {
			s.Note(strings.TrimPrefix(r.URL.Path, "/w/"))
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "saved %.100s", body)
	})
	s.Mux.HandleFunc("/307/", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, strings.Replace(r.URL.Path, "/307/", "/w/", 1), http.StatusTemporaryRedirect)
	})
	// It is a script that runs its query.
	s.Mux.HandleFunc("/js", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, r.URL.Query().Get("code"))
	})
	s.Socket("/socket", func(message string) []string {
		s.Note(fmt.Sprintf("%.40s", message))
		return []string{fmt.Sprintf("echo of %d", len(message))}
	})
	return s
}

var quiet = log.New(io.Discard, "", 0)

// secureTwin serves the site over TLS and HTTP/2 too.
func secureTwin(s *Site) string {
	server := httptest.NewUnstartedServer(s.Mux)
	server.EnableHTTP2, server.Config.ErrorLog = true, quiet
	server.StartTLS()
	s.T.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// awaitSeen requires that the server comes to see each of these once, in any order, and nothing else.
func awaitSeen(t *testing.T, s *Site, want ...string) {
	t.Helper()
	var seen []string
	missing := func() []string {
		seen = append(seen, s.Take()...)
		return slices.DeleteFunc(slices.Clone(want), func(name string) bool { return slices.Contains(seen, name) })
	}
	defer func() {
		if t.Helper(); len(missing()) > 0 || len(seen) != len(want) {
			t.Errorf("the server saw %q, and not %q", seen, missing())
		}
	}()
	Eventually(t, "the server has seen every write", func() bool { return len(missing()) == 0 })
}
