package action

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	// personInputWait is how long a person's next input waits for the page to have taken the last.
	personInputWait = 2 * time.Second
	// personTextWait is how long their text waits for a page that must answer first, before it is refused.
	personTextWait = 5 * time.Second
)

// Person passes on the input of a person who has taken over. They see what they aim at, so it needs no guard.
type Person struct {
	Browser     *page.Browser
	noPasswords bool
	// wasLate says that a document may not follow them yet, and so would not tell of a secret.
	wasLate bool
	// busy is a tab that has not answered an input, and may yet take it.
	busy *page.Tab
}

// TakeOver begins their control.
func (p *Person) TakeOver(ctx context.Context, args protocol.TakeOverArgs) (protocol.None, error) {
	p.noPasswords, p.busy = args.NoPasswords, nil
	p.Browser.Lend()
	p.wasLate = !p.Browser.AwaitFollowed(ctx)
	return protocol.None{}, nil
}

// Input does one thing that they did.
func (p *Person) Input(ctx context.Context, in protocol.Input) (none protocol.None, err error) {
	b := p.Browser
	switch in.Type {
	case protocol.InputGo:
		_, err = b.Navigate(ctx, in.Text, "", b.Settings().Timeout)
	case protocol.InputGoTo:
		_, err = b.Navigate(ctx, "goto", in.Text, b.Settings().Timeout)
	case protocol.InputDialog:
		b.AnswerOpenDialog(in.Accept, &in.Text)
	case protocol.InputTab:
		var tab *page.Tab
		if tab, err = b.Tab(in.Text); err == nil {
			tab.Activate()
		}
	default:
		err = p.send(ctx, in)
	}
	// The person sees these, or the input has been sent all the same.
	if errors.Is(err, page.ErrDocumentGone) ||
		fault.HasCode(err, fault.DialogOpen, fault.WriteHeld, fault.PageCrashed, fault.PageUnresponsive, fault.TabNotFound) {
		return none, nil
	}
	return none, err
}

// Typed serves OpTyped.
func (p *Person) Typed(ctx context.Context, areLast bool) ([]protocol.TypedSecret, error) {
	if areLast && !p.awaitKeys(ctx, personInputWait) {
		return nil, fault.Errorf(fault.PageUnresponsive, "The page has not yet taken what you typed, so that cannot be hidden.").
			WithHint("Wait a little or reload it, and hand back again.")
	}
	return p.Browser.TakeTyped(ctx), nil
}

// awaitKeys reports whether the page has taken all their keys.
func (p *Person) awaitKeys(ctx context.Context, limit time.Duration) bool {
	if p.busy == nil {
		return true
	}
	ctx, cancel := p.busy.WithTimeout(ctx, limit)
	defer cancel()
	// Keys are answered in order.
	_, err := cdp.Call(ctx, p.busy.Session(), input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyUp", Key: "Unidentified"})
	return !fault.HasCode(err, fault.PageUnresponsive)
}

// recipientOf returns the document that has the focus, if any, once that follows the person and may take the text.
func (p *Person) recipientOf(ctx context.Context, tab *page.Tab, in protocol.Input) (*page.Document, error) {
	silent := fault.Errorf(fault.ActionFailed, "The page does not answer. Nothing was typed.").WithHint("Wait a little, or reload it.")
	// A paste is a call, which would overtake keys.
	if in.Type == protocol.InputPaste && p.busy == tab && !p.awaitKeys(ctx, personTextWait) {
		return nil, silent
	}
	ctx, cancel := tab.WithTimeout(ctx, personTextWait)
	defer cancel()
	switch doc, isPassword := focusIn(ctx, tab); {
	case ctx.Err() != nil:
		return nil, silent
	case isPassword && p.noPasswords:
		const why = "The agent has run a script in this session, which could read a password. Nothing was typed."
		return nil, fault.Errorf(fault.PolicyDenied, why).WithHint("Have it open a new session to sign in, or start it with --script always.")
	default:
		return doc, nil
	}
}

func (p *Person) send(ctx context.Context, in protocol.Input) (err error) {
	tab, err := p.Browser.Active()
	if err != nil {
		return err
	}
	defer func() {
		if in.Text != "" && fault.HasCode(err, fault.PageUnresponsive) {
			p.busy = tab
		}
	}()
	if in.Type != protocol.InputMove && in.Type != protocol.InputWheel && !p.Browser.AwaitFollowed(ctx) {
		p.wasLate = true
	}
	var doc *page.Document
	if in.Type == protocol.InputPaste || in.Type == protocol.InputText && (p.noPasswords || p.wasLate) {
		if doc, err = p.recipientOf(ctx, tab, in); err != nil {
			return err
		}
	}
	ctx, cancel := tab.WithTimeout(ctx, personInputWait)
	defer cancel()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	switch in.Type {
	case protocol.InputKey:
		chord, invalid := keyboard.ParseChord(strings.Join(append(modifiersOf(in), in.Text), "+"))
		if invalid != nil {
			return invalid
		}
		return pressAll(ctx, tab, chord)
	case protocol.InputText:
		var chords []keyboard.Chord
		for _, char := range in.Text {
			chords = append(chords, keyboard.Chord{Key: keyboard.KeyFor(char)})
		}
		return pressAll(ctx, tab, chords...)
	case protocol.InputPaste:
		if doc == nil {
			if doc, err = tab.Main().Document(ctx); err != nil {
				return err
			}
		}
		return page.Do(ctx, doc, inject.PasteForPerson(in.Text))
	}
	return sendMouse(ctx, tab, in)
}

func modifiersOf(in protocol.Input) (names []string) {
	for name, isHeld := range map[string]bool{keyboard.ShortcutModifier(): in.Shortcut, "Alt": in.Alt, "Shift": in.Shift} {
		if isHeld {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func pressAll(ctx context.Context, tab *page.Tab, chords ...keyboard.Chord) error {
	var sent []*cdp.Pending[cdproto.Empty]
	for _, chord := range chords {
		down, up := keyEvents(chord)
		for _, event := range append(down, up...) {
			sent = append(sent, cdp.Start(tab.Session(), input.DispatchKeyEvent, event))
		}
	}
	return waitAll(ctx, sent...)
}

func sendMouse(ctx context.Context, tab *page.Tab, in protocol.Input) error {
	event := input.DispatchMouseEventParams{X: in.X, Y: in.Y, Button: input.MouseButton(in.Button), Buttons: in.Buttons, ClickCount: in.Clicks}
	for _, name := range modifiersOf(in) {
		event.Modifiers |= keyboard.ModifierBit(name)
	}
	switch in.Type {
	case protocol.InputDown:
		event.Type = "mousePressed"
	case protocol.InputUp:
		event.Type = "mouseReleased"
	case protocol.InputWheel:
		return tab.SendWheel(ctx, inject.Point(in.Spot), in.DeltaX, in.DeltaY)
	case protocol.InputMove:
		// Its answer comes only with the next frame, which a click should not wait for.
		event.Type = "mouseMoved"
		cdp.Post(tab.Session(), input.DispatchMouseEvent, event)
		return nil
	default:
		return fault.Errorf(fault.InvalidArgument, "There is no input %.20q.", in.Type).WithHint("Reload the page.")
	}
	_, err := cdp.Call(ctx, tab.Session(), input.DispatchMouseEvent, event)
	return err
}

// focusIn returns the document with the focused element. A person may type where the agent may not read.
func focusIn(ctx context.Context, tab *page.Tab) (_ *page.Document, isPassword bool) {
	for _, doc := range tab.AllDocuments() {
		if focus, err := page.Call(ctx, doc, inject.FocusOfPerson()); err == nil && focus.IsHere {
			return doc, focus.IsPassword
		}
	}
	return nil, false
}

// Point gives the element at a position its ref. It needs no control, and sends the page nothing.
func (p *Person) Point(ctx context.Context, at protocol.Spot) (protocol.Pointed, error) {
	return page.Read(ctx, p.Browser, func(ctx context.Context, tab *page.Tab) (protocol.Pointed, error) {
		for frame, inner := tab.Main(), inject.Point(at); ; {
			found, err := page.CallIn(ctx, frame.Prepared, inject.PointedAt(inner))
			if err != nil || found.Frame == "" {
				corner := protocol.Spot{X: found.X + at.X - inner.X, Y: found.Y + at.Y - inner.Y}
				return protocol.Pointed{Ref: found.Ref, Element: found.Element, Spot: corner, Width: found.Width, Height: found.Height}, err
			}
			if frame, err = tab.Frame(found.Frame); err != nil {
				return protocol.Pointed{}, page.ErrDocumentGone
			}
			inner = found.At
		}
	})
}
