package journal

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// maxRequests and maxRequestBytes bound the recent requests, without their bodies.
	maxRequests     = 2000
	maxRequestBytes = 4 << 20
	// maxURL, maxWord, maxHeaders and maxHeader bound the parts of one.
	maxURL     = 2000
	maxWord    = 100
	maxHeaders = 100
	maxHeader  = 1000
)

// request is one hop of a request.
type request struct {
	stamp
	protocol.Exchange
	requestHeaders, responseHeaders []protocol.Header
	requestBody, responseBody       body
	trace
	events *eventReader // of a stream that the page parses by itself

	browserID, frame, loader, mime string
	session                        cdp.Session // the last that spoke of it
	began, headersAt               time.Time
	clock                          float64 // the browser's, at the start
	preflightOf                    string
	preflightError                 string
	top                            bool // a tab's own document
	refused                        bool // by the gate
	whole                          bool // its response arrived to the end
	isGraphQL, isOpenSocket        bool
	deferred                       bool          // its event waits for its body
	bodyRead                       chan struct{} // nil until the body is asked for, and closed with the answer
	deadline                       *time.Timer
}

func (r *request) answered() bool { return r.Status != 0 }

func (r *request) isCall() bool { return r.Type == "fetch" || r.Type == "xhr" }

func (r *request) wentWrong() bool {
	return r.Status >= http.StatusBadRequest || r.Outcome == protocol.OutcomeGraphQLError ||
		r.Outcome == protocol.OutcomeBlocked || r.Outcome == protocol.OutcomeNotSent || r.Outcome == protocol.OutcomeFailed
}

func (r *request) notable() bool {
	return r.wentWrong() || r.Outcome == protocol.OutcomePending || r.isOpenSocket
}

const eventStream = "text/event-stream"

type response struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	MIME    string            `json:"mimeType"`
}

type initiator struct {
	Type      string `json:"type"`
	RequestID string `json:"requestId"`
	Stack     *stack `json:"stack"`
}

type requestStart struct {
	RequestID   string    `json:"requestId"`
	LoaderID    string    `json:"loaderId"`
	FrameID     string    `json:"frameId"`
	DocumentURL string    `json:"documentURL"`
	Type        string    `json:"type"`
	Timestamp   float64   `json:"timestamp"`
	Redirect    *response `json:"redirectResponse"`
	Initiator   initiator `json:"initiator"`
	Request     struct {
		URL     string            `json:"url"`
		Method  string            `json:"method"`
		Headers map[string]string `json:"headers"`
		Body    string            `json:"postData"`
		HasBody bool              `json:"hasPostData"`
	} `json:"request"`
}

// progress has the fields of all the events that follow a request's start.
type progress struct {
	RequestID     string   `json:"requestId"`
	Timestamp     float64  `json:"timestamp"`
	Response      response `json:"response"`
	Transferred   float64  `json:"encodedDataLength"`
	ErrorText     string   `json:"errorText"`
	ErrorMessage  string   `json:"errorMessage"`
	Canceled      bool     `json:"canceled"`
	BlockedReason string   `json:"blockedReason"`
	CORS          struct {
		Error string `json:"corsError"`
	} `json:"corsErrorStatus"`
}

func (j *Journal) requested(at place, p requestStart) {
	earlier := j.open[p.RequestID]
	if earlier != nil && (p.Redirect == nil || earlier.clock == p.Timestamp) {
		return // Another session has told of it.
	}
	if strings.HasPrefix(p.Request.URL, "data:") || strings.HasPrefix(p.Request.URL, "blob:") || j.isOurs(at, p) {
		return
	}
	r := &request{browserID: p.RequestID, frame: p.FrameID, loader: p.LoaderID, clock: p.Timestamp}
	r.ID, r.Method, r.URL = j.requests.nextID(), cut.Bytes(p.Request.Method, maxWord), cut.Bytes(p.Request.URL, maxURL)
	r.Type = strings.ToLower(cmp.Or(p.Type, "other"))
	r.top = r.Type == "document" && j.sources.isTop(at, p.FrameID)
	r.Provenance = protocol.Provenance{TabID: at.tabID, From: originOf(p.DocumentURL)}
	if r.From == opaque {
		r.Provenance = j.sources.ofFrame(at, p.FrameID)
	}
	if p.Initiator.Type == "preflight" {
		r.Type, r.preflightOf = "preflight", p.Initiator.RequestID
	}
	if earlier != nil {
		j.takeResponse(earlier, *p.Redirect)
		earlier.RedirectedTo = r.ID
		j.end(earlier, p.Timestamp, protocol.OutcomeRedirected, "")
	}
	var size, traceSize int
	r.requestHeaders, size = headers(p.Request.Headers)
	r.trace, traceSize = j.traceOf(p.Initiator.Stack)
	r.isGraphQL = r.isCall() && isGraphQL(p.Request.URL, p.Request.Body)
	if p.Request.HasBody {
		j.keepRequestBody(r, p.Request.Body)
	}
	j.noteWrite(r, p.Request.Body)
	j.begin(at, r, size+traceSize)
}

func (j *Journal) begin(at place, r *request, size int) {
	r.session, r.began, r.Outcome = at.session, j.now(), protocol.OutcomePending
	j.open[r.browserID] = r
	j.claimMock(r)
	if r.Type == "script" || r.Type == "stylesheet" || r.Type == "document" && !r.top {
		j.awaited[r] = true
	}
	j.requests.add(r, size+len(r.URL))
}

func headers(all map[string]string) (list []protocol.Header, size int) {
	names := slices.Sorted(maps.Keys(all))
	for _, name := range names[:min(len(names), maxHeaders)] {
		h := protocol.Header{Name: strings.ToLower(cut.Bytes(name, maxWord)), Value: cut.Bytes(all[name], maxHeader)}
		list, size = append(list, h), size+len(h.Name)+len(h.Value)
	}
	if len(names) > maxHeaders {
		list = append(list, protocol.Header{Name: "…", Value: "more headers were dropped"})
	}
	return list, size
}

func (j *Journal) takeResponse(r *request, p response) {
	var size int
	r.Status, r.mime, r.headersAt = p.Status, cut.Bytes(p.MIME, maxWord), j.now()
	r.responseHeaders, size = headers(p.Headers)
	j.requests.touch(r, size)
}

func (j *Journal) responded(r *request, p progress) {
	if r.Status != 0 {
		return
	}
	if r.isCall() && p.Response.MIME != eventStream {
		j.awaited[r] = true
	}
	if p.Response.Status >= http.StatusBadRequest {
		r.Outcome = protocol.OutcomeHTTPError
	}
	j.takeResponse(r, p.Response)
	j.noteFile(r)
	j.noteChallenge(r, p.Response)
	switch {
	case r.Type == "websocket" && r.Status == http.StatusSwitchingProtocols:
		j.socketOpened(r)
	case r.Outcome == protocol.OutcomeHTTPError && r.isCall():
		j.deferReport(r)
	case r.Outcome == protocol.OutcomeHTTPError:
		j.reportFailure(r, "")
	case r.isCall() && r.mime == eventStream:
		j.followStream(r)
	}
}

func (j *Journal) finished(r *request, p progress) {
	r.Bytes, r.whole = int(p.Transferred), true
	if r.isGraphQL && r.Outcome == protocol.OutcomePending {
		j.deferReport(r)
	}
	if r.Type == "script" {
		j.lastScript.tabID, j.lastScript.ended = r.TabID, j.now()
	}
	j.end(r, p.Timestamp, protocol.OutcomeOK, "")
	switch {
	case r.wentWrong() || r.deferred || j.captureAll && r.Messages == 0:
		j.fetchBody(r)
	case r.isCall() && r.Messages == 0:
		j.fetchBodyInTime(r)
	}
}

func (j *Journal) failed(r *request, p progress) {
	outcome, reason := j.explain(r, p)
	if outcome == protocol.OutcomeCancelled && (r.Status == http.StatusNoContent || r.Status != 0 && r.Method == http.MethodHead) {
		outcome = protocol.OutcomeOK // The browser aborts what has no body to read.
	}
	if main := j.open[r.preflightOf]; main != nil {
		main.preflightError = reason
	}
	isReported := r.Outcome == protocol.OutcomeHTTPError
	j.end(r, p.Timestamp, outcome, reason)
	switch {
	case isReported:
		j.reportDeferred(r)
	case outcome == protocol.OutcomeBlocked:
		if origin := originOf(r.URL); !r.refused && !r.top && j.causes.firstMention(origin) {
			j.outbox = append(j.outbox, protocol.Event{Kind: protocol.EventBlocked, Origin: origin})
		}
	case r.wentWrong():
		j.reportFailure(r, reason)
	}
}

// end closes a request. A server's error stays one, whatever became of its body.
func (j *Journal) end(r *request, clock float64, outcome, reason string) {
	if r.Outcome == protocol.OutcomePending {
		r.Outcome, r.Reason = outcome, cut.Bytes(reason, maxHeader)
	}
	r.MS = int(j.now().Sub(r.began).Milliseconds())
	if r.clock > 0 && clock >= r.clock {
		r.MS = int((clock - r.clock) * 1000)
	}
	delete(j.open, r.browserID)
	if !r.deferred {
		j.stopAwaiting(r)
	}
	if !j.keepsBodies(r) && r.requestBody.Text != "" {
		j.discard(&r.requestBody, notKept)
	}
	j.requests.touch(r, len(r.Reason))
}

// release lets go of a request that the boundedBuffer has dropped.
func (j *Journal) release(r *request) {
	if j.open[r.browserID] == r {
		delete(j.open, r.browserID)
	}
	if j.sockets[r.browserID] == r {
		delete(j.sockets, r.browserID)
	}
	j.streams.forget(r)
	j.reportDeferred(r)
	j.stopAwaiting(r)
	j.discard(&r.requestBody, madeRoom)
	j.discard(&r.responseBody, madeRoom)
	r.requestHeaders, r.responseHeaders, r.frames, r.events = nil, nil, nil, nil // The queue of bodies may still point into r.
}

// reportFailure reports a failure, unless it is noise or is reported as a navigation's or another request's.
func (j *Journal) reportFailure(r *request, text string) {
	if r.top || r.Type == "preflight" || r.Type == "other" && strings.Contains(r.URL, "/favicon") {
		return
	}
	j.reportWithCause(protocol.Event{
		Kind: protocol.EventRequestFailed, Origin: r.From, Method: r.Method, URL: r.URL, Status: r.Status, Text: cut.Bytes(text, maxEventText),
	}, untold{trace: r.trace, session: r.session}, false)
}

func (j *Journal) documentBlocked(_ place, p protocol.BlockedDocument) {
	for _, r := range j.open {
		if r.Type == "document" && r.frame == p.FrameID && originOf(r.URL) == p.Origin {
			r.refused = true
		}
	}
}
