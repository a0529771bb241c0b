//go:build components

package debug_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/testport"
)

// In these tests each job takes at most two calls and no JavaScript, after a sign-in by credential with default settings.

func vite(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "node", append([]string{"node_modules/vite/bin/vite.js"}, args...)...)
	cmd.Dir = "testdata/app"
	return cmd
}

func productionBuild(t *testing.T) http.Handler {
	t.Helper()
	if out, err := vite(t, "build").CombinedOutput(); err != nil {
		t.Fatalf("building (`make test-components` installs the packages): %v\n%s", err, out)
	}
	return http.FileServer(http.Dir("testdata/app/dist"))
}

func devServer(t *testing.T) http.Handler {
	t.Helper()
	address := &url.URL{Scheme: "http", Host: "127.0.0.1:" + testport.Reserve(t)}
	server := vite(t, "--host", address.Hostname(), "--port", address.Port(), "--strictPort")
	server.Stderr = os.Stderr
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	// This one is answered once the packages have been bundled.
	Eventually(t, "Vite is ready", func() bool {
		response, err := http.Get(address.String() + "/node_modules/.vite/deps/react.js")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return httputil.NewSingleHostReverseProxy(address)
}

func signInToApp(t *testing.T, app http.Handler) (*Site, *Client) {
	t.Helper()
	s := NewSite(t)
	s.Mux.Handle("/", app)
	s.Mux.HandleFunc("/api/session", func(w http.ResponseWriter, r *http.Request) {
		var sent struct{ Password string }
		if json.NewDecoder(r.Body).Decode(&sent) != nil || sent.Password != SecretWord {
			http.Error(w, "wrong password", http.StatusForbidden)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "member", Value: "yes", Path: "/"})
		fmt.Fprint(w, "{}")
	})
	s.Answers("/api/orders", 200, `["ORD-1", "ORD-2"]`)
	s.Answers("/api/tickets", 422, `{"error":"no title"}`)
	s.Answers("/api/graphql", 200, `{"data":null,"errors":[{"message":"Cannot query field pointz"}]}`)
	s.Socket("/api/prices", func(string) []string { return []string{`{"price":1}`, `{"price":2}`} })
	c := StartWithSecret(t, s.URL)
	// The project has axe-core among its packages.
	packages, _ := filepath.Abs("testdata/app/node_modules")
	if err := os.Symlink(packages, filepath.Join(c.Dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	c.Open(s.URL)
	c.Act(FillSecret("Password", "word"), Click("Sign in"), WaitForText("ORD-1")).OK()
	evaluate(c, "1").Fails("POLICY_DENIED")
	t.Cleanup(func() { c.WantNowhere(Traces()...) })
	return s, c
}

func TestComponentAppIsDebuggedWithoutJavaScript(t *testing.T) {
	t.Parallel()
	for name, serve := range map[string]func(*testing.T) http.Handler{"production": productionBuild, "development": devServer} {
		t.Run(name, func(t *testing.T) {
			s, c := signInToApp(t, serve(t))
			job := func(name string, run func()) { Subtest(t, c, s, name, func(*testing.T) { run() }) }

			job("the source line of an exception", func() {
				c.Act(Click("Checkout")).OK().Has("(reading 'reduce'), from total (src/cart.ts:4)")
				c.Must("tab_console", Obj{"level": "error"}).Has("at total (src/cart.ts:4:", "in libraries)").Lacks("react-dom", "/assets/")
			})
			job("the code behind a failed request", func() {
				c.Act(Click("Send ticket")).OK().Has(`request failed: POST /api/tickets 422 {"error":"no title"}, from submit (src/Form.tsx:6)`)
			})
			job("a GraphQL error inside a 200", func() {
				const failure = "request failed: POST /api/graphql 200 GraphQL error: Cannot query field pointz"
				c.Act(Click("Points")).OK().Has(failure)
				c.Act(Click("Points")).OK().Has(failure + ", from query (src/api.ts:7), from loadPoints (src/Toolbar.tsx:6)")
			})
			job("a socket's last message", func() {
				c.Act(Click("Follow prices")).OK()
				listing(c, "tab_network", Obj{"filter": "/api/prices"}, `received: \{"price":2\}`)
			})
			job("an unnamed button", func() {
				ref := c.Must("tab_audit", Obj{"kind": "accessibility"}).Match(`button-name \[(\d+)\]`)
				c.Must("tab_inspect", Obj{"ref": ref}).Has(`class="icon"`)
			})
			job("the function that blocks the page", func() {
				c.Act(Click("Reindex")).OK()
				c.Must("tab_audit", Obj{"kind": "performance"}).Match(`long-task.*rebuildIndex \(src/cart.ts:7\)`)
			})
			job("the rule that overflows at 375 px", func() {
				resized := c.Must("tab_emulate", Obj{"viewport": Obj{"width": 375, "height": 667}})
				blamed := c.Must("tab_inspect", Obj{"selector": resized.Match(`overflows by \d+ px, at selector (.+)`)}).Has("min-width: 600px")
				// Vite makes no map of a production build's styles.
				if name == "development" {
					blamed.Match(`section > .orders \{.*min-width: 600px.*\(\S*src/orders.css:5\)`)
				}
			})
			job("offline", func() {
				c.Must("tab_emulate", Obj{"network": "offline"})
				defer c.Must("tab_emulate", Obj{"network": "online"})
				c.Act(Click("Refresh")).OK().Has("You are offline", "net::ERR_INTERNET_DISCONNECTED, from load (src/Orders.tsx:8)")
			})
			job("a 500 on the first load", func() {
				c.Must("tab_route", Obj{"url": "/api/orders", "status": 500})
				c.Must("tab_navigate", Obj{"action": "reload"}).
					Has("Orders are unavailable", "mocked: GET /api/orders 500", "request failed: GET /api/orders 500, from load (src/Orders.tsx:8)")
			})
			job("a slow API", func() {
				c.Must("tab_route", Obj{"url": "/api/orders", "delay_ms": 60_000})
				c.Must("tab_navigate", Obj{"action": "reload"}).Has("Loading orders", "no answer yet to GET /api/orders")
				c.Must("tab_route", Obj{"action": "remove"})
				c.Act(WaitForText("ORD-1")).OK()
			})
		})
	}
}
