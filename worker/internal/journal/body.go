package journal

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// maxBody bounds one body, and maxBodyBytes and maxBodies all of them.
	maxBody      = 128 << 10
	maxBodyBytes = 16 << 20
	maxBodies    = 4 * maxRequests
	// maxFetching bounds the bodies that are asked for at once.
	maxFetching = 256
	// bodyWait is how long a failed request's event waits for its body. One that the page does not
	// read may never finish.
	bodyWait = 500 * time.Millisecond
	// readWait is how long an event or a request's detail waits for one that has finished, and has been asked for.
	readWait = 2 * time.Second
)

// Why a body is missing or partial.
const (
	notKept  = "not kept: it succeeded, is no fetch or XHR, and --capture-network is off"
	madeRoom = "dropped to make room"
	notText  = "not text"
	wasCut   = "cut at 128 KiB"
	gone     = "the browser did not keep it"
)

type body = protocol.Body

func (j *Journal) keepsBodies(r *request) bool { return r.isCall() || r.wentWrong() || j.captureAll }

func isText(text string) bool {
	return !strings.ContainsRune(text[:min(len(text), maxBody)], 0) && utf8.ValidString(text)
}

func (j *Journal) keep(b *body, text string) {
	if !isText(text) {
		b.Note = notText
		return
	}
	*b = body{Text: cut.Bytes(text, maxBody)}
	if text == "" {
		return
	}
	if len(text) > maxBody {
		b.Note = wasCut
	}
	j.bodies.push(b, len(b.Text))
	for j.bodies.bytes > maxBodyBytes || len(j.bodies.items) > maxBodies {
		j.discard(j.bodies.pop(), madeRoom)
	}
}

func (j *Journal) discard(b *body, why string) {
	if b.Text != "" {
		j.bodies.bytes -= len(b.Text)
		*b = body{Note: why}
	}
}

func (j *Journal) keepRequestBody(r *request, text string) {
	if text == "" {
		r.requestBody.Note = "not kept: a file, a stream or over 128 KiB"
		return
	}
	j.keep(&r.requestBody, text)
}

func mayBeText(mime string) bool {
	kind, _, _ := strings.Cut(mime, "/")
	return strings.HasSuffix(mime, "+xml") || kind != "image" && kind != "audio" && kind != "video" && kind != "font"
}

// fetchBody asks at once, because the browser forgets bodies when the page navigates.
func (j *Journal) fetchBody(r *request) {
	params, err := cdp.Marshal(network.GetResponseBodyParams{RequestID: network.RequestID(r.browserID)})
	switch {
	case !mayBeText(r.mime):
		r.responseBody.Note = notText
	case err != nil || j.fetching >= maxFetching || r.held == nil:
		r.responseBody.Note = madeRoom
	default:
		j.fetching++
		if r.deadline != nil {
			r.deadline.Reset(readWait)
		}
		r.responseBody.Note, r.bodyRead = "still being read", make(chan struct{})
		r.session.Conn.Send(r.session.ID, network.GetResponseBody.Method, params, func(reply cdp.Reply) {
			text, ok := decodeBody(reply)
			j.update(func() { j.bodyArrived(r, text, ok) })
		})
		return
	}
	j.reportDeferred(r)
}

func (j *Journal) bodyArrived(r *request, text string, ok bool) {
	j.fetching--
	defer close(r.bodyRead)
	r.responseBody.Note = gone
	switch {
	case !ok || r.held == nil:
	case r.mime == eventStream && r.Messages > 0:
		r.responseBody.Note = ""
	case r.mime == eventStream && r.Outcome == protocol.OutcomeOK && r.events == nil:
		j.readEvents(r, text) // It was over before it could be followed.
		fallthrough
	default:
		j.keep(&r.responseBody, text)
	}
	if r.isGraphQL && r.Outcome == protocol.OutcomeOK {
		if errors := graphQLErrors(text); errors != "" {
			r.Outcome, r.Reason = protocol.OutcomeGraphQLError, cut.Bytes(errors, maxHeader)
			j.requests.touch(r, len(r.Reason))
			j.reportFailure(r, "GraphQL error: "+errors)
		}
	}
	j.reportDeferred(r)
}

type responseBody struct {
	Body   string `json:"body"`
	Base64 bool   `json:"base64Encoded"`
}

var getResponseBody = cdproto.Command[network.GetResponseBodyParams, responseBody]{Method: network.CommandGetResponseBody}

func (b responseBody) text() (string, error) {
	if !b.Base64 {
		return b.Body, nil
	}
	raw, err := base64.StdEncoding.DecodeString(b.Body)
	return string(raw), err
}

func decodeBody(reply cdp.Reply) (string, bool) {
	var result responseBody
	if reply.Err != nil || cdp.Unmarshal(reply.Result, &result) != nil {
		return "", false
	}
	text, err := result.text()
	return text, err == nil
}

// deferReport holds back the event of a request that has failed, or may have,
// until its body is there, or bodyWait has passed.
func (j *Journal) deferReport(r *request) {
	r.deferred, j.awaited[r] = true, true
	r.deadline = time.AfterFunc(bodyWait, func() { j.update(func() { j.reportDeferred(r) }) })
}

// reportDeferred reports a failure that was held back. It stays pending until the report has been made.
func (j *Journal) reportDeferred(r *request) {
	if !r.deferred || r.deadline == nil {
		return
	}
	r.deadline.Stop()
	r.deadline = nil
	if r.Outcome == protocol.OutcomeHTTPError {
		j.reportFailure(r, strings.TrimSpace(r.responseBody.Text))
	}
	j.reported = append(j.reported, r)
}

// awaitBody gives a request's body time to arrive. A large one may be asked for only now.
func (j *Journal) awaitBody(ctx context.Context, r *request) {
	var read chan struct{}
	j.update(func() {
		if r.whole && j.keepsBodies(r) && r.bodyRead == nil && r.Messages == 0 {
			j.fetchBody(r)
		}
		read = r.bodyRead
	})
	if read == nil {
		return
	}
	select {
	case <-read:
	case <-time.After(readWait):
	case <-ctx.Done():
	}
}

func (j *Journal) detail(r *request) protocol.ExchangeDetail {
	d := protocol.ExchangeDetail{
		Exchange: r.Exchange, RequestHeaders: r.requestHeaders, ResponseHeaders: r.responseHeaders,
		RequestBody: r.requestBody, ResponseBody: r.responseBody, Stream: slices.Clone(j.streams.of(r)),
	}
	switch {
	case d.ResponseBody != body{} || r.Type == "websocket" || r.Messages > 0:
	case r.Outcome == protocol.OutcomeOK && !j.keepsBodies(r):
		d.ResponseBody.Note = notKept
	case r.Status != 0 && r.Outcome != protocol.OutcomeRedirected && !r.whole:
		d.ResponseBody.Note = "the page has not read it to its end"
	}
	return d
}
