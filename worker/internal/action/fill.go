package action

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

func (s *step) fill(ctx context.Context) error {
	if s.Credential != "" {
		_, err := s.input(ctx, observe.UseFill, editing, s.fillCredential)
		return err
	}
	if s.Compose != "" {
		composed, err := s.compose(ctx)
		if err != nil {
			return err
		}
		s.Value = &composed
	}
	value := strings.ReplaceAll(*s.Value, "\r\n", "\n")
	acted, err := s.input(ctx, observe.UseFill, editing, func(ctx context.Context, subject observe.Subject) error { return s.fillWith(ctx, subject, value) })
	if err != nil {
		return err
	}
	s.result.Note, err = readBack[string](ctx, s, acted.Doc, "readBack", value)
	return err
}

// fillWith is one attempt at replacing a field's content.
func (s *step) fillWith(ctx context.Context, subject observe.Subject, value string) error {
	if err := s.requireFrameUncovered(ctx, subject); err != nil {
		return err
	}
	s.filled[subject.Doc], s.sequel = true, page.NewSequel(subject.Doc, "readBack", value)
	ready, err := mutating[struct {
		State    string `json:"state"`
		Password string `json:"password"`
	}](ctx, s, subject.Doc, "prepareFill", map[string]any{"subject": subject, "value": value, "isComposed": s.Compose != ""})
	if err != nil {
		return err
	}
	s.noteField(subject.Doc, ready.Password)
	if ready.State == "assigned" {
		s.sent()
		return nil
	}
	return s.send(ctx, subject.Doc, "keys", func(ctx context.Context) error {
		if ready.State == "editor" {
			// An editor keeps its own selection, which only its own shortcut reaches.
			if err := s.strikeNamed(ctx, keyboard.ShortcutModifier()+"+a"); err != nil {
				return err
			}
		}
		if value == "" {
			return s.strikeNamed(ctx, "Backspace")
		}
		if ready.State == "editor" {
			if pasted, err := page.Call[bool](ctx, subject.Doc, "pasteIntoEditor", value); pasted || err != nil {
				return err
			}
		}
		_, err := cdp.Call(ctx, s.tab.Session(), input.InsertText, input.InsertTextParams{Text: value})
		return err
	})
}

// mutating calls a page function that may change the control itself. If its answer is lost, so is
// the knowledge of whether it did.
func mutating[R any](ctx context.Context, s *step, doc *page.Document, function string, args ...any) (R, error) {
	if ctx.Err() != nil || !doc.IsCurrent() {
		return *new(R), cmp.Or(context.Cause(ctx), page.ErrDocumentGone)
	}
	result, err := page.Call[R](ctx, doc, function, args...)
	if errors.Is(err, page.ErrDocumentGone) {
		s.sending()
		return result, errReplaced()
	}
	if err != nil && ctx.Err() != nil {
		s.sending()
	}
	return result, err
}

// fillCredential makes the field ready and names it. The supervisor checks the rest, and inserts the value.
func (s *step) fillCredential(ctx context.Context, subject observe.Subject) error {
	doc := subject.Doc
	if err := s.requireFrameUncovered(ctx, subject); err != nil {
		return err
	}
	s.filled[doc] = true
	field, err := page.Call[page.Object](ctx, doc, "credentialField", subject)
	if err != nil {
		return err
	}
	defer doc.Release(field)
	node, err := doc.NodeID(ctx, field)
	if err != nil {
		return err
	}
	if s.isSecret {
		// Marked beforehand, so that no failure can leave a secret in a field that is read.
		isPassword, err := page.Call[bool](ctx, doc, "markSecret", field)
		if err != nil {
			return err
		}
		s.noteField(doc, map[bool]string{true: protocol.PasswordReplaced}[isPassword])
	}
	s.sending()
	_, _, err = protocol.Call(ctx, s.host, protocol.HostFillCredential, protocol.CredentialField{Step: s.result.Index, Session: doc.Session.ID, FrameID: doc.Frame.ID(), BackendNodeID: int64(node)})
	if fault.HasCode(err, fault.CredentialOrigin, fault.CredentialUnavailable, fault.PolicyDenied, fault.LimitExceeded) {
		s.result.Mutation = protocol.MutationNone
		if s.isSecret {
			_ = page.Do(ctx, doc, "unmarkSecret", field)
		}
	} else if err == nil {
		s.sent()
	}
	return err
}
