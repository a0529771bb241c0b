package gate

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tabrein/tabrein/cdp"
)

const (
	// maxCall bounds one message from a worker.
	maxCall = 8 << 20
	// maxCallsInFlight and maxBytesInFlight bound a worker's unanswered calls.
	maxCallsInFlight = 8192
	maxBytesInFlight = 64 << 20
)

// The codes of the errors that the gate answers with, as Chromium uses them.
const (
	codeFailed    = -32000
	codeNoSession = -32001
)

var errMalformed = errors.New("sent the browser a malformed message")

// call is one message from a worker.
type call struct {
	ID        int64          `json:"id"`
	Method    string         `json:"method"`
	Params    jsontext.Value `json:"params"`
	SessionID string         `json:"sessionId"`

	// answered, if a check sets it, runs under the gate's lock when the call ends.
	answered func(cdp.Reply)
	// skipBrowser, if a check sets it, has the gate answer with success in the browser's place.
	skipBrowser bool
}

// decodeStrict decodes JSON that Chromium could not read differently: no key twice, none in another
// letter case, none unknown.
func decodeStrict(raw []byte, into any) error {
	return json.Unmarshal(raw, into, json.RejectUnknownMembers(true), jsontext.AllowInvalidUTF8(true))
}

// handle passes a call to the browser or refuses it. An error means that the worker is broken.
func (w *WorkerConn) handle(message []byte) error {
	var c call
	if decodeStrict(message, &c) != nil || c.ID <= 0 || len(c.Params) > 0 && c.Params.Kind() != '{' {
		return errMalformed
	}
	w.sending.Lock()
	defer w.sending.Unlock()
	g := w.gate
	g.mu.Lock()
	err := w.admit(&c)
	size := len(c.Params)
	if err == nil && !c.skipBrowser {
		w.inFlight.calls++
		w.inFlight.bytes += size
	}
	g.mu.Unlock()
	if err != nil {
		w.answer(c.ID, c.SessionID, cdp.Reply{Err: err})
		return nil
	}
	if c.skipBrowser {
		w.answer(c.ID, c.SessionID, cdp.Reply{Tail: []byte(`,"result":{}}`)})
		return nil
	}
	id, sessionID, answered := c.ID, c.SessionID, c.answered
	g.conn.Forward(sessionID, c.Method, c.Params, func(r cdp.Reply) {
		g.mu.Lock()
		w.inFlight.calls--
		w.inFlight.bytes -= size
		if answered != nil {
			answered(r)
		}
		g.mu.Unlock()
		w.answer(id, sessionID, r)
	})
	return nil
}

func (w *WorkerConn) admit(c *call) error {
	where, check := rule(c.Method)
	switch {
	case where == nowhere:
		return refusal(c, "it is not in the table")
	case c.SessionID != "" && w.attachments[c.SessionID] == nil:
		// Another worker's session gets the same answer as one that has closed.
		return &cdp.Error{Code: codeNoSession, Message: "Session with given id not found."}
	case where == onBrowser && c.SessionID != "":
		return refusal(c, "it goes to the browser, not to a target")
	case where == onTarget && c.SessionID == "":
		return refusal(c, "it goes to a target, not to the browser")
	case w.inFlight.calls >= maxCallsInFlight || w.inFlight.bytes+len(c.Params) > maxBytesInFlight:
		return refusal(c, "too many calls are unanswered")
	}
	if strings.HasPrefix(c.Method, "Input.") {
		w.noteFrontTabs()
	}
	if check == nil {
		return nil
	}
	if err := check(w, c); err != nil {
		return refusal(c, err.Error())
	}
	return nil
}

func refusal(c *call, why string) error {
	return fmt.Errorf("the gate refused %.64s: %s", c.Method, why)
}

func (w *WorkerConn) answer(id int64, sessionID string, r cdp.Reply) {
	if r.Tail == nil {
		failure, ok := errors.AsType[*cdp.Error](r.Err)
		if !ok {
			failure = &cdp.Error{Code: codeFailed, Message: r.Err.Error()}
		}
		r.Tail, _ = cdp.Marshal(struct {
			Error     *cdp.Error `json:"error"`
			SessionID string     `json:"sessionId,omitzero"`
		}{failure, sessionID})
		r.Tail[0] = ','
	}
	w.out.push(outgoing{head: strconv.AppendInt([]byte(`{"id":`), id, 10), tail: r.Tail}, nil)
}
