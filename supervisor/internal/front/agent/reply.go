package agent

import (
	"encoding/json"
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

// reply is a Reply with the fields of its JSON that the loop goes by.
type reply struct {
	tools.Reply `json:"-"`
	// The fields of a reply that is itself a snapshot, and the tabs of a listing.
	protocol.Snapshot
	Inner   *protocol.Snapshot `json:"snapshot"`
	Error   *fault.Error       `json:"error"`
	Results []protocol.Step    `json:"results"`
	Events  []protocol.Event   `json:"events"`
}

func read(raw tools.Reply) reply {
	r := reply{Reply: raw}
	// Some other tool's field may share a name with one of these, and the rest is still read.
	if err := json.Unmarshal(raw.JSON, &r); err != nil && !json.Valid(raw.JSON) {
		r.Error = fault.Errorf(fault.ActionFailed, "The reply cannot be read.").WithHint("Look at the page.")
	}
	return r
}

// view is the snapshot in the reply, if any.
func (r reply) view() *protocol.Snapshot {
	if r.Inner == nil && r.ID != "" {
		return &r.Snapshot
	}
	return r.Inner
}

func (r reply) failedWith(codes ...fault.Code) bool {
	return r.Error != nil && slices.Contains(codes, r.Error.Code)
}

// leftDialog reports whether a dialog waits for its answer.
func (r reply) leftDialog() bool {
	return r.failedWith(fault.DialogOpen) ||
		slices.ContainsFunc(r.Events, func(e protocol.Event) bool { return e.Kind == protocol.EventDialog && e.State == "open" })
}

// fingerprint is the reply without what differs between equal outcomes, such as snapshot numbers and paths.
// It is empty if the page changed, which is never fruitless.
func (r reply) fingerprint() string {
	view := r.view()
	switch {
	case view != nil && view.Diff != nil && len(view.Added)+len(view.Changed)+len(view.Removed) > 0 && r.Error == nil:
		return ""
	case r.Error != nil:
		done := slices.DeleteFunc(slices.Clone(r.Results), func(s protocol.Step) bool { return s.Status != protocol.StatusDone })
		return digest(string(r.Error.Code), len(done))
	case view != nil:
		return digest(view.URL, withoutRefs(view.Text), r.Results)
	case len(r.Images) > 0:
		return digest(r.Images)
	}
	return digest(r.Reply.Text)
}
