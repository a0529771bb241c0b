package tools

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/screen"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type networkArgs struct {
	onPage
	Filter    string `json:"filter" max:"1000" doc:"Substring, or failed"`
	RequestID string `json:"request_id"`
	Cursor    string `json:"cursor"`
}

// Network is tab_network.
var Network = Define(Spec{
	Name: "tab_network", Effect: Reads,
	Summary:    "List requests, or show one's headers, bodies and messages.",
	See:        []string{"#debugging"},
	Positional: []string{"filter"},
	Shell:      Help{Usage: "[FILTER]", Examples: []string{"network failed", "network /api/", "network --request-id r3"}},
}, func(ctx context.Context, s *session.Session, in networkArgs) (Result, error) {
	if in.RequestID != "" || strings.HasPrefix(in.Cursor, "r") {
		return showRequest(ctx, s, in)
	}
	all, window, scrub, err := readJournal(ctx, s, protocol.OpNetwork, in.Cursor)
	if err != nil {
		return nil, err
	}
	var out networkResult
	filter := strings.ToLower(strings.TrimSpace(in.Filter))
	for _, e := range all.Entries {
		if !window.holds(e.ID) {
			continue
		}
		if row := requestRowOf(s, scrub, e); row.matches(filter) {
			row.URL = clip.Bytes(row.URL, maxURLBytes)
			out.Requests = append(out.Requests, row)
		}
	}
	out.Requests, out.gaps = newest(out.Requests, func(r requestRow) int { return r.id }, window, all.Version, all.Dropped)
	return out, nil
})

type requestRow struct {
	id           int
	ID           string                  `json:"request_id"`
	Method       string                  `json:"method"`
	URL          string                  `json:"url"`
	Type         string                  `json:"type,omitempty"`
	Status       int                     `json:"status,omitempty"`
	Outcome      string                  `json:"outcome"`
	Reason       string                  `json:"reason,omitempty"`
	RedirectedTo string                  `json:"redirected_to,omitempty"`
	Bytes        int                     `json:"bytes,omitempty"`
	MS           int                     `json:"duration_ms,omitempty"`
	TabID        string                  `json:"tab_id,omitempty"`
	Closed       bool                    `json:"closed,omitempty"`
	MessageCount int                     `json:"message_count,omitempty"`
	Last         *protocol.StreamMessage `json:"last_message,omitempty"`
	Mocked       bool                    `json:"mocked,omitempty"`
	// Withheld says that its frame or worker may not be read.
	Withheld bool `json:"withheld,omitempty"`
}

func requestID(id int) string { return fmt.Sprintf("r%d", id) }

func requestRowOf(s *session.Session, scrub scrubber, e protocol.Exchange) requestRow {
	row := requestRow{id: e.ID, ID: requestID(e.ID), Method: scrub.text(e.Method), Status: e.Status, Outcome: e.Outcome, TabID: e.TabID}
	if !s.Screen().MayShow(e.From) {
		row.URL, row.Withheld = screen.OriginOnly(e.URL), true
		return row
	}
	row.URL, row.Reason = scrub.text(e.URL), clip.Bytes(scrub.text(e.Reason), maxEventTextBytes)
	row.Type, row.Bytes, row.MS = e.Type, e.Bytes, e.MS
	if row.Closed, row.MessageCount = e.Closed, e.Messages; e.Last != nil {
		row.Last = new(scrub.message(*e.Last, maxEventTextBytes))
	}
	row.Mocked = e.Mocked
	if e.RedirectedTo != 0 {
		row.RedirectedTo = requestID(e.RedirectedTo)
	}
	return row
}

// matches looks only at what would be shown, so that a filter cannot spell out a hidden value.
func (r requestRow) matches(filter string) bool {
	if filter == "failed" {
		return isFailure(r.Status, r.Outcome)
	}
	return filter == r.ID || strings.Contains(strings.ToLower(r.Method+" "+r.URL+" "+r.fate()+" "+r.Type), filter)
}

func isFailure(status int, outcome string) bool {
	return status >= http.StatusBadRequest || outcome == protocol.OutcomeGraphQLError ||
		outcome == protocol.OutcomeBlocked || outcome == protocol.OutcomeNotSent || outcome == protocol.OutcomeFailed
}

// fate says what became of the request. A bare status is the server's whole answer.
func (r requestRow) fate() string {
	var parts []string
	if r.Status != 0 {
		parts = append(parts, fmt.Sprint(r.Status))
	}
	switch r.Outcome {
	case protocol.OutcomeOK, protocol.OutcomeHTTPError:
	case protocol.OutcomeGraphQLError:
		parts = append(parts, "GraphQL error")
	case protocol.OutcomeRedirected:
		parts = append(parts, strings.TrimSpace("→ "+r.RedirectedTo))
	default:
		parts = append(parts, strings.ReplaceAll(r.Outcome, "_", " "))
	}
	if r.Reason != "" {
		parts = append(parts, "("+r.Reason+")")
	}
	if r.Mocked {
		parts = append(parts, "mocked")
	}
	return strings.Join(parts, " ")
}

func (r requestRow) Render(w *Writer, address string) {
	rest := r.fate() + " " + r.Type
	if r.Bytes > 0 {
		rest += fmt.Sprintf(" %dB", r.Bytes)
	}
	if r.MS > 0 {
		rest += fmt.Sprintf(" %dms", r.MS)
	}
	if r.Closed {
		rest += ", closed"
	}
	if r.MessageCount > 0 {
		rest += fmt.Sprintf(", messages: %d", r.MessageCount)
	}
	if r.Withheld {
		rest += "(its frame or worker may not be read)"
	}
	w.Line("%s %s %s %s%s", r.ID, w.word(r.Method), address, w.Sentence(rest, 2*maxEventTextBytes), tabLabel(w, r.TabID))
	if r.Last != nil {
		renderMessage(w, *r.Last)
	}
}

type networkResult struct {
	Requests []requestRow `json:"requests"`
	gaps
}

func (r networkResult) Render(w *Writer) {
	r.around(w, "requests", len(r.Requests), func() {
		for _, row := range r.Requests {
			row.Render(w, w.address(row.URL))
		}
	})
}
