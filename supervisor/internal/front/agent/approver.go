package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// approver stands before each input of one call: it holds what needs approval, and marks the rest as
// pending in the checkpoint before it is sent.
type approver struct {
	run     *run
	request request

	// mu makes the worker's callbacks take turns with the loop, which otherwise owns the run.
	mu   sync.Mutex
	over bool
	sent []input
	// loads are the call's navigations that may act. They move to loaded as later steps begin.
	loads, loaded []input
	held          *input
	unsent        *unsentWrite
	failure       error // of the checkpoint
}

// input is a mutation as approvals see it.
type input struct {
	protocol.Mutation
	hard, approved bool
	// isHeldAsWrite says that the person will be asked about its request instead.
	isHeldAsWrite bool
	// used is the approval that let it through.
	used *approval
	// what describes it to a person. key is equal only for the same input on the same page, and kind
	// also when the model names its control in another way.
	what, key, kind string
	// target is the words by which the model named the control of a click.
	target string
	// typed is the text that it enters before it sends that.
	typed string
}

func (ap *approver) before(_ context.Context, m protocol.Mutation) error {
	ap.mu.Lock()
	defer ap.mu.Unlock()
	if ap.over || ap.held != nil || ap.unsent != nil || ap.failure != nil {
		return fault.Errorf(fault.Cancelled, "The call has been stopped.").WithHint("Nothing was sent.")
	}
	r := ap.run
	if m.Type == protocol.MutationOfDialog || m.Type == protocol.MutationOfEvaluate {
		m.Stakes = r.latestStakes
	}
	in := ap.describe(m)
	ap.passLoads(func(load input) bool { return load.Step < m.Step })
	r.latestStakes = m.Stakes
	// One step may announce itself again, after an input that the page never got.
	if i := slices.IndexFunc(ap.sent, func(old input) bool { return old.Step == in.Step && old.key == in.key }); i >= 0 {
		if used := ap.sent[i].used; used != nil && !used.changeTo(m.Stakes).isNone() {
			r.Consent.Approval, r.Consent.last = used, used
			return ap.hold(in)
		}
		return nil
	}
	in.isHeldAsWrite = r.isHeldAsWrite(m.Form)
	confirms := m.Type == protocol.MutationOfDialog && r.Consent.confirms
	if r.Consent.confirms = false; !confirms && !r.Consent.admit(&in, r.ApproveAll) {
		return ap.hold(in)
	}
	if ap.failure = r.mark(in); ap.failure == nil {
		ap.sent = append(ap.sent, in)
	}
	if !confirms {
		r.follow(in)
	}
	return ap.failure
}

func (ap *approver) hold(in input) error {
	ap.held = &in
	return fault.Errorf(fault.PolicyDenied, "This is hard to undo, so it is held for the person's approval.").
		WithHint("Nothing was sent, and the person is being asked.")
}

// mark has the inputs on the disk as pending when it returns nil.
func (r *run) mark(inputs ...input) error {
	pending, checked := r.Pending, r.Checked
	for _, in := range inputs {
		r.Pending, r.Checked = append(r.Pending, in.what), false
	}
	err := r.save()
	if err != nil {
		r.Pending, r.Checked = pending, checked
	}
	return err
}

func (ap *approver) end() {
	ap.mu.Lock()
	defer ap.mu.Unlock()
	ap.over = true
}

func (ap *approver) describe(m protocol.Mutation) input {
	r := ap.run
	m.URL, m.Name = r.Browser.Page(m.URL), r.Browser.Page(m.Name)
	in := input{Mutation: m, hard: isHardToUndo(m)}
	var action protocol.Action
	if m.Step >= 0 && m.Step < len(ap.request.actions) {
		action = ap.request.actions[m.Step]
	}
	destination := ""
	if m.Form != nil {
		destination = m.Form.Action
	}
	// Controls of one name differ by their record, which only the model's way of naming them tells.
	named := cmp.Or(action.Target, action.Selector)
	if ref := cmp.Or(action.Ref, ap.request.ref()); ref != "" {
		named = cmp.Or(r.History.lineOf(ref), "ref "+ref)
	}
	switch m.Type {
	case protocol.MutationOfEvaluate:
		in.what = fmt.Sprintf("run the script %q", Line(r.Browser.Page(ap.request.word("expression")), maxQuestionBytes))
		if named != "" {
			in.what += fmt.Sprintf(" with %q", r.line(named))
		}
		if frame := ap.request.word("frame_id"); frame != "" {
			in.what += fmt.Sprintf(" in the frame %q", r.line(frame))
		}
	case protocol.MutationOfDialog:
		in.what = fmt.Sprintf("accept the dialog %q", r.line(m.Name))
	default:
		how := m.Type
		if m.Key != "" {
			how += " " + m.Key + timesEntered(action) + " for"
		}
		in.what = fmt.Sprintf("%s %q", r.line(how+" "+m.Role), r.line(m.Name))
		if named != "" && !slices.Equal(wordsOf(named), wordsOf(m.Name)) && !slices.Equal(wordsOf(named), wordsOf(m.Role+" "+m.Name)) {
			in.what += fmt.Sprintf(" (%q)", r.line(named))
		}
	}
	in.what += " on " + r.line(m.URL)
	if m.Type == "click" {
		in.target = r.Browser.Page(action.Target)
	}
	if m.Type == "type" {
		in.typed = r.Browser.Page(*cmp.Or(action.Value, new("")))
		// The form was read before the text went into it.
		in.Stakes.Entries = slices.DeleteFunc(slices.Clone(m.Stakes.Entries), func(e protocol.FormEntry) bool { return !e.IsOpaque })
	}
	action.Element, action.TimeoutMS, action.Expect = protocol.Element{}, nil, nil
	in.key = digest(m.Type, m.URL, m.Role, withoutClocks(m.Name), destination, withoutClocks(named), action,
		ap.request.words("expression", "prompt_text", "frame_id"))
	if m.Type == ap.request.Name {
		// A tool that is announced as a whole is approved with these very arguments.
		in.what = fmt.Sprintf("call %s on %s", m.Type, r.line(m.URL))
		in.key = digest(in.key, canonical(ap.request.Arguments))
	}
	in.kind = digest(wordsOf(m.Name), withoutQuery(m.URL), destination)
	return in
}

// timesEntered says how often typed text presses Enter, if more than once: each may send a message.
func timesEntered(action protocol.Action) string {
	text := *cmp.Or(action.Value, new(""))
	if n := strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n") + *cmp.Or(action.Repeat, new(0)); n > 1 {
		return fmt.Sprintf(" %d times", n)
	}
	return ""
}

// settle takes in how the call ended: which marks stay, and what the person must be asked.
func (ap *approver) settle(got reply) {
	r := ap.run
	r.Pending = nil
	ap.passLoads(func(load input) bool { return outcomeOf(load, got) != protocol.MutationNone })
	for _, in := range slices.Concat(ap.sent, ap.loaded) {
		switch outcomeOf(in, got) {
		case protocol.MutationUnknown:
			r.Pending = append(r.Pending, in.what)
			r.Consent.doubt(in)
		case protocol.MutationNone:
			r.Consent.unsend(in)
		}
	}
	if got.view != nil || ap.request.Name == tools.Dialog.Name && ap.held == nil && !got.failedWith(fault.InvalidArgument) {
		r.dialog, r.Consent.confirms = false, false
	}
	if got.leftDialog() {
		r.dialog = true
		if last := len(ap.sent) - 1; last >= 0 {
			r.Consent.confirms = ap.sent[last].approved && ap.sent[last].Type != protocol.MutationOfDialog
		}
	}
	switch {
	case len(r.Pending) > 0:
		r.doubt()
	case ap.unsent != nil:
		ap.settleWrite()
	case ap.held != nil:
		r.Question = r.Consent.questionOn(*ap.held)
	}
}

// questionOn asks for the approval of a held input.
func (c *consent) questionOn(held input) *question {
	text := "Approve this action, which may be hard to undo? "
	if slices.Contains(c.Doubted, held.kind) {
		text = "This action, or one like it, was already sent in this run. Approve sending it again? "
	}
	if text += held.what + "."; strings.TrimSpace(held.typed) != "" {
		text += fmt.Sprintf(" It types %q.", Line(held.typed, maxShownWriteBytes))
	}
	text += shown(held.Stakes)
	grants := &approval{Key: held.key, Name: held.Name, Stakes: held.Stakes}
	if c.last.resembles(held) {
		text += grants.follow(c.last, c.Approval.covers(held))
	}
	return &question{Text: text + " Answer yes, or say what to do instead.", Grants: grants}
}

// outcomeOf says what became of an input that was let through.
func outcomeOf(in input, got reply) string {
	switch {
	case requestedNothing(in, got):
		return protocol.MutationNone
	case in.Step >= 0 && in.Step < len(got.steps) && fault.HasCode(got.steps[in.Step].Error, fault.WriteBlocked, fault.WriteHeld):
		return protocol.MutationDone
	case in.Step >= 0 && in.Step < len(got.steps):
		return got.steps[in.Step].Mutation
	case got.Err == nil, got.failedWith(fault.ScriptFailed, fault.DialogOpen, fault.WriteBlocked, fault.WriteHeld):
		return protocol.MutationDone
	case in.Type == loadType &&
		got.failedWith(fault.InvalidArgument, fault.LimitExceeded, fault.PolicyDenied, fault.OriginBlocked, fault.StaleSnapshot,
			fault.CredentialUnavailable, fault.SessionNotFound):
		// It was marked before the call, and the call was refused.
		return protocol.MutationNone
	}
	return protocol.MutationUnknown
}
