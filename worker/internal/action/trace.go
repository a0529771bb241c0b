package action

import (
	"cmp"
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// maxRemembered bounds the refs whose names are kept for a later check that they have gone.
const maxRemembered = 1000

// namings are the searches that a step has begun.
type namings struct {
	element, onto, expect locate.Naming
	// column is where a drag to a column's title lets go.
	column *protocol.Located
}

// nameRef begins to name the element of a ref that is about to be used.
func (a *Actor) nameRef(ctx context.Context, ref string, use inject.Use, need inject.Need) locate.Naming {
	tab, err := a.browser.Active()
	if err != nil || ref == "" {
		return locate.Naming{}
	}
	ctx, cancel := tab.WithTimeout(ctx, a.browser.Settings().Timeout+answerGrace)
	defer cancel()
	subject, err := locate.One(ctx, tab.Main(), protocol.Element{Ref: ref}, use)
	if err != nil {
		return locate.Naming{}
	}
	return locate.StartNaming(ctx, subject, use, need, protocol.Element{})
}

// collect waits for a name, even if the step has been cut short.
func (a *Actor) collect(ctx context.Context, naming locate.Naming, ref string) protocol.Locator {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerGrace)
	defer cancel()
	found := naming.Wait(ctx)
	if ref != "" && found.Target+found.Selector != "" {
		if len(a.names) >= maxRemembered {
			clear(a.names)
		}
		a.names[ref] = found
	}
	return found
}

// finishTrace notes that the step's action was done.
func (s *step) finishTrace(ctx context.Context) {
	s.trace.Acted, s.trace.Hovered = true, s.hasHovered
	waitedFor := s.trace.Element.Located
	s.trace.Element = s.collect(ctx, s.naming.element, s.Ref)
	s.trace.Element.Located = cmp.Or(s.trace.Element.Located, waitedFor)
	if s.Ref == "" && (s.Type == "read" || s.Type == "scroll") {
		s.trace.Element = protocol.Locator{Located: s.trace.Element.Located} // These change no record, so the caller's name will do.
	}
	s.trace.Onto = s.collect(ctx, s.naming.onto, s.TargetRef)
	s.trace.Onto.Located = cmp.Or(s.naming.column, s.trace.Onto.Located)
	if s.Expect != nil {
		s.collect(ctx, s.naming.expect, s.Expect.Ref)
	}
}

func (s *step) traceEffects(began time.Time) {
	s.trace.TookMS = int(time.Since(began).Milliseconds())
	if tab, err := s.browser.Active(); err == nil {
		s.trace.Effects = cmp.Or(s.tab, tab).EffectsSince(s.inputFrom)
	}
}

// saysGone reports whether the check holds of an element that is no longer there to be named.
func saysGone(c protocol.Check) bool {
	return c.Kind == "visible" && c.Not || c.Kind == "count" && (*c.Value == "0") != c.Not
}

// traceCheck returns what a replay needs of a check that has just held.
func (a *Actor) traceCheck(ctx context.Context, c protocol.Check, result protocol.CheckResult) protocol.Locator {
	if c.Ref == "" {
		return protocol.Locator{Located: result.Located}
	}
	name := a.nameCheck(ctx, c)
	if name.Located != nil && result.Located != nil {
		name.Located = new(*name.Located)
		name.Located.Spread, name.Located.Recased = result.Located.Spread, result.Located.Recased
	}
	return name
}

// traceInput notes an input that has worked a part of a widget, or without one the focus.
func (s *step) traceInput(do string, on *protocol.Located, text string) {
	s.trace.Inputs = append(s.trace.Inputs, protocol.WidgetInput{Do: do, On: on, Text: text})
}

// tracedOn runs an input on a part of a widget, and notes it if it was sent.
func (s *step) tracedOn(ctx context.Context, part locate.Subject, do, text string, input func() error) error {
	located := locate.StartLocating(ctx, part)
	err := input()
	if on := located(); err == nil || s.result.Mutation != protocol.MutationNone {
		s.traceInput(do, cmp.Or(on, &protocol.Located{}), text)
	}
	return err
}

// nameCheck names the ref of a check that has just held. What has gone goes by the name that it
// had, if the check holds by that name too.
func (a *Actor) nameCheck(ctx context.Context, c protocol.Check) protocol.Locator {
	if had, ok := a.names[c.Ref]; ok && saysGone(c) {
		renamed := c
		renamed.Element = protocol.Element{Target: had.Target, Selector: had.Selector}
		if verdict, err := a.await(ctx, []protocol.Check{renamed}, "", 0, a.evaluateSole); err == nil && verdict.Passed {
			return had
		}
	}
	need := inject.NeedAny
	if c.Kind == "count" {
		need = inject.NeedSole
	}
	return a.collect(ctx, a.nameRef(ctx, c.Ref, useOfCheck(c), need), c.Ref)
}

// noteField notes the field that the step's text goes into. password is empty for a plain one.
func (s *step) noteField(doc *page.Document, password string) {
	s.trace.Password, s.trace.URLs = password, []string{s.tab.Main().URL(), doc.Frame.URL()}
}
