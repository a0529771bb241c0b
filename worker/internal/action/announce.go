package action

import (
	"context"
	"strings"

	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// effect is what an input does to the control that gets it.
type effect string

const (
	harmless  effect = "" // it is not announced
	clicking  effect = "click"
	editing   effect = "edit"
	entering  effect = "enter"
	spacing   effect = "space"
	commanded effect = "shortcut" // Enter with Control or Meta, which also sends a text area's form
)

func effectOfPress(c keyboard.Chord) effect {
	switch {
	case c.Key.Name == "Enter" && c.Bits()&(keyboard.ModifierBit("Control")|keyboard.ModifierBit("Meta")) != 0:
		return commanded
	case c.Key.Name == "Enter":
		return entering
	case c.Key.Name == " ":
		return spacing
	}
	return editing
}

// effectOfTyping is that of the text up to its first tab, which leaves the field.
func effectOfTyping(text string) effect {
	text, _, _ = strings.Cut(text, "\t")
	if strings.ContainsAny(text, "\r\n") {
		return entering
	}
	return spacing
}

// recipient is the control that an input would operate.
type recipient struct {
	Identity string              `json:"identity"` // changes when the rest does, clocks aside
	Role     string              `json:"role"`
	Name     string              `json:"name"`
	Form     *protocol.Form      `json:"form"`
	Stakes   protocol.PageStakes `json:"stakes"`
	Handle   int                 `json:"handle"`
}

// agreement is what the supervisor last agreed to.
type agreement struct {
	doc              *page.Document
	identity, stakes string
	// anyStakes says that it has agreed to two sets of stakes, so that they do not bind this input.
	anyStakes bool
}

// announce returns once the supervisor has agreed to the recipient that the page function names.
// The page goes on meanwhile, so it is asked again until it names the one that was agreed to.
func (s *step) announce(ctx context.Context, doc *page.Document, what effect, function string, query map[string]any) (observe.Subject, error) {
	query["effect"] = what
	for {
		query["withStakes"] = !s.Is(protocol.Repeatable) && !s.agreed.anyStakes
		now, err := page.Call[recipient](ctx, doc, function, query)
		subject := observe.Subject{Doc: doc, Handle: now.Handle}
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
			Step: s.result.Index, Frame: doc.Frame.ID(), URL: s.tab.Main().URL(), Role: now.Role, Name: now.Name, Form: now.Form, Enter: what == entering,
			Stakes: now.Stakes, Earlier: s.batch.Traces,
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
			subject, err := s.locate(ctx, observe.UseText)
			if err == nil {
				_, err = s.announce(ctx, subject.Doc, clicking, "recipientOf", map[string]any{"subject": subject, "use": observe.UseText})
			}
			return err
		}
		to, err := s.receiver(ctx, nil)
		if err == nil {
			_, err = s.announce(ctx, to.doc, commanded, "untargetedRecipient", map[string]any{"at": to.at})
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
