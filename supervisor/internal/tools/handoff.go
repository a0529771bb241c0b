package tools

import (
	"context"
	"time"
	"unicode/utf8"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// handoffWait is how long one call waits by default. MCP clients give up after a minute.
const handoffWait = 50 * time.Second

type handoffArgs struct {
	inSession
	Reason    string `json:"reason" max:"1000"`
	TimeoutMS *int   `json:"timeout_ms" min:"0" max:"600000"`
}

// Handoff is tab_handoff.
var Handoff = Define(Spec{
	Name: "tab_handoff", Effect: Reads, NotInScripts: true, AwaitsPerson: true,
	Summary:    "Ask a person to take over (CAPTCHA, 2FA), and wait.",
	See:        []string{"watch.md#hand-off"},
	Positional: []string{"reason..."},
	Shell: Help{
		Usage: "[REASON]", Short: "Ask a person to take over in `tabrein watch`, and wait",
		Examples: []string{"handoff Solve the CAPTCHA", "handoff --timeout-ms 300000"},
	},
}, func(ctx context.Context, s *session.Session, in handoffArgs) (handoffResult, error) {
	wait := timeout(in.TimeoutMS, handoffWait)
	// The agent must first be able to tell its user.
	if isNew := s.AskPerson(in.Reason); isNew && !s.Attendance().Served {
		wait = 0
	}
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	if !s.AwaitPerson(waiting) {
		return stillWaiting(s), s.Err(ctx)
	}
	page, err := session.Ask(ctx, s, protocol.OpSnapshot, protocol.SnapshotArgs{Mode: "full"})
	return handoffResult{State: "done", Snapshot: &page}, err
})

func stillWaiting(s *session.Session) handoffResult {
	const again = " Call tab_handoff again to wait on."
	now, _ := s.Control()
	attendance := s.Attendance()
	r := handoffResult{State: "waiting"}
	switch {
	case now.Person:
		r.Hint = "A person has taken over, and is not done yet." + again
	case attendance.Err != nil:
		r.Hint = "Nobody can watch this session: " + attendance.Err.Error() + " Tell your user."
	case attendance.Open:
		r.Hint = "The request is on the page of `tabrein watch`, and nobody has answered yet." + again
	case attendance.Served:
		r.Hint = "Nobody is watching. Ask your user to open the address that `tabrein watch` printed." + again
	default:
		r.Hint = "Nobody is watching. Ask your user to run `tabrein watch` on this machine, and to take over there." + again
	}
	return r
}

type handoffResult struct {
	State    string             `json:"state"`
	Hint     string             `json:"hint,omitempty"`
	Snapshot *protocol.Snapshot `json:"snapshot,omitempty"`
}

func (r handoffResult) Render(w *Writer) {
	if r.Hint == "" {
		w.Line("%s", r.State)
	} else {
		w.Line("%s: %s", r.State, r.Hint)
	}
	w.events()
	w.snapshot(r.Snapshot)
}

// person returns the parts of an event's line that tell what a person did.
func (w *Writer) person(e protocol.Event) (parts []string) {
	switch e.State {
	case protocol.PersonHandedBack:
		parts = []string{"handed back"}
	case protocol.PersonLeft:
		parts = []string{"took over, and left without handing back"}
	}
	if e.URL != "" {
		parts = append(parts, "at", w.address(e.URL))
	}
	if e.Element != "" {
		parts = append(parts, "points at", w.Sentence(e.Element, maxEventTextBytes))
	}
	if e.Text != "" && e.Element != "" {
		parts = append(parts, "and")
	}
	if e.Text != "" {
		parts = append(parts, "says:", w.clip(e.Text, utf8.UTFMax*session.MaxNoteCharacters))
	}
	return parts
}
