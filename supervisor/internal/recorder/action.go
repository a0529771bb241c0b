package recorder

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/playwright"
)

// Outcome is a step of a batch that was begun.
type Outcome struct {
	// Action has absolute files, and the value that was composed in place of its compose.
	Action protocol.Action
	Result protocol.Step
	Trace  protocol.Trace
	// Source is that of the action's credential.
	Source Source
	// Origins are those of the field that it filled, unless a credential may go there by default.
	Origins []string
	// TimeoutMS is the session's limit for an action.
	TimeoutMS int
	// IsLast says that no step of the batch came after it.
	IsLast bool
}

const unnamed = "no target or selector reached its element alone"

// Begin notes that a step's input may be sent from now on.
func (r *Recorder) Begin(kind string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pending = kind
}

// Action records a step if it was done, even if its expect then failed or a dialog cut it short.
func (r *Recorder) Action(o Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending = ""; r.Full {
		return // The step's credential would be kept without it.
	}
	if !o.Trace.Acted {
		if o.Result.Mutation != protocol.MutationNone {
			r.noteLeftOut("a " + o.Action.Type + " that failed, but may have changed the page")
		}
		return
	}
	entries := r.entriesOf(o)
	entries[0].seen = r.seenIn(o.Trace)
	var expect *protocol.Check
	last := &entries[len(entries)-1]
	if o.Action.Expect != nil && o.Result.Status == protocol.StatusDone {
		if check := *o.Action.Expect; check.Ref == "" || rename(&check.Element, o.Trace.Expect) {
			expect, last.Fragile = &check, last.Fragile || o.Trace.Expect.Fragile
		} else {
			defer r.leaveOut("that step's expect, because " + unnamed)
		}
	}
	follows := o.IsLast && r.followed != ""
	switch {
	case last.Problem != "" && o.Action.Is(protocol.OnlyReads):
		r.leaveOut("a " + o.Action.Type + ", because " + unnamed)
		entries = nil
	case last.Problem == "" && !follows:
		last.Step.Expect, expect = expect, nil
	}
	for _, e := range entries {
		r.add(e)
	}
	if follows {
		r.tabStep("switch", r.followed)
		r.followed = ""
	}
	if expect != nil {
		verify := step{Action: protocol.Action{Type: "verify", TimeoutMS: last.Step.TimeoutMS}, Checks: []protocol.Check{*expect}}
		r.add(entry{Step: verify, seen: &playwright.Seen{Checks: []*protocol.Located{o.Trace.Expect.Located}}})
	}
}

func rename(el *protocol.Element, to protocol.Locator) bool {
	*el = protocol.Element{Target: to.Target, Selector: to.Selector}
	return el.Named() && el.Normalise() == nil
}

// entriesOf returns the action without refs, secrets or its expect: one step, or for keys typed into
// a password field a fill and what was pressed after it.
func (r *Recorder) entriesOf(o Outcome) []entry {
	a, t := o.Action, o.Trace
	a.Expect = nil
	fail := func(problem string) []entry { return []entry{broken(a.Type, problem)} }
	if a.MS != nil {
		t.TookMS = 0 // A pause is no longer on a slower machine.
	}
	a.TimeoutMS = timeoutFor(a.TimeoutMS, t.TookMS, o.TimeoutMS)
	secret, after := "", ""
	if a.Value != nil && t.Password != "" {
		secret = *a.Value
		if a.Type == "type" {
			secret = strings.TrimRight(secret, "\t\r\n")
			after = strings.ReplaceAll((*a.Value)[len(secret):], "\r\n", "\n")
		}
	}
	movesOn := a.Type == "type" && strings.ContainsAny(secret, "\t\r\n")
	if t.Password == protocol.PasswordPossibly && !movesOn {
		secret, t.Password = "", ""
	}
	if secret == "" {
		after = "" // The step stays as it is, with those keys.
	}
	lacksRecord := a.Named() && (t.Element.Target+t.Element.Selector != "" || t.Element.Nameless)
	switch {
	case movesOn, secret != "" && t.Password == protocol.PasswordAppended, a.Type == "press" && t.Password != "" && isCharacter(a.Key):
		return fail("its keys may be part of a password, which a scenario can give only whole, by fill")
	case (a.Ref != "" || t.Chosen || lacksRecord || secret != "" && !a.Named()) && !rename(&a.Element, t.Element):
		return fail(unnamed)
	case a.TargetRef != "" && t.Onto.Target == "":
		return fail("no words reached its destination alone, and a drag takes no selector for that")
	case t.Onto.Target != "":
		a.TargetRef, a.To = "", t.Onto.Target
	}
	if secret != "" {
		a.Type, a.Value, a.Credential = "fill", nil, r.password(secret, o.Origins)
	} else if a.Credential != "" {
		a.Credential = r.credential(a.Credential, o.Source, o.Origins, t.Password != "")
	}
	entries := []entry{{Step: step{Action: a}, Fragile: t.Element.Fragile || t.Onto.Fragile}}
	for _, char := range after {
		key := cmp.Or(map[rune]string{'\t': "Tab"}[char], "Enter")
		entries = append(entries, entry{Step: step{Action: protocol.Action{Type: "press", Key: key, TimeoutMS: a.TimeoutMS}}})
	}
	return entries
}

// isCharacter reports whether a key types something.
func isCharacter(key string) bool {
	c, err := keyboard.ParseChord(key)
	return err != nil || c.Types() && c.Key.Name != "Enter"
}

// Checks records checks that held, with the names of their refs. limit is the session's for a step.
func (r *Recorder) Checks(args protocol.VerifyArgs, names []protocol.Locator, took, limit time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := entry{Step: step{Action: protocol.Action{Type: "verify"}}, seen: &playwright.Seen{}}
	e.Step.TimeoutMS = timeoutFor(args.TimeoutMS, int(took.Milliseconds()), int(limit.Milliseconds()))
	names = slices.Concat(names, make([]protocol.Locator, len(args.Checks)))
	for i, check := range args.Checks {
		holdsOfPage := check.Ref != "" || check.Kind == "text" && !check.Named() && !check.Not
		switch {
		case args.FrameID != "" && !holdsOfPage:
			r.leaveOut("a " + check.Kind + " check, because its frame_id would differ in a replay")
		case check.Ref != "" && !rename(&check.Element, names[i]):
			r.leaveOut("a " + check.Kind + " check, because " + unnamed)
		default:
			e.Step.Checks, e.Fragile = append(e.Step.Checks, check), e.Fragile || names[i].Fragile
			e.seen.Checks = append(e.seen.Checks, names[i].Located)
		}
	}
	if len(e.Step.Checks) > 0 {
		r.add(e)
	}
}
