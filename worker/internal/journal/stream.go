package journal

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/network"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// maxStreamMessages bounds the messages that are kept of one socket or event stream, and maxStreamMessage one of them.
	maxStreamMessages = 200
	maxStreamMessage  = 16 << 10
	// maxStreamBytes bounds those of all.
	maxStreamBytes = 8 << 20
)

// streams has the latest messages of WebSockets and event streams.
type streams struct {
	byRequest map[*request]*queue[protocol.StreamMessage]
	bytes     int
}

func (j *Journal) addMessage(r *request, m protocol.StreamMessage) {
	r.Messages++
	m.Number, m.MS, m.Event = r.Messages, int(j.now().Sub(r.began).Milliseconds()), cut.Bytes(m.Event, maxWord)
	m.Text = cut.Bytes(m.Text, maxStreamMessage)
	j.streams.add(r, m)
	j.requests.touch(r, 0)
}

// add makes room at the cost of the stream that has most, so that a quiet one keeps its messages.
func (s *streams) add(r *request, m protocol.StreamMessage) {
	if s.byRequest[r] == nil {
		s.byRequest[r] = &queue[protocol.StreamMessage]{}
	}
	q := s.byRequest[r]
	q.push(m, len(m.Text))
	if s.bytes += len(m.Text); len(q.items) > maxStreamMessages {
		s.dropOldest(q)
	}
	for s.bytes > maxStreamBytes {
		for _, other := range s.byRequest {
			if other.bytes > q.bytes {
				q = other
			}
		}
		s.dropOldest(q)
	}
}

func (s *streams) dropOldest(q *queue[protocol.StreamMessage]) {
	size := len(q.pop().Text)
	q.bytes, s.bytes = q.bytes-size, s.bytes-size
}

func (s *streams) of(r *request) []protocol.StreamMessage {
	if q := s.byRequest[r]; q != nil {
		return q.items
	}
	return nil
}

func (s *streams) forget(r *request) {
	if q := s.byRequest[r]; q != nil {
		s.bytes -= q.bytes
		delete(s.byRequest, r)
	}
}

type socketFrame struct {
	RequestID string `json:"requestId"`
	Frame     struct {
		Opcode  int    `json:"opcode"`
		Payload string `json:"payloadData"`
	} `json:"response"`
}

// textFrame is the opcode of a frame whose payload is not in base64.
const textFrame = 1

func (j *Journal) socketFrame(sent bool) func(place, socketFrame) {
	return func(at place, p socketFrame) {
		r := cmp.Or(j.sockets[p.RequestID], j.open[p.RequestID])
		if r == nil || j.sources.isEcho(at) {
			return
		}
		text := p.Frame.Payload
		if p.Frame.Opcode != textFrame {
			// No search could find a secret in bytes that are shown in some other form.
			raw, _ := base64.StdEncoding.DecodeString(text)
			if text = string(raw); !isText(text) {
				text = fmt.Sprintf("(%d bytes that are not text)", len(raw))
			}
		}
		j.addMessage(r, protocol.StreamMessage{Sent: sent, Text: text})
	}
}

// streamed is an EventSource's message, or in base64 a piece of a response that fetch or XHR reads.
type streamed struct {
	RequestID string `json:"requestId"`
	Event     string `json:"eventName"`
	Data      string `json:"data"`
}

func (j *Journal) serverEvent(at place, p streamed) {
	if r := j.open[p.RequestID]; r != nil && !j.sources.isEcho(at) {
		j.addEvent(r, p.Event, p.Data)
	}
}

func (j *Journal) addEvent(r *request, name, data string) {
	if name == "message" {
		name = ""
	}
	j.addMessage(r, protocol.StreamMessage{Event: name, Text: data})
}

// followStream asks for the pieces of an event stream that the page reads by itself, since the browser parses only an EventSource's.
func (j *Journal) followStream(r *request) {
	params, _ := cdp.Marshal(network.StreamResourceContentParams{RequestID: network.RequestID(r.browserID)}) // It is plain data.
	r.session.Conn.Send(r.session.ID, network.CommandStreamResourceContent, params, func(reply cdp.Reply) {
		var result struct {
			Data string `json:"bufferedData"`
		}
		if reply.Err == nil && cdp.Unmarshal(reply.Result, &result) == nil {
			j.update(func() { j.readEvents(r, decodePiece(result.Data)) })
		}
	})
}

func (j *Journal) pieceReceived(_ place, p streamed) {
	if r := j.open[p.RequestID]; r != nil {
		j.readEvents(r, decodePiece(p.Data))
	}
}

func decodePiece(data string) string {
	raw, _ := base64.StdEncoding.DecodeString(data)
	return string(raw)
}

// eventReader is the state between the pieces of an event stream.
type eventReader struct {
	line, name, data string
	hasData          bool
}

func (j *Journal) readEvents(r *request, piece string) {
	if r.held == nil {
		return
	}
	if r.events == nil {
		r.events = &eventReader{}
	}
	// What is kept beyond a message's limit is for the mark of its cut.
	bounded := func(text string) string { return text[:min(len(text), maxStreamMessage+2*cut.Context)] }
	e := r.events
	for part := range strings.Lines(piece) {
		if e.line = bounded(e.line + part); !strings.HasSuffix(part, "\n") {
			return
		}
		line := strings.TrimRight(e.line, "\r\n")
		field, value, _ := strings.Cut(line, ":")
		switch value, e.line = strings.TrimPrefix(value, " "), ""; {
		case field == "event":
			e.name = value
		case field == "data" && e.hasData:
			e.data = bounded(e.data + "\n" + value)
		case field == "data":
			e.data, e.hasData = value, true
		case line == "":
			if e.hasData {
				j.addEvent(r, e.name, strings.ToValidUTF8(e.data, ""))
			}
			*e = eventReader{}
		}
	}
}
