// Package gate stands between one browser and the workers of its sessions. Each worker gets a Port:
// its own browser context, and one closed table of CDP methods. The gate must never let a worker see
// or reach another context, never take a worker's word for where a frame is, and never let one slow
// worker hold up the browser.
package gate

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
)

var (
	errCrashed  = errors.New("the page crashed")
	errDetached = errors.New("the target has closed")
)

// Kind says whose browser a gate stands before.
type Kind int

// The kinds.
const (
	Headless Kind = iota // ours, with a clipboard of its own
	Headed               // ours, on the user's desktop
	Guest                // the user's, whose other tabs must not be touched
	App                  // as Guest, but nobody needs a badge to tell that it is driven
)

// Gate owns the connection to one browser. It is safe for concurrent use.
type Gate struct {
	conn     *cdp.Conn
	kind     Kind
	guest    bool // of kind Guest or App
	watching sync.WaitGroup

	// mu guards these tables and those of every port. Nothing blocks while it is held.
	mu          sync.Mutex
	ports       map[string]*Port // by browser context
	residents   map[*Port]bool   // those in the default context
	claims      map[string]claim // by tab, in a guest's browser
	backstage   map[string]bool
	signingIn   map[string]*Route      // by the CDP session of the hidden tab
	attachments map[string]*attachment // by CDP session
	assigned    int                    // how many ports have ever been given to a session
}

// New takes over the transport of a browser, and returns without waiting for it to answer.
func New(t cdp.Transport, kind Kind) *Gate {
	g := &Gate{
		kind: kind, guest: kind == Guest || kind == App, ports: map[string]*Port{}, residents: map[*Port]bool{},
		claims: map[string]claim{}, backstage: map[string]bool{}, attachments: map[string]*attachment{},
		signingIn: map[string]*Route{},
	}
	g.mu.Lock()
	g.conn = cdp.NewConn(t, g.route)
	g.mu.Unlock()
	method, follow := target.CommandSetAutoAttach, any(target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)})
	if g.guest {
		method, follow = target.CommandSetDiscoverTargets, target.SetDiscoverTargetsParams{Discover: true, Filter: target.Filter{{Type: "page"}}}
	}
	params, _ := cdp.Marshal(follow)
	g.conn.Send("", method, params, func(r cdp.Reply) {
		// A browser that announces no targets can serve nobody.
		if r.Err != nil {
			_ = t.Close()
		}
	})
	g.watching.Go(func() {
		<-g.conn.Done()
		g.mu.Lock()
		ports := g.allPorts()
		g.mu.Unlock()
		for _, p := range ports {
			p.end(g.conn.Err())
		}
	})
	return g
}

// Done is closed when the connection to the browser has ended.
func (g *Gate) Done() <-chan struct{} { return g.conn.Done() }

// Err is nil while the connection to the browser lasts.
func (g *Gate) Err() error { return g.conn.Err() }

// Close ends the connection, and with it every port. Each port must still be closed.
func (g *Gate) Close() {
	_ = g.conn.Close()
	g.watching.Wait()
}

func (g *Gate) allPorts() []*Port {
	return slices.AppendSeq(slices.Collect(maps.Values(g.ports)), maps.Keys(g.residents))
}

func (g *Gate) session(id string) cdp.Session { return cdp.Session{Conn: g.conn, ID: id} }

// route runs on the connection's reader, so the tables are current before any later reply is seen.
func (g *Gate) route(e cdp.Event) {
	if unwanted(e.Method) {
		return
	}
	g.mu.Lock()
	dead, why := g.dispatch(e)
	g.mu.Unlock()
	// Their callbacks take the lock.
	for _, id := range dead {
		g.conn.FailSession(id, why)
	}
}

// unwanted reports whether an event is one that no worker reads, and that is frequent or carries cookies.
func unwanted(method string) bool {
	switch method {
	case "Network.dataReceived", "Network.resourceChangedPriority", "Network.policyUpdated", "Network.eventSourceMessageReceived",
		"Network.webSocketFrameSent", "Network.webSocketFrameReceived", "Network.webSocketWillSendHandshakeRequest":
		return true
	}
	return strings.HasPrefix(method, "Network.") && strings.HasSuffix(method, "ExtraInfo")
}

// dispatch returns the CDP sessions whose pending calls will never be answered.
func (g *Gate) dispatch(e cdp.Event) (dead []string, why error) {
	from := g.attachments[e.SessionID]
	switch {
	case e.Method == "Target.attachedToTarget":
		g.attached(from, e)
	case e.Method == "Target.detachedFromTarget":
		return g.detached(e), errDetached
	case e.SessionID == "" && e.Method == "Target.targetCreated":
		g.discovered(e)
	case e.SessionID == "":
		g.downloadEvent(e)
	case g.signingIn[e.SessionID] != nil:
		g.answerSignIn(e)
	case g.backstage[e.SessionID]:
		g.answerBackstage(e)
	case from == nil:
	case e.Method == "Fetch.requestPaused":
		from.judgeDocument(e)
	case e.Method == "Fetch.authRequired":
		from.port.route.answerChallenge(from.session(), e)
	case strings.HasPrefix(e.Method, "Fetch."), strings.HasPrefix(e.Method, "Page.screencast"):
	case e.Method == "Inspector.targetCrashed":
		from.port.out.event(e)
		return []string{from.id}, errCrashed
	default:
		from.trackFrames(e)
		from.port.out.event(e)
	}
	return nil, nil
}
