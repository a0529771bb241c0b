package action

import (
	"context"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// askChooser has a model settle the target that plain matching could not, for the reason given. The
// step then goes on as if it had been given that control's ref.
func (s *step) askChooser(ctx context.Context, use inject.Use, reason *fault.Error) error {
	s.mayChoose = false
	reading, cancel := s.tab.WithTimeout(ctx, s.browser.Settings().Timeout+answerGrace)
	candidates, err := locate.Candidates(reading, s.tab.Main(), s.Target, use)
	cancel()
	if err != nil || len(candidates.Controls) == 0 {
		return reason
	}
	candidates.Step = s.result.Index
	answer, err := callHost(ctx, s, protocol.HostChoose, candidates)
	if err != nil {
		return err
	}
	if answer.Ref == "" {
		return reason.WithMessage("%s %s", reason.Message, answer.Doubt)
	}
	s.Element, s.trace.Chosen = protocol.Element{Ref: answer.Ref}, true
	return nil
}

// compose has a model write the step's value, once its field could take one.
func (s *step) compose(ctx context.Context) (string, error) {
	var field protocol.ComposeField
	var subject locate.Subject
	err := s.retry(ctx, func(ctx context.Context) (err error) {
		if subject, err = s.locate(ctx, inject.UseFill); err != nil {
			return err
		}
		if field, err = page.Call(ctx, subject.Doc, inject.FieldToCompose(subject.ID)); err != nil {
			return err
		}
		r := textReader{text: field.PageText, limit: protocol.MaxPageText, frames: []string{subject.Doc.Frame.ID()}}
		gaps, err := locate.EachDocument(ctx, s.tab.Main(), r.visit)
		gaps.Readable().Warn()
		field.PageText = r.text
		field.PageContext = protocol.PageContext{Step: s.result.Index, URL: s.tab.Main().URL(), Frames: r.frames}
		return err
	})
	if err != nil {
		return "", err
	}
	// By the time the model answers, the same words may name another record's field.
	s.pinned = &subject
	return callHost(ctx, s, protocol.HostCompose, field)
}
