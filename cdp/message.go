package cdp

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/chromedp/cdproto/cdp/jsonv2"
)

const (
	// maxIDDigits keeps an id within an int64.
	maxIDDigits = 18
	// maxName bounds the search for the end of a method name or the start of a session id.
	maxName = 128
)

// Event is a message that the peer sent unasked. Raw is all of it, and may share memory with Params.
type Event struct {
	SessionID, Method string
	Params, Raw       []byte
}

// Reply is the outcome of a call.
type Reply struct {
	Result []byte
	// Err is an *Error if the peer refused the call.
	Err error
	// Tail is the message after its `{"id":N`, to forward it under another id without copying.
	// It is nil if the reply did not come from the peer.
	Tail []byte
}

// Error is the peer's refusal of a call.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// incoming is an event if it has a method, and else a reply.
type incoming struct {
	id        int64
	method    string
	sessionID string
	params    []byte
	reply     Reply
}

// slice takes apart the two shapes that Chromium writes, looking only at the ends of the message.
func slice(raw []byte) (m incoming, ok bool) {
	if id, tail, isReply := cutID(raw); isReply {
		m.id, m.reply.Tail = id, tail
		m.reply.Result, m.sessionID, ok = cutBody(tail, `,"result":`)
		return m, ok
	}
	rest, ok := bytes.CutPrefix(raw, []byte(`{"method":"`))
	end := bytes.IndexByte(rest[:min(len(rest), maxName)], '"')
	if !ok || end < 1 || !isPlain(rest[:end]) {
		return m, false
	}
	m.method = string(rest[:end])
	m.params, m.sessionID, ok = cutBody(rest[end:], `","params":`)
	return m, ok
}

// cutID splits a message that begins `{"id":N,` before the comma.
func cutID(raw []byte) (id int64, tail []byte, ok bool) {
	rest, ok := bytes.CutPrefix(raw, []byte(`{"id":`))
	end := bytes.IndexByte(rest[:min(len(rest), maxIDDigits+1)], ',')
	if !ok || end < 0 {
		return 0, nil, false
	}
	id, err := strconv.ParseInt(string(rest[:end]), 10, 64)
	return id, rest[end:], err == nil
}

// cutBody splits `PREFIX{…}}` or `PREFIX{…},"sessionId":"…"}`.
//
// A page cannot forge the session id. The last brace closes the message, so a string that ends
// just before it is a top-level value; whatever a page controls lies inside the body, which ends
// in a brace of its own, and a quote inside a string has a backslash before it.
func cutBody(rest []byte, prefix string) (body []byte, sessionID string, ok bool) {
	body, hasPrefix := bytes.CutPrefix(rest, []byte(prefix))
	body, closed := bytes.CutSuffix(body, []byte(`}`))
	if !hasPrefix || !closed {
		return nil, "", false
	}
	if front, quoted := bytes.CutSuffix(body, []byte(`"`)); quoted {
		window := front[max(0, len(front)-maxName):]
		id := window[bytes.LastIndexByte(window, '"')+1:]
		body, ok = bytes.CutSuffix(front[:len(front)-len(id)], []byte(`,"sessionId":"`))
		if !ok || !isPlain(id) {
			return nil, "", false
		}
		sessionID = string(id)
	}
	isObject := len(body) >= 2 && body[0] == '{' && body[len(body)-1] == '}'
	return body[:len(body):len(body)], sessionID, isObject
}

// isPlain reports whether name reads the same inside and outside JSON quotes.
func isPlain[S string | []byte](name S) bool {
	for i := range len(name) {
		if c := name[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

// envelope is any message from the peer, less its id and method.
type envelope struct {
	Result    jsonv2.Value `json:"result,omitzero"`
	Error     jsonv2.Value `json:"error,omitzero"`
	SessionID string       `json:"sessionId,omitzero"`
}

// parse takes apart a message of any shape: an error, or the work of a proxy that orders or
// spaces its keys differently. A reply that cannot be read fails its call, if it names one.
func parse(raw []byte) (incoming, bool) {
	var all struct {
		ID     int64        `json:"id"`
		Method string       `json:"method"`
		Params jsonv2.Value `json:"params"`
		Rest   envelope     `json:",inline"`
	}
	if err := Unmarshal(raw, &all); err != nil {
		id, _, ok := cutID(raw)
		return incoming{id: id, reply: Reply{Err: errors.New("the browser's reply is not valid JSON")}}, ok
	}
	m := incoming{id: all.ID, method: all.Method, sessionID: all.Rest.SessionID, params: all.Params}
	if m.method == "" {
		m.reply = all.Rest.reply()
	}
	return m, true
}

func (e envelope) reply() Reply {
	var r Reply
	if e.Error.Kind() == '{' {
		e.Result, r.Err = nil, refusal(e.Error)
	} else {
		if e.Result == nil {
			e.Result = jsonv2.Value(`{}`)
		}
		e.Error, r.Result = nil, e.Result
	}
	tail, err := Marshal(e)
	if err != nil {
		return Reply{Err: fmt.Errorf("reading the browser's reply: %w", err)}
	}
	tail[0] = ','
	r.Tail = tail
	return r
}

func refusal(raw []byte) *Error {
	var wire struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
		Data    any    `json:"data"`
	}
	if Unmarshal(raw, &wire) != nil {
		return &Error{Message: "the browser refused the call with an error that cannot be read"}
	}
	// "Invalid parameters" says which one only in its data.
	if detail, _ := wire.Data.(string); detail != "" {
		wire.Message += ": " + detail
	}
	return &Error{Code: wire.Code, Message: wire.Message}
}

// request encodes a call whose method and session id are plain.
func request(id int64, sessionID, method string, params []byte) []byte {
	const framing = 64
	out := make([]byte, 0, framing+len(method)+len(params)+len(sessionID))
	out = strconv.AppendInt(append(out, `{"id":`...), id, 10)
	out = append(append(append(out, `,"method":"`...), method...), '"')
	if len(params) > 0 {
		out = append(append(out, `,"params":`...), params...)
	}
	if sessionID != "" {
		out = append(append(append(out, `,"sessionId":"`...), sessionID...), '"')
	}
	return append(out, '}')
}
