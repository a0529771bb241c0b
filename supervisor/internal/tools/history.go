package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/history"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/session/batch"
)

// History returns the session's history. It needs no turn, and outlasts the session.
func History(s *session.Session) *history.Log { return companionOf(s).history }

// Opened implements session.Observer.
func (c *companion) Opened(s *session.Session) {
	start := c.start
	start.Name, start.URL, start.Folder, start.Filter = s.Name(), s.Options().URL, s.Folder(), s.Filter()
	c.history = history.Begin(start)
}

// Ended implements session.Observer.
func (c *companion) Ended(cause *fault.Error) { c.history.End(cause) }

type historyKey struct{}

// Entry is a job's place in the histories of its sessions.
type Entry struct {
	job   Job
	began time.Time
	calls map[*session.Turn]*history.Call
}

// Begin enters a job whose turns have come. The job must run under the context that it returns.
func (j Job) Begin(ctx context.Context) (context.Context, Entry) {
	e := Entry{j, time.Now(), map[*session.Turn]*history.Call{}}
	var last *history.Call // Not that of a script which makes this call.
	for _, turn := range j.Turns {
		if s, err := turn.Session(); err == nil && len(j.Steps) > 0 {
			last = History(s).Call(j.Steps, e.began, j.mayChange)
			e.calls[turn] = last
		}
	}
	return context.WithValue(ctx, historyKey{}, last), e
}

// End enters the outcome of one of the job's turns.
func (e Entry) End(turn *session.Turn, err *fault.Error, events []protocol.Event) {
	s, call := turn.Used(), e.calls[turn]
	if s == nil || len(e.job.Steps) == 0 {
		return
	}
	if call == nil {
		call = History(s).Call(e.job.Steps, e.began, false) // It has opened the session.
	}
	// A call that takes no snapshot knows of a move only by its events.
	url := ""
	for _, event := range events {
		if event.Kind == protocol.EventNavigation {
			url = event.URL
		}
	}
	if c := companionOf(s); s.URL() != c.shownURL {
		url, c.shownURL = s.URL(), s.URL()
	}
	if e.job.retells {
		events = nil
	}
	call.End(err, slices.DeleteFunc(slices.Clone(events), func(event protocol.Event) bool {
		// What a person did has its own step.
		return event.Kind == protocol.EventPerson || event.Kind == protocol.EventNavigation && event.URL == url && event.Status == 0
	}), url)
}

// followBatch has b tell the session's history what becomes of each step.
func followBatch(ctx context.Context, b *batch.Batch) {
	call, _ := ctx.Value(historyKey{}).(*history.Call)
	if call == nil {
		return
	}
	record, onUnknown, progress, settled := b.Record, b.OnUnknown, b.Progress, 0
	b.Record = func(o batch.Outcome) {
		record(o)
		call.Settle(settled, resultOf(o))
		settled++
	}
	b.OnUnknown = func() {
		onUnknown()
		call.LoseTrack()
	}
	if call.IsFollowed() {
		b.Progress = func(done int) {
			if call.Progress(done); progress != nil {
				progress(done)
			}
		}
	}
}

func resultOf(o batch.Outcome) history.Result {
	r := history.Result{Outcome: o.Result.Status, Error: o.Result.Error, Target: o.Trace.Element.Target, Onto: o.Trace.Onto.Target}
	if o.Action.Ref != "" {
		r.Target = cmp.Or(r.Target, o.Trace.Element.Selector)
	}
	if o.Result.Status == protocol.StatusFailed && o.Result.Mutation == protocol.MutationUnknown {
		r.Outcome = history.Unknown
	}
	r.Value, r.IntoPassword = *cmp.Or(o.Action.Value, &o.PlainValue), o.Trace.Password != ""
	return r
}

// stepsOf is all that a history gets of a call's arguments. Of a tool that is not named here, it gets only the verb.
func stepsOf(verb string, args any) []history.Request {
	r := history.Request{Action: verb}
	switch in := args.(type) {
	case ActArgs:
		return actionSteps(in.Actions)
	case Replay:
		steps := actionSteps(in.Actions)
		for i := range steps {
			steps[i].Unlisted = i > 0 && steps[i].Action == "capture" && !slices.Contains(in.Keep, i)
		}
		return steps
	case verifyArgs:
		r = checkStep(in.Checks)
	case ScreenshotCheck:
		r = checkStep([]protocol.Check{{Kind: protocol.ScreenshotCheck, Element: in.Element}})
	case openArgs:
		r.URL = cmp.Or(in.URL, in.File)
	case navigateArgs:
		if r.URL = in.URL; in.Action != "goto" {
			r.Action = in.Action
		}
	case tabsArgs:
		r.Word, r.URL, r.Target = in.Action, in.URL, in.TabID
	case dialogArgs:
		r.Word, r.Values = in.Action, valueOf(in.PromptText)
	case storageArgs:
		r.Word, r.Values, r.HasValue = in.Action+" "+in.Kind, valueOf(in.Value), true
	case routeArgs:
		r.Word, r.URL, r.HasValue = in.Action, in.URL, true
	case findArgs:
		r.Text = in.Text
	case extractArgs:
		r.Word, r.Target = in.Kind, nameOf(protocol.Element{Ref: in.Ref, Selector: in.Selector})
	case inspectArgs:
		r.Target = nameOf(in.Element)
	case handoffArgs:
		r.Text = in.Reason
	case videoArgs:
		r.Word = in.Action
	case auditArgs:
		r.Word = in.Kind
	case evaluateArgs, scriptArgs:
		r.IsScript = true
	default:
		r.HasValue = true
	}
	return []history.Request{r}
}

func actionSteps(actions []protocol.Action) (steps []history.Request) {
	for _, a := range actions {
		r := history.Request{
			Action: a.Type, Target: nameOf(a.Element), Onto: nameOf(protocol.Element{Ref: a.TargetRef, Target: a.To}), URL: a.URL, Text: a.Text,
			Values: append(valueOf(a.Value), a.Values...), HasValue: !a.Is(protocol.NeverEdits) || a.Expect != nil && a.Expect.Kind == "value",
		}
		switch chord, err := keyboard.ParseChord(a.Key); {
		case a.Key != "" && err == nil && chord.Types() && chord.Key.Name != "Enter":
			r.Word, r.Values = "a character", []string{chord.Key.Text}
		case a.Key != "":
			r.Word = a.Key
		case a.Credential != "":
			r.Word = "with the credential " + a.Credential
		case a.Checked != nil && !*a.Checked:
			r.Word = "off"
		case a.X != nil && a.Y != nil:
			r.Word = fmt.Sprintf("%s at %g,%g", a.Direction, *a.X, *a.Y)
		case a.MS != nil:
			r.Word = fmt.Sprintf("%d ms", *a.MS)
		case len(a.Files) > 1:
			r.Word = fmt.Sprintf("%d files", len(a.Files))
		default:
			r.Word = a.Direction
		}
		steps = append(steps, r)
	}
	return steps
}

// checkStep tells the first check, and counts the others. What a field is to hold is a typed value.
func checkStep(checks []protocol.Check) history.Request {
	first := checks[0]
	r := history.Request{Action: "verify", Word: first.Kind, Target: nameOf(first.Element)}
	if first.Not {
		r.Word = "not " + r.Word
	}
	if first.Kind != "value" {
		r.Text = strings.Join(append(valueOf(first.Contains), valueOf(first.Value)...), " ")
	}
	if len(checks) > 1 {
		r.Word = fmt.Sprintf("%d checks, first %s", len(checks), r.Word)
	}
	r.HasValue = slices.ContainsFunc(checks, func(c protocol.Check) bool { return c.Kind == "value" })
	return r
}

func nameOf(e protocol.Element) string {
	if e.Ref != "" {
		return "@" + e.Ref
	}
	return cmp.Or(e.Target, e.Selector)
}

func valueOf(text *string) []string {
	if text == nil {
		return nil
	}
	return []string{*text}
}
