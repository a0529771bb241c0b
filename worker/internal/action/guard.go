package action

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	// verdictGrace is how long a guard may still report once its page has begun to leave.
	verdictGrace = 250 * time.Millisecond
	// bystanderWait is how long a frame that is not acted in may hold up an input.
	bystanderWait = 500 * time.Millisecond
)

// verdict is what a document's guard saw of an input.
type verdict struct {
	Landed  bool          `json:"landed"`
	Stopped *page.Problem `json:"stopped"`
	Note    string        `json:"note"`
}

// guard is a guard that a page function has set in doc, with those against its input in the other frames.
type guard struct {
	doc        *page.Document
	verdict    page.Running[verdict]
	bystanders map[*page.Document]page.Running[verdict]
}

// guardOthers makes every other frame swallow input of the kind: pointer or keys.
func (s *step) guardOthers(ctx context.Context, doc *page.Document, input string) *guard {
	g := &guard{doc: doc, verdict: page.Start[verdict](doc, "verdict"), bystanders: map[*page.Document]page.Running[verdict]{}}
	// Input overtakes calls. Once a later call is answered, the verdict's is waiting in the page,
	// and cannot be lost to a navigation that the input starts. Any failure shows again in send.
	_ = page.Do(ctx, doc, "nextFreeRef")
	ctx, cancel := context.WithTimeout(ctx, bystanderWait)
	defer cancel()
	for _, other := range s.tab.Documents() {
		if other == doc {
			continue
		}
		if page.Do(ctx, other, "guardAgainst", input) == nil {
			g.bystanders[other] = page.Start[verdict](other, "verdict")
		} else {
			page.Tell(other, "disarm")
		}
	}
	return g
}

// release takes the guards down.
func (g *guard) release() {
	page.Tell(g.doc, "disarm")
	for other := range g.bystanders {
		page.Tell(other, "disarm")
	}
}

// send runs input of the kind, pointer or keys, under the guard that is set in doc, and judges where
// it went. An input that was swallowed whole has changed nothing, so its reason may be Passing.
func (s *step) send(ctx context.Context, doc *page.Document, kind string, input func(context.Context) error) error {
	g := s.guardOthers(ctx, doc, kind)
	before := s.result.Mutation
	if s.tab.IsLeaving(g.doc.Frame) || !g.doc.IsCurrent() || ctx.Err() != nil {
		g.release()
		return cmp.Or(context.Cause(ctx), page.ErrDocumentGone)
	}
	s.sending()
	err := input(ctx)
	// A guard that saw its last event has taken itself down.
	if g.verdict.Answered() && len(g.bystanders) == 0 {
		if v, lost := g.verdict.Wait(ctx); err == nil && lost == nil && v.Landed && v.Stopped == nil {
			s.landed(v)
			return nil
		}
	}
	g.release()
	if err != nil {
		return err
	}
	ctx, stop := s.tab.UntilLeaving(ctx, g.doc.Frame, verdictGrace)
	defer stop()
	v, err := g.verdict.Wait(ctx)
	if closed := context.Cause(ctx); err != nil && ipc.HasCode(closed, ipc.TabNotFound) {
		return closed
	}
	if errors.Is(err, page.ErrDocumentGone) && s.isTyping {
		v, err = verdict{Landed: true}, nil // Its last key sent the form.
	}
	if errors.Is(err, page.ErrDocumentGone) {
		return ipc.Errorf(ipc.ActionFailed, "The page was replaced just as the input was sent.").WithHint("Look at the page before you repeat this.")
	}
	if err != nil {
		return err
	}
	if v.Stopped == nil && (!v.Landed || s.isTyping) {
		v.Stopped = g.swallowedElsewhere(ctx)
	}
	switch {
	case v.Stopped == nil && v.Landed:
		s.landed(v)
		return nil
	case v.Stopped == nil:
		return ipc.Errorf(ipc.ActionFailed, "The element saw no input; something that may not be read lies over it, or has the focus.").WithHint("Look at the page before you repeat this.")
	case v.Landed:
		return &v.Stopped.Error
	}
	s.result.Mutation = before
	return v.Stopped.Err()
}

func (s *step) landed(v verdict) {
	s.sent()
	s.result.Note = v.Note
}

func (g *guard) swallowedElsewhere(ctx context.Context) *page.Problem {
	ctx, cancel := context.WithTimeout(ctx, bystanderWait)
	defer cancel()
	for _, running := range g.bystanders {
		if v, err := running.Wait(ctx); err == nil && v.Stopped != nil {
			return v.Stopped
		}
	}
	return nil
}
