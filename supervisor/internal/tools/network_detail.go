package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

const (
	// bodyPiece is the step in which a body is paged.
	bodyPiece = 256
	// maxDetailBytes bounds an address or a header's value in a request's detail.
	maxDetailBytes = 1000
)

// half is the part of a request, or of its response, that is on one page.
type half struct {
	Headers []protocol.Header `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	Note    string            `json:"body_note,omitempty"`
}

type requestResult struct {
	requestRow
	Stack    []string `json:"stack,omitempty"`
	Request  half     `json:"request"`
	Response half     `json:"response"`
	streamPage
	Truncated bool   `json:"truncated"`
	Cursor    string `json:"cursor,omitempty"`
}

// detailPage is the part of a request that a cursor names: "r12.40" goes on from its 40th piece, and "r12.m40" has
// its messages before the 40th.
type detailPage struct{ id, skip, before int }

func parseDetail(in networkArgs) (page detailPage, err error) {
	id, ok := natural(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(in.RequestID)), "r"), "")
	switch {
	case in.Filter != "":
		return page, fault.Errorf(fault.InvalidArgument, "filter is for the listing, not for one request.").
			WithHint("Leave out filter or request_id.")
	case !ok && in.RequestID != "":
		return page, fault.Errorf(fault.InvalidArgument, "request_id is not the id of a request.").
			WithHint("Give one from the listing, such as r3.")
	case in.Cursor == "":
		return detailPage{id: id}, nil
	}
	request, piece, _ := strings.Cut(in.Cursor, ".")
	named, hasID := natural(request, "r")
	skip, hasPiece := natural(piece, "")
	before, hasMessage := natural(piece, "m")
	if !hasMessage {
		before = 0
	}
	if !hasID || !hasPiece && before == 0 || ok && named != id {
		return page, errCursor()
	}
	return detailPage{named, skip, before}, nil
}

func showRequest(ctx context.Context, s *session.Session, in networkArgs) (Result, error) {
	page, err := parseDetail(in)
	if err != nil {
		return nil, err
	}
	detail, err := session.Ask(ctx, s, protocol.OpExchange, page.id)
	if err != nil {
		return nil, err
	}
	scrub, err := scrubberFor(ctx, s)
	if err != nil {
		return nil, err
	}
	out := requestResult{requestRow: requestRowOf(s, scrub, detail.Exchange)}
	if out.Withheld {
		return out, nil
	}
	out.URL = clip.Bytes(out.URL, maxDetailBytes)
	if page.skip == 0 {
		out.streamPage = latestMessages(scrub, detail, page.before)
	}
	if page.before > 0 {
		return out, nil
	}
	p := pager{scrub: scrub, skip: page.skip, size: cost(out.requestRow) + cost(out.streamPage)}
	for _, frame := range detail.Stack {
		if frame = clip.Bytes(scrub.text(frame), maxEventTextBytes); p.takes(frame) {
			out.Stack = append(out.Stack, frame)
		}
	}
	out.Request = p.half(detail.RequestHeaders, detail.RequestBody)
	out.Response = p.half(detail.ResponseHeaders, detail.ResponseBody)
	if page.skip > 0 && p.taken == 0 {
		return nil, errCursor()
	}
	if p.full {
		out.Truncated, out.Cursor = true, fmt.Sprintf("%s.%d", out.ID, page.skip+p.taken)
	}
	return out, nil
}

// pager is offered a request's pieces in order, and takes those of one page.
type pager struct {
	scrub             scrubber
	skip, taken, size int
	full              bool
}

func (p *pager) takes(piece any) bool {
	if p.skip > 0 {
		p.skip--
		return false
	}
	p.size += cost(piece)
	if p.full = p.size > maxDebugBytes && p.taken > 0; !p.full {
		p.taken++
	}
	return !p.full
}

func (p *pager) half(headers []protocol.Header, body protocol.Body) (out half) {
	for _, h := range headers {
		if redact.SensitiveHeader(h.Name) {
			h.Value = "«hidden»"
		}
		h.Name, h.Value = p.scrub.text(h.Name), clip.Bytes(p.scrub.text(h.Value), maxDetailBytes)
		if p.takes(h) {
			out.Headers = append(out.Headers, h)
		}
	}
	// The body is scrubbed whole, so that nothing escapes by lying across two pages.
	for rest := string(p.scrub.json([]byte(body.Text))); rest != "" && !p.full; {
		piece := rest
		if len(rest) > bodyPiece {
			piece = clip.Head(rest, bodyPiece)
		}
		if rest = rest[len(piece):]; p.takes(piece) {
			out.Body += piece
		}
	}
	if note := clip.Bytes(body.Note, maxEventTextBytes); note != "" && p.takes(note) {
		out.Note = note
	}
	return out
}

func (r requestResult) Render(w *Writer) {
	r.requestRow.Render(w, w.clip(r.URL, 2*maxDetailBytes))
	for _, frame := range r.Stack {
		w.Line("from %s", w.clip(frame, 2*maxEventTextBytes))
	}
	r.Request.Render(w, "request")
	r.Response.Render(w, "response")
	if r.Truncated {
		w.Line("… more (cursor %q)", r.Cursor)
	}
	r.streamPage.Render(w)
}

func (h half) Render(w *Writer, name string) {
	if len(h.Headers) > 0 {
		w.Line("%s headers:", name)
	}
	for _, header := range h.Headers {
		w.Line("  %s", w.clip(header.Name+": "+header.Value, 2*maxDetailBytes))
	}
	if h.Body != "" {
		w.Line("%s body:", name)
		w.Indented(escapeLookalikes(h.Body))
	}
	if h.Note != "" {
		w.Line("%s body: %s", name, w.Sentence(h.Note, maxEventTextBytes))
	}
}
