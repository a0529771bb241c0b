package action

import (
	"context"
	"strings"

	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// harmless is the effect of an input that is not announced.
const harmless inject.Effect = ""

func effectOfPress(c keyboard.Chord) inject.Effect {
	switch {
	case c.Key.Name == "Enter" && c.Bits()&(keyboard.ModifierBit("Control")|keyboard.ModifierBit("Meta")) != 0:
		return inject.EffectShortcut
	case c.Key.Name == "Enter":
		return inject.EffectEnter
	case c.Key.Name == " ":
		return inject.EffectSpace
	}
	return inject.EffectEdit
}

// effectOfTyping is that of the text up to its first tab, which leaves the field.
func effectOfTyping(text string) inject.Effect {
	text, _, _ = strings.Cut(text, "\t")
	if strings.ContainsAny(text, "\r\n") {
		return inject.EffectEnter
	}
	return inject.EffectSpace
}

// agreement is what the supervisor last agreed to.
type agreement struct {
	doc              *page.Document
	identity, stakes string
	// anyStakes says that it has agreed to two sets of stakes, so that they do not bind this input.
	anyStakes bool
}

func (s *step) announceOn(ctx context.Context, subject locate.Subject, use inject.Use, what inject.Effect) error {
	_, err := s.announce(ctx, subject.Doc, what, func(withStakes bool) inject.Call[inject.Recipient] {
		return inject.RecipientOf(subject.ID, use, what, withStakes)
	})
	return err
}

func (s *step) announceUntargeted(ctx context.Context, to inputTarget, what inject.Effect) (locate.Subject, error) {
	return s.announce(ctx, to.doc, what, func(withStakes bool) inject.Call[inject.Recipient] {
		return inject.UntargetedRecipient(to.at, what, withStakes)
	})
}

type recipientQuery func(withStakes bool) inject.Call[inject.Recipient]

// announce returns once the supervisor has agreed to the recipient that the page function names.
// The page goes on meanwhile, so it is asked again until it names the one that was agreed to.
func (s *step) announce(ctx context.Context, doc *page.Document, what inject.Effect, ask recipientQuery) (locate.Subject, error) {
	for {
		now, err := page.Call(ctx, doc, ask(!s.Is(protocol.Repeatable) && !s.agreed.anyStakes))
		subject := locate.Held(doc, now.Handle)
		isSame := s.agreed.doc == doc && s.agreed.identity == now.Identity
		switch {
		// An earlier part of the step has itself changed the stakes.
		case err != nil, isSame && (s.agreed.anyStakes || s.isPart || s.agreed.stakes == now.Stakes.Key):
			return subject, err
		case s.agreed.anyStakes:
			s.agreed = agreement{} // Another control's must be read.
			continue
		}
		_, err = callHost(ctx, s, protocol.HostAnnounce, protocol.Announcement{
			Step: s.result.Index, Frame: doc.Frame.ID(), URL: s.tab.Main().URL(), Role: now.Role, Name: now.Name,
			Form: now.Form, Enter: what == inject.EffectEnter, Stakes: now.Stakes, Earlier: s.batch.Traces,
		})
		if err != nil {
			return subject, err
		}
		s.agreed = agreement{doc: doc, identity: now.Identity, stakes: now.Stakes.Key, anyStakes: isSame}
	}
}

// needsAnnouncing reports whether an action may send input that its handler does not announce.
func needsAnnouncing(actionType string) bool {
	t := protocol.TypeOf(actionType)
	return !t.Has(protocol.SendsNoInput) && !t.Has(protocol.AnnouncesItself)
}

// announceStep announces such an action as a click on its element, or else as Enter in the focus.
func (s *step) announceStep(ctx context.Context) error {
	return s.retry(ctx, func(ctx context.Context) error {
		if s.Named() {
			subject, err := s.locate(ctx, inject.UseText)
			if err == nil {
				err = s.announceOn(ctx, subject, inject.UseText, inject.EffectClick)
			}
			return err
		}
		to, err := s.receiver(ctx, nil)
		if err == nil {
			_, err = s.announceUntargeted(ctx, to, inject.EffectShortcut)
		}
		return err
	})
}

// callHost asks the supervisor for what may take a person's or a model's time, which no limit counts.
func callHost[A, R any](ctx context.Context, s *step, op protocol.Op[A, R], args A) (R, error) {
	defer s.watch.Stop()()
	result, _, err := protocol.Call(ctx, s.host, op, args)
	return result, err
}
