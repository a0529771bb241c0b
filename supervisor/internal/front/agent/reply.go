package agent

import (
	"regexp"
	"slices"
	"sync"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// refPattern matches the start of a control in a snapshot. A page's imitation has a backslash first.
var refPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[^\\])\[(\d+)(?: (\pL)|(:))`) })

// withoutRefs takes out the numbers, which differ in another session.
func withoutRefs(text string) string { return refPattern().ReplaceAllString(text, "$1[$3$4") }

// reply is a tool's reply, with the parts of its JSON that the loop goes by.
type reply struct {
	tools.Reply
	events []protocol.Event
	steps  []protocol.Step
	tabs   []protocol.Tab
	// view is the snapshot that the reply is, or has. It may be nil.
	view *protocol.Snapshot
}

func read(raw tools.Reply) reply {
	page, batch := tools.Decode[protocol.Snapshot](raw), tools.Decode[tools.ActResult](raw)
	r := reply{raw, tools.Decode[tools.Envelope](raw).Events, batch.Results, page.Tabs, batch.Snapshot}
	if r.view == nil && page.ID != "" {
		r.view = &page
	}
	return r
}

func (r reply) failedWith(codes ...fault.Code) bool {
	return r.Err != nil && slices.Contains(codes, r.Err.Code)
}

// leftDialog reports whether a dialog waits for its answer.
func (r reply) leftDialog() bool {
	return r.failedWith(fault.DialogOpen) ||
		slices.ContainsFunc(r.events, func(e protocol.Event) bool { return e.Kind == protocol.EventDialog && e.State == "open" })
}

// fingerprint is the reply without what differs between equal outcomes, such as snapshot numbers and paths.
// It is empty if the page changed, which is never fruitless.
func (r reply) fingerprint() string {
	view := r.view
	switch {
	case view != nil && view.Diff != nil && len(view.Added)+len(view.Changed)+len(view.Removed) > 0 && r.Err == nil:
		return ""
	case r.Err != nil:
		done := slices.DeleteFunc(slices.Clone(r.steps), func(s protocol.Step) bool { return s.Status != protocol.StatusDone })
		return digest(string(r.Err.Code), len(done))
	case view != nil:
		return digest(view.URL, withoutRefs(view.Text), r.steps)
	case len(r.Images) > 0:
		return digest(r.Images)
	}
	return digest(r.Text.String())
}
