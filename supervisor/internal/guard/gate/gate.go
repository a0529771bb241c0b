// Package gate stands between one browser and the workers of its sessions. Each worker gets a WorkerConn:
// its own browser context, and one closed table of CDP methods. The gate must never let a worker see
// or reach another context, never take a worker's word for where a frame is, and never let one slow
// worker hold up the browser.
package gate

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	cdproto "github.com/chromedp/cdproto/cdp"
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
	Headless Kind = iota // ours, on no screen
	Headed               // ours, on the user's desktop
	Attached             // the user's, whose other tabs must not be touched
	App                  // as Attached, but nobody needs a badge to tell that it is driven
)

// Gate owns the connection to one browser. It is safe for concurrent use.
type Gate struct {
	conn         *cdp.Conn
	kind         Kind
	usersBrowser bool // of kind Attached or App
	watching     sync.WaitGroup

	// mu guards these tables and those of every WorkerConn. Nothing blocks while it is held.
	mu               sync.Mutex
	workers          map[cdproto.BrowserContextID]*WorkerConn // by browser context
	inDefaultContext map[*WorkerConn]bool
	tabOwners        map[string]tabOwner    // by tab, in the user's browser
	hidden           map[string]*WorkerConn // by the address, target and CDP session of each hidden tab
	attachments      map[string]*attachment // by CDP session
	pausesAll        bool                   // for the sake of shared workers
	hasBackstop      bool
	tickets          []ticket
}

// New takes over the transport of a browser, and returns without waiting for it to answer.
func New(t cdp.Transport, kind Kind) *Gate {
	g := &Gate{
		kind: kind, usersBrowser: kind == Attached || kind == App,
		workers: map[cdproto.BrowserContextID]*WorkerConn{}, inDefaultContext: map[*WorkerConn]bool{},
		tabOwners: map[string]tabOwner{}, hidden: map[string]*WorkerConn{}, attachments: map[string]*attachment{},
	}
	g.mu.Lock()
	g.conn = cdp.NewConn(t, g.onEvent)
	g.mu.Unlock()
	method := target.CommandSetAutoAttach
	var follow any = target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}
	if g.usersBrowser {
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
		workers := g.allWorkers()
		g.mu.Unlock()
		for _, w := range workers {
			w.end(g.conn.Err())
		}
	})
	return g
}

// Done is closed when the connection to the browser has ended.
func (g *Gate) Done() <-chan struct{} { return g.conn.Done() }

// Err is nil while the connection to the browser lasts.
func (g *Gate) Err() error { return g.conn.Err() }

// Root is the browser's own session, for the supervisor's questions about it.
func (g *Gate) Root() cdp.Session { return g.session("") }

// Close ends the connection, and with it every WorkerConn. Each WorkerConn must still be closed.
func (g *Gate) Close() {
	_ = g.conn.Close()
	g.watching.Wait()
}

func (g *Gate) allWorkers() []*WorkerConn {
	return slices.AppendSeq(slices.Collect(maps.Values(g.workers)), maps.Keys(g.inDefaultContext))
}

func (g *Gate) session(id string) cdp.Session { return cdp.Session{Conn: g.conn, ID: id} }

// onEvent runs on the connection's reader, so the tables are current before any later reply is seen.
func (g *Gate) onEvent(e cdp.Event) {
	if unwanted(e) {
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
func unwanted(e cdp.Event) bool {
	switch e.Method {
	case "Network.resourceChangedPriority", "Network.policyUpdated", "Network.webSocketWillSendHandshakeRequest":
		return true
	case "Network.dataReceived":
		return !bytes.Contains(e.Params, []byte(`"data"`)) // Most only count bytes.
	}
	return strings.HasPrefix(e.Method, "Network.") && strings.HasSuffix(e.Method, "ExtraInfo")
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
	case strings.HasPrefix(e.Method, "Fetch."):
		g.answerPaused(from, e)
	case e.SessionID == "":
		g.downloadEvent(e)
	case from == nil:
	case strings.HasPrefix(e.Method, "Page.screencast"):
		from.passFrame(e)
	case e.Method == "Network.webSocketHandshakeResponseReceived":
		from.passHandshake(e)
	case e.Method == "Inspector.targetCrashed":
		from.worker.out.event(e)
		return []string{from.id}, errCrashed
	default:
		from.trackFrames(e)
		from.dropAbandoned(e)
		from.worker.out.event(e)
	}
	return nil, nil
}

func (g *Gate) closeTab(id string) {
	cdp.Post(g.session(""), target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(id)})
}
