package tools

import (
	"fmt"
	"slices"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/protocol"
)

// maxStreamPageBytes bounds the messages on one page of a request's detail, and so one of them.
const maxStreamPageBytes = 4000

// streamPage is some of the messages of a socket or an event stream, oldest first.
type streamPage struct {
	Messages []protocol.StreamMessage `json:"messages,omitempty"`
	// Earlier counts those before them. EarlierCursor is empty if they were dropped.
	Earlier       int    `json:"earlier,omitempty"`
	EarlierCursor string `json:"earlier_cursor,omitempty"`
}

// message scrubs a message whole, and then cuts it to what costs about limit bytes in a reply.
func (c scrubber) message(m protocol.StreamMessage, limit int) protocol.StreamMessage {
	m.Event, m.Text = clip.Bytes(c.text(m.Event), maxWordBytes), string(c.json([]byte(m.Text)))
	for whole, keep := m.Text, limit; cost(m.Text) > limit; keep = keep * 9 / 10 {
		m.Text = clip.Bytes(whole, keep)
	}
	return m
}

// latestMessages returns as many as fit of those before a number, or with 0 of all.
func latestMessages(scrub scrubber, detail protocol.ExchangeDetail, before int) (page streamPage) {
	size := 0
	for _, m := range slices.Backward(detail.Stream) {
		if before > 0 && m.Number >= before {
			continue
		}
		m = scrub.message(m, maxStreamPageBytes)
		if size += cost(m); size > maxStreamPageBytes && page.Messages != nil {
			page.EarlierCursor = fmt.Sprintf("%s.m%d", requestID(detail.ID), m.Number+1)
			break
		}
		page.Messages, page.Earlier = append(page.Messages, m), m.Number-1
	}
	if page.Messages == nil && before > 0 {
		page.Earlier = min(before-1, detail.Messages)
	}
	slices.Reverse(page.Messages)
	return page
}

func (p streamPage) Render(w *Writer) {
	if len(p.Messages) > 0 {
		w.Line("messages:")
	}
	if p.EarlierCursor != "" {
		w.Line("… %d earlier (cursor %q)", p.Earlier, p.EarlierCursor)
	} else if p.Earlier > 0 {
		w.Line("… %d dropped: the buffer was full", p.Earlier)
	}
	for _, m := range p.Messages {
		renderMessage(w, m)
	}
}

func renderMessage(w *Writer, m protocol.StreamMessage) {
	what := "received"
	if m.Sent {
		what = "sent"
	}
	if m.Event != "" {
		what += " " + w.clip(m.Event, maxWordBytes)
	}
	w.Line("  %d. %dms %s: %s", m.Number, m.MS, what, w.clip(m.Text, 2*maxStreamPageBytes))
}
