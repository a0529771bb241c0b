package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/tempdir"
	"github.com/tabrein/tabrein/ipc"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

// patience only turns a hang into a failure.
const patience = 60 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func deadline(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func launch(t *testing.T) (*Gate, *browser.Process) {
	t.Helper()
	return launchAs(t, Headless)
}

func launchAs(t *testing.T, kind Kind) (*Gate, *browser.Process) {
	t.Helper()
	scratch := must(tempdir.New())
	t.Cleanup(func() { _ = scratch.Close() })
	process, err := browser.Start(t.Context(), browser.Options{Headless: true}, browser.Places{Scratch: scratch.Path()})
	if err != nil {
		t.Fatal(err)
	}
	g := New(process.Transport, kind)
	t.Cleanup(func() {
		g.Close()
		_ = process.Close()
	})
	return g, process
}

func everywhere() policy.Policy { return policy.Policy{Allowed: policy.Any()} }

func only(origins ...string) policy.Policy {
	return policy.Policy{Allowed: must(policy.ParseOrigins(origins))}
}

// caller sends calls: through a WorkerConn as a worker does, or straight on the pipe as a control.
type caller struct {
	t    *testing.T
	conn *cdp.Conn
}

func direct(t *testing.T, g *Gate) caller { return caller{t, g.conn} }

func (c caller) start(session, method string, params any) <-chan cdp.Reply {
	answer := make(chan cdp.Reply, 1)
	if params == nil {
		params = object{}
	}
	c.conn.Send(session, method, must(json.Marshal(params)), func(r cdp.Reply) { answer <- r })
	return answer
}

func (c caller) try(session, method string, params any) (object, error) {
	c.t.Helper()
	r := receive(c.t, c.start(session, method, params))
	var result object
	if r.Err == nil {
		r.Err = json.Unmarshal(r.Result, &result)
	}
	return result, r.Err
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("nothing came")
	}
	return value
}

func (c caller) call(session, method string, params any) object {
	c.t.Helper()
	result, err := c.try(session, method, params)
	if err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
	return result
}

func (c caller) wantRefused(session, method string, params any) {
	c.t.Helper()
	if result, err := c.try(session, method, params); err == nil || !strings.HasPrefix(err.Error(), "the gate refused") {
		c.t.Errorf("%s %v: got %v, %v; want the gate's refusal", method, params, result, err)
	}
}

func (c caller) evaluate(session, expression string, byValue bool) object {
	c.t.Helper()
	params := object{"expression": expression, "returnByValue": byValue, "awaitPromise": true, "userGesture": true}
	result := c.call(session, "Runtime.evaluate", params)
	if result["exceptionDetails"] != nil {
		c.t.Fatalf("%s: %v", expression, result["exceptionDetails"])
	}
	return result["result"].(object)
}

func (c caller) eval(session, expression string) any {
	c.t.Helper()
	return c.evaluate(session, expression, true)["value"]
}

// client does what a worker must: it dials the gate, and resumes each target that it is given.
type client struct {
	caller
	port *WorkerConn

	mu      sync.Mutex
	events  []cdp.Event
	arrived chan struct{}
}

// tab is a target, whose id is also that of its frame.
type tab struct{ session, id string }

func connect(t *testing.T, g *Gate, reach policy.Policy) *client {
	t.Helper()
	return connectTo(t, must(g.Open(deadline(t), must(NewRoute(reach.Restricted(), nil)))), reach)
}

func connectTo(t *testing.T, port *WorkerConn, reach policy.Policy) *client {
	t.Helper()
	t.Cleanup(func() {
		if err := port.Close(); err != nil {
			t.Error(err)
		}
	})
	if err := port.Assign(reach); err != nil {
		t.Fatal(err)
	}
	c := &client{caller: caller{t: t}, port: port, arrived: make(chan struct{}, 1)}
	socket := dial(t, port)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conn = cdp.NewConn(socket, c.onEvent)
	t.Cleanup(func() { _ = c.conn.Close() })
	return c
}

// workersEnd has the WorkerConn serve a socket pair, as it does for a worker.
func workersEnd(port *WorkerConn) net.Conn {
	ours, theirs, err := ipc.GatePair()
	port.Serve(must(ours, err))
	defer theirs.Close()
	return must(net.FileConn(theirs))
}

func dial(t *testing.T, port *WorkerConn) cdp.Transport {
	socket := must(cdp.ClientSocket(deadline(t), workersEnd(port), "ws://gate/"))
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func (c *client) onEvent(e cdp.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.Method == "Target.attachedToTarget" {
		session := must(cdp.Decode[attachEvent](e)).SessionID
		c.start(session, "Target.setAutoAttach", object{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true})
		c.start(session, "Runtime.runIfWaitingForDebugger", nil)
	}
	c.events = append(c.events, e)
	select {
	case c.arrived <- struct{}{}:
	default:
	}
}

// take removes and returns the first event with the method and all the fragments.
func (c *client) take(method string, fragments ...string) (cdp.Event, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
next:
	for i, e := range c.events {
		for _, fragment := range fragments {
			if !strings.Contains(string(e.Raw), fragment) {
				continue next
			}
		}
		if strings.HasPrefix(e.Method, method) {
			c.events = append(c.events[:i], c.events[i+1:]...)
			return e, true
		}
	}
	return cdp.Event{}, false
}

func (c *client) await(method string, fragments ...string) cdp.Event {
	c.t.Helper()
	for timeout := time.After(patience); ; {
		if e, ok := c.take(method, fragments...); ok {
			return e
		}
		select {
		case <-c.arrived:
		case <-timeout:
			c.t.Fatalf("no %s with %q came", method, fragments)
		}
	}
}

func (c *client) attached(fragments ...string) tab {
	c.t.Helper()
	ev := must(cdp.Decode[attachEvent](c.await("Target.attachedToTarget", fragments...)))
	return tab{ev.SessionID, ev.Info.TargetID}
}

func (c *client) open(url string) tab {
	c.t.Helper()
	page := c.attached(c.call("", "Target.createTarget", object{"url": "about:blank"})["targetId"].(string))
	c.call(page.session, "Page.setLifecycleEventsEnabled", object{"enabled": true})
	if url != "" {
		c.navigate(page, url)
	}
	return page
}

func (c *client) navigate(page tab, url string) {
	c.t.Helper()
	result := c.call(page.session, "Page.navigate", object{"url": url})
	c.await("Page.lifecycleEvent", `"name":"load"`, result["loaderId"].(string))
}

// site serves the HTML in a request's query, and counts its connections.
type site struct {
	URL         string
	mux         *http.ServeMux
	connections atomic.Int64
}

func serve(t *testing.T) *site {
	s := &site{mux: http.NewServeMux()}
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, `<!doctype html><link rel=icon href="data:,">`, r.FormValue("html"))
	})
	s.mux.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.FormValue("to"), http.StatusFound) })
	server := httptest.NewUnstartedServer(s.mux)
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
	s.URL = server.URL
	return s
}

// crossSite returns a site whose frames get their own process.
func crossSite(t *testing.T) *site {
	s := serve(t)
	s.URL = strings.Replace(s.URL, "127.0.0.1", "localhost", 1)
	return s
}

func (s *site) page(html string) string { return s.URL + "/?html=" + url.QueryEscape(html) }
