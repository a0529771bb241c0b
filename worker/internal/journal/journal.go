// Package journal records a session's console messages and requests from the browser's events, in
// bounded buffers. It must never block the goroutine that delivers them. It hides nothing: each
// entry names the origin that made it, and the supervisor decides what is shown.
package journal

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/sourcemap"
)

const (
	// browserBufferBytes and browserBodyBytes bound what each renderer keeps for us to ask for.
	browserBufferBytes = 16 << 20
	browserBodyBytes   = 2 << 20
	// maxEventText bounds the text of a reported event, in bytes.
	maxEventText = 2000
)

// Journal is safe for concurrent use.
type Journal struct {
	// Files has the scripts and style sheets that were loaded.
	Files sourcemap.Files

	holdsSecrets, paused atomic.Bool

	report  func(protocol.Event)
	changed func()
	now     func() time.Time

	mu         sync.Mutex
	captureAll bool
	sources    sources
	causes     causes
	messages   boundedBuffer[*message]
	requests   boundedBuffer[*request]
	bodies     queue[*body]
	open       map[string]*request // by the browser's id
	awaited    map[*request]bool   // those that Pending looks at
	writes     []write
	sockets    map[string]*request // those that are open, by the browser's id
	streams    streams
	pageBegan  map[string]int // by tab, the last message before its top document came
	lastScript struct {
		tabID string
		ended time.Time
	}
	fetching    int        // bodies asked for
	postponed   []*request // whose bodies wait for a pause
	calls       int
	isBusy      bool
	ourRequests []string // the browser's ids of the latest requests for source maps
	unopened    []unopened
	opening     int
	opened      chan struct{}            // closed when none is unopened or opening
	untold      map[string][]untold      // by the kind of event
	earlyMocks  []protocol.MockedRequest // of requests that the browser has yet to tell of
	outbox      []protocol.Event
	reported    []*request // whose events are in the outbox
	wake        bool
}

// New returns an empty journal. It calls report with what belongs in the next reply, and changed
// when Pending may have turned false. It holds no lock while it calls either.
func New(report func(protocol.Event), changed func()) *Journal {
	j := &Journal{
		report: report, changed: changed, now: time.Now,
		sources: newSources(), causes: newCauses(),
		messages: newBoundedBuffer[*message](maxMessages, maxMessageBytes),
		requests: newBoundedBuffer[*request](maxRequests, maxRequestBytes),
		open:     map[string]*request{}, awaited: map[*request]bool{}, sockets: map[string]*request{},
		streams: streams{byRequest: map[*request]*queue[protocol.StreamMessage]{}}, untold: map[string][]untold{},
		pageBegan: map[string]int{},
	}
	j.requests.lost = j.release
	return j
}

// Configure says whether to keep the bodies of all requests, or only of fetch, XHR and those that failed.
func (j *Journal) Configure(captureAll bool) {
	j.update(func() { j.captureAll = captureAll })
}

// Enable makes a paused target send the events that Record needs, beside those of Runtime and Page.
func Enable(s cdp.Session) {
	cdp.Post(s, network.Enable, network.EnableParams{
		MaxTotalBufferSize:    new(int64(browserBufferBytes)),
		MaxResourceBufferSize: new(int64(browserBodyBytes)),
		MaxPostDataSize:       new(int64(maxBody)),
	})
	cdp.Post(s, log.Enable, cdproto.Empty{})
}

// Pause leaves out the messages and requests that begin, and what streams carry, until it is called with false.
func (j *Journal) Pause(on bool) { j.paused.Store(on) }

func carriesText(method string) bool {
	switch method {
	case "Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded", "Network.requestWillBeSent",
		"Network.webSocketFrameSent", "Network.webSocketFrameReceived", "Network.eventSourceMessageReceived", protocol.GateMocked:
		return true
	}
	return false
}

// Record takes the browser's and the gate's events in order, and ignores those it has no use for.
func (j *Journal) Record(s cdp.Session, tabID string, e cdp.Event) {
	if j.paused.Load() && carriesText(e.Method) {
		return
	}
	at := place{s, tabID}
	switch e.Method {
	case "Target.attachedToTarget":
		on(j, at, e, j.sources.attached)
	case "Target.detachedFromTarget":
		on(j, at, e, j.sources.detached)
	case "Runtime.executionContextCreated":
		on(j, at, e, j.sources.contextCreated)
	case "Runtime.executionContextDestroyed", "Runtime.executionContextsCleared":
		on(j, at, e, j.sources.contextDestroyed)
	case "Page.frameNavigated":
		on(j, at, e, j.navigated)

	case "Runtime.consoleAPICalled":
		on(j, at, e, j.consoleCalled)
	case "Runtime.exceptionThrown":
		on(j, at, e, j.exceptionThrown)
	case "Log.entryAdded":
		on(j, at, e, j.browserLogged)

	case "Network.requestWillBeSent":
		on(j, at, e, j.requested)
	case "Network.responseReceived", "Network.webSocketHandshakeResponseReceived":
		onRequest(j, at, e, j.responded)
	case "Network.loadingFinished":
		onRequest(j, at, e, j.finished)
	case "Network.loadingFailed":
		onRequest(j, at, e, j.failed)
	case "Network.webSocketCreated":
		on(j, at, e, j.socketCreated)
	case "Network.webSocketFrameError":
		onRequest(j, at, e, j.socketFailed)
	case "Network.webSocketClosed":
		on(j, at, e, j.socketClosed)
	case "Network.webSocketFrameSent", "Network.webSocketFrameReceived":
		on(j, at, e, j.socketFrame(e.Method == "Network.webSocketFrameSent"))
	case "Network.eventSourceMessageReceived":
		on(j, at, e, j.serverEvent)
	case "Network.dataReceived":
		on(j, at, e, j.pieceReceived)

	case protocol.GateProxyFailure:
		on(j, at, e, func(_ place, p protocol.ProxyFailure) { j.causes.add(p, j.now()) })
	case protocol.GateMocked:
		on(j, at, e, j.mocked)
	case protocol.GateBlocked:
		on(j, at, e, j.documentBlocked)
	case protocol.GateDropped:
		on(j, at, e, j.gateDropped)
	}
}

// place is where an event came from.
type place struct {
	session cdp.Session
	tabID   string
}

// on applies an event's parameters under the lock. A malformed event is dropped.
func on[E any](j *Journal, at place, e cdp.Event, apply func(place, E)) {
	if params, err := cdp.Decode[E](e); err == nil {
		j.update(func() { apply(at, params) })
	}
}

// onRequest is on for an event about a request that is still open.
func onRequest(j *Journal, at place, e cdp.Event, apply func(*request, progress)) {
	on(j, at, e, func(at place, p progress) {
		if r := j.open[p.RequestID]; r != nil {
			r.session = at.session
			apply(r, p)
		}
	})
}

// update changes the state, then tells what the change left to tell.
func (j *Journal) update(change func()) {
	j.mu.Lock()
	change()
	events, reported, wake := j.outbox, j.reported, j.wake
	j.outbox, j.reported, j.wake = nil, nil, false
	j.mu.Unlock()
	for _, e := range events {
		j.report(e)
	}
	for _, r := range reported {
		j.update(func() {
			r.deferred = false
			j.stopAwaiting(r)
		})
	}
	if wake {
		j.changed()
	}
}

func (j *Journal) gateDropped(_ place, p protocol.Dropped) {
	j.messages.drop(p.Console)
	j.requests.drop(p.Network)
	if p.Network > 0 {
		// The events that would have ended them may be among the lost.
		for r := range j.awaited {
			if !r.deferred {
				j.stopAwaiting(r)
			}
		}
	}
}

// firstLine marks its cut, unless it leaves out only a stack trace.
func firstLine(text string) string {
	text = strings.TrimSpace(text)
	line, rest, wasCut := strings.Cut(text, "\n")
	if wasCut && !strings.HasPrefix(rest, "    at ") {
		return cut.At(text, len(line))
	}
	return line
}
