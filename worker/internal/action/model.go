package action

import (
	"context"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// askChooser has a model settle the target that plain matching could not, for the reason given. The
// step then goes on as if it had been given that control's ref.
func (s *step) askChooser(ctx context.Context, use observe.Use, reason *fault.Error) error {
	s.mayChoose = false
	reading, cancel := s.tab.Use(ctx, s.browser.Settings().Timeout+answerGrace)
	candidates, err := observe.Candidates(reading, s.tab.Main(), s.Target, use)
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
		return fault.Errorf(reason.Code, "%s %s", reason.Message, answer.Doubt).WithHint("%s", reason.Hint)
	}
	s.Element, s.trace.Chosen = protocol.Element{Ref: answer.Ref}, true
	return nil
}

// compose has a model write the step's value, once its field could take one.
func (s *step) compose(ctx context.Context) (string, error) {
	var field protocol.ComposeField
	var subject observe.Subject
	err := s.retry(ctx, func(ctx context.Context) (err error) {
		if subject, err = s.locate(ctx, observe.UseFill); err != nil {
			return err
		}
		if field, err = page.Call[protocol.ComposeField](ctx, subject.Doc, "fieldToCompose", subject); err != nil {
			return err
		}
		r := textReader{text: field.PageText, limit: protocol.MaxPageText, frames: []string{subject.Doc.Frame.ID()}}
		gaps, err := observe.EachDocument(ctx, s.tab.Main(), r.visit)
		gaps.Readable().Warn()
		field.PageText = r.text
		field.Showing = protocol.Showing{Step: s.result.Index, URL: s.tab.Main().URL(), Frames: r.frames}
		return err
	})
	if err != nil {
		return "", err
	}
	// By the time the model answers, the same words may name another record's field.
	s.pinned = &subject
	return callHost(ctx, s, protocol.HostCompose, field)
}
