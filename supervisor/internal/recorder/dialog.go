package recorder

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
)

// place says in which call, and which tab, something happened. A restored step has none.
type place struct {
	call int
	tab  string
}

// ahead is an answer that was given beforehand. It becomes a step only once a dialog has taken it.
type ahead struct {
	answer entry
	call   int
}

// dialogs is what a recording must know to put each answer before the step that needs it.
type dialogs struct {
	now      place
	ahead    map[string]ahead // by tab
	popups   map[string]place // where each was opened from
	answered string           // the tab of the latest answer
}

// BeginCall says that the session's worker is about to be called, with that tab active.
func (r *Recorder) BeginCall(activeTab string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.now = place{r.now.call + 1, activeTab}
}

func (r *Recorder) notePopup(id string) {
	if r.popups == nil {
		r.popups = map[string]place{}
	}
	maps.DeleteFunc(r.popups, func(other string, _ place) bool { return r.findTab(other) < 0 })
	r.popups[id] = r.now
}

func answerOf(args protocol.DialogArgs) entry {
	return entry{Step: step{Action: protocol.Action{Type: "dialog"}, Does: args.Action, PromptText: args.PromptText}}
}

// Arm notes an answer for the active tab's next dialog.
func (r *Recorder) Arm(args protocol.DialogArgs) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ahead == nil {
		r.ahead = map[string]ahead{}
	}
	r.ahead[r.now.tab] = ahead{answerOf(args), r.now.call}
}

func (r *Recorder) noticeAnswer(e protocol.Event) {
	given, isKnown := r.ahead[e.TabID]
	switch {
	case e.Armed && isKnown:
		delete(r.ahead, e.TabID)
		// It goes after the steps that were taken in other tabs meanwhile.
		at := len(r.Entries)
		for at > 0 && r.Entries[at-1].in.call > given.call && r.Entries[at-1].Step.Type != "tabs" {
			at--
		}
		r.insert(at, given.answer)
	case !e.Armed && slices.Contains([]string{"confirm", "prompt", "beforeunload"}, e.Type): // The others take no answer.
		r.answered = e.TabID
	}
}

// withWaitingAnswer adds an answer that only checks have followed. They report no events, so a dialog may have taken it.
func (r *Recorder) withWaitingAnswer() []entry {
	given, isKnown := r.ahead[r.now.tab]
	at := slices.IndexFunc(r.Entries, func(e entry) bool { return e.in.call > given.call })
	if !isKnown || at < 0 || slices.ContainsFunc(r.Entries[at:], func(e entry) bool { return e.Step.Type != "verify" }) {
		return r.Entries
	}
	return slices.Insert(slices.Clone(r.Entries), at, given.answer)
}

// Dialog records the answer to a dialog that was open. A replay has to give it beforehand, so it
// goes before the step that opened the dialog, whose effects those of the answer are.
func (r *Recorder) Dialog(args protocol.DialogArgs, effects protocol.Effects) {
	r.mu.Lock()
	defer r.mu.Unlock()
	opener := len(r.Entries) - 1
	for opener >= 0 && !r.mayHaveOpened(r.Entries[opener]) {
		opener--
	}
	switch {
	case opener < 0:
		// The first page opened it, so the export loads that page after this.
		r.insert(0, entry{Step: step{Action: protocol.Action{Type: "navigate"}}})
		r.insert(0, answerOf(args))
	case opener > 0 && r.Entries[opener-1].Step.Type == "dialog":
		r.add(broken("dialog", "it answers the second dialog of one action, and a scenario can answer only one"))
	default:
		if seen := r.Entries[opener].seen; seen != nil {
			seen.Effects.Loads, seen.Effects.Downloads = effects.Loads, seen.Effects.Downloads+effects.Downloads
			seen.Effects.Method = cmp.Or(effects.Method, seen.Effects.Method)
		}
		r.insert(opener, answerOf(args))
	}
}

// mayHaveOpened reports whether a step acted in the tab whose dialog was answered, or opened that tab.
func (r *Recorder) mayHaveOpened(e entry) bool {
	from := r.popups[r.answered]
	reaches := e.in.tab == "" || r.answered == "" || e.in.tab == r.answered || e.in.tab == from.tab && e.in.call <= from.call
	return reaches && e.Step.mayOpenDialog()
}
