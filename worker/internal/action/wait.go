package action

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// readBytes is what the read steps of a batch share, so that its reply stays under 8 KiB.
const readBytes = 4400

func (s *step) wait(ctx context.Context) error {
	if s.MS != nil {
		return page.Pause(ctx, time.Duration(*s.MS)*time.Millisecond)
	}
	check := ipc.Check{Kind: "visible", Element: s.Element}
	if s.Text != "" {
		check = ipc.Check{Kind: "text", Contains: &s.Text}
	}
	return s.retryAs(ctx, manner{insists: true, onlyLooks: true}, func(ctx context.Context) error {
		result, err := evaluate(ctx, s.tab.Main(), check, true)
		if result.Pass && err == nil {
			s.naming.element = s.nameRef(ctx, s.Ref, observe.UseText, observe.AnyName)
		}
		if err != nil || result.Pass {
			return err
		}
		if result.Error.Code != ipc.CheckFailed {
			return page.Passing{Reason: result.Error}
		}
		code := ipc.NotFound
		if s.Named() {
			code = ipc.NotVisible
		}
		return page.Passing{Reason: ipc.Errorf(code, "%s", result.Error.Message).WithHint("Look at the page, or wait longer with timeout_ms.")}
	})
}

func (s *step) read(ctx context.Context) error {
	return s.retryAs(ctx, manner{onlyLooks: true}, func(ctx context.Context) (err error) {
		var text string
		if s.Named() {
			text, err = s.elementText(ctx)
		} else {
			text, _, err = s.pageText(ctx, "", s.readShare)
		}
		s.result.Text = clipBytes(text, s.readShare)
		return err
	})
}

func (s *step) elementText(ctx context.Context) (string, error) {
	query := map[string]any{"limit": s.readShare}
	doc, err := s.scope(ctx, query)
	if err != nil {
		return "", err
	}
	return page.Call[string](ctx, doc, "readText", query)
}

// pageText adds the visible text of the page and its frames to text, up to about limit, and names the frames.
func (s *step) pageText(ctx context.Context, text string, limit int) (_ string, frames []string, err error) {
	err = observe.EachDocument(ctx, s.tab.Main(), func(ctx context.Context, doc *page.Document) error {
		room := limit - len(text)
		if room <= 1 {
			return nil
		}
		more, err := page.Call[string](ctx, doc, "readText", map[string]any{"limit": room})
		text, frames = strings.TrimSpace(text+"\n\n"+more), append(frames, doc.Frame.ID())
		return err
	})
	return text, frames, err
}

// clipBytes counts a line's end as three bytes, for the reply indents each line.
func clipBytes(text string, limit int) string {
	for at, char := range text {
		if limit -= utf8.RuneLen(char); char == '\n' {
			limit -= 2
		}
		if limit < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
