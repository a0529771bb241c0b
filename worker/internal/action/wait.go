package action

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// readBytes is what the read steps of a batch share, so that its reply stays under 8 KiB.
const readBytes = 4400

func (s *step) wait(ctx context.Context) error {
	if s.MS != nil {
		return page.Pause(ctx, time.Duration(*s.MS)*time.Millisecond)
	}
	check := protocol.Check{Kind: "visible", Element: s.Element}
	if s.Text != "" {
		check = protocol.Check{Kind: "text", Contains: &s.Text}
	}
	return s.retryAs(ctx, retryOptions{awaitsAbsent: true, onlyLooks: true}, func(ctx context.Context) error {
		if s.metByAlert(ctx, s.tab, check) != "" {
			return nil
		}
		result, err := s.evaluate(ctx, s.tab.Main(), check, true)
		if result.Pass && err == nil {
			s.naming.element, s.trace.Element.Located = s.nameRef(ctx, s.Ref, inject.UseText, inject.NeedAny), result.Located
		}
		if err != nil || result.Pass {
			return err
		}
		if result.Error.Code != fault.CheckFailed {
			return page.Retryable(result.Error)
		}
		code := fault.NotFound
		if s.Named() {
			code = fault.NotVisible
		}
		return page.Retryable(fault.Errorf(code, "%s", result.Error.Message).WithHint("Look at the page, or wait longer with timeout_ms."))
	})
}

func (s *step) read(ctx context.Context) error {
	return s.retryAs(ctx, retryOptions{onlyLooks: true}, func(ctx context.Context) error {
		r := textReader{limit: s.readShare}
		gaps, err := s.readInto(ctx, &r)
		if s.result.Text, s.result.Note = clipBytes(r.text, s.readShare), ""; len(gaps) > 0 {
			s.result.Note = "not read: " + gaps.String()
		}
		return err
	})
}

func (s *step) readInto(ctx context.Context, r *textReader) (locate.Gaps, error) {
	if !s.Named() {
		return locate.EachDocument(ctx, s.tab.Main(), r.visit)
	}
	subject, err := s.locate(ctx, inject.UseText)
	if err == nil {
		r.text, err = page.Call(ctx, subject.Doc, inject.ReadText(subject.ID, r.limit))
	}
	if err != nil {
		return nil, err
	}
	return locate.EachDocumentIn(ctx, subject, r.visit)
}

// textReader adds the visible text of documents to its own, up to about limit, and notes their frames.
type textReader struct {
	text   string
	limit  int
	frames []string
}

func (r *textReader) visit(ctx context.Context, doc *page.Document) error {
	room := r.limit - cut.Len(r.text)
	if room <= 1 && cut.EndsInCut(r.text) {
		return nil
	}
	more, err := page.Call(ctx, doc, inject.ReadText(inject.Subject{}, max(room, 1)))
	if r.frames = append(r.frames, doc.Frame.ID()); more != "" {
		r.text = strings.TrimSpace(r.text + "\n\n" + more)
	}
	return err
}

// clipBytes counts a line's end as three bytes, for the reply indents each line.
func clipBytes(text string, limit int) string {
	return cut.Weighed(text, limit, func(r rune) int {
		if r == '\n' {
			return 3
		}
		return utf8.RuneLen(r)
	})
}
