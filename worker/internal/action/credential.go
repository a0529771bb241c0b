package action

import (
	"context"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// typeCredential names the field that has the focus, if the step names none, so that the value is bound to an element.
func (s *step) typeCredential(ctx context.Context) error {
	if !s.Named() {
		err := s.retry(ctx, func(ctx context.Context) error {
			to, err := s.receiver(ctx, nil)
			if err != nil {
				return err
			}
			handle, err := page.Call(ctx, to.doc, inject.FocusedField())
			s.pinned = new(locate.Held(to.doc, handle))
			return err
		})
		if err != nil {
			return err
		}
	}
	_, err := s.input(ctx, inject.UseFill, inject.EffectEdit, s.fillCredential)
	return err
}

// fillCredential makes the field ready and names it. The supervisor checks the rest, and inserts the value.
func (s *step) fillCredential(ctx context.Context, subject locate.Subject) error {
	doc := subject.Doc
	if err := s.requireFrameUncovered(ctx, subject); err != nil {
		return err
	}
	s.filled[doc], s.edited = true, doc
	field, err := page.Call(ctx, doc, inject.CredentialField(subject.ID))
	if err != nil {
		return err
	}
	defer doc.Release(field)
	fields := []inject.Node{field}
	for len(fields) < protocol.MaxCodeBoxes {
		box, err := page.Call(ctx, doc, inject.NextCodeBox(fields[len(fields)-1]))
		if err != nil {
			return err
		} else if box.ID == "" {
			break
		}
		defer doc.Release(box)
		fields = append(fields, box)
	}
	s.trace.Boxes = len(fields) > 1
	var nodes []int64
	for _, field := range fields {
		node, err := doc.NodeID(ctx, field)
		if err != nil {
			return err
		}
		nodes = append(nodes, int64(node))
		if s.isSecret {
			// Marked beforehand, so that no failure can leave a secret in a field that is read.
			isPassword, err := page.Call(ctx, doc, inject.MarkSecret(field))
			if err != nil {
				return err
			}
			s.noteField(doc, map[bool]string{true: protocol.PasswordReplaced}[isPassword])
		}
	}
	s.sending()
	_, _, err = protocol.Call(ctx, s.host, protocol.HostFillCredential, protocol.CredentialField{
		Step: s.result.Index, Session: doc.Session.ID, FrameID: doc.Frame.ID(), BackendNodeID: nodes[0],
		Boxes: nodes[1:], AsKeys: s.Type == "type",
	})
	if fault.HasCode(err, fault.CredentialOrigin, fault.CredentialUnavailable, fault.PolicyDenied, fault.LimitExceeded) {
		s.result.Mutation = protocol.MutationNone
		for _, field := range fields {
			if s.isSecret {
				_ = page.Do(ctx, doc, inject.UnmarkSecret(field))
			}
		}
	} else if err == nil {
		s.sent()
	}
	return err
}
