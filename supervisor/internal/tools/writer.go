package tools

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
)

const (
	maxTitleBytes = 160
	maxURLBytes   = 300
)

// Writer builds a reply's text.
type Writer struct {
	filter  release.Filter
	outcome Outcome
	text    strings.Builder
	// toldEvents is set once the events have been written.
	toldEvents bool
}

// Line writes a line of ours. A page's words must go through clip first, unless they are in an error.
func (w *Writer) Line(format string, args ...any) {
	for i, arg := range args {
		if err, isError := arg.(*fault.Error); isError {
			args[i] = w.filter.Sentence(err.Error())
		}
	}
	fmt.Fprintf(&w.text, format, args...)
	w.text.WriteByte('\n')
}

// block writes lines that the worker has laid out and escaped.
func (w *Writer) block(text string) {
	if text = strings.TrimRight(text, "\n"); text != "" {
		w.text.WriteString(w.filter.Page(text))
		w.text.WriteByte('\n')
	}
}

// Indented writes a page's text so that none of its lines can pass for one of ours.
func (w *Writer) Indented(text string) {
	for line := range strings.Lines(w.filter.Page(text)) {
		w.pageLine(strings.TrimSuffix(line, "\n"))
	}
}

// pageLine writes one clean line of a page, which can pass neither for a control nor for a line of ours.
func (w *Writer) pageLine(text string) {
	if text == "" {
		w.Line("")
		return
	}
	text = escapeLookalikes(text)
	if strings.HasPrefix(text, "…") {
		text = `\` + text
	}
	w.Line("  %s", strings.NewReplacer("\n", " ", "\u2028", " ", "\u2029", " ").Replace(text))
}

// clip puts a page's words on one line of about limit bytes. It redacts first, so that no secret
// is cut or respaced out of recognition.
func (w *Writer) clip(text string, limit int) string {
	return oneLine(w.filter.Page(text), limit)
}

// Sentence is clip for a sentence of ours, which may quote a page.
func (w *Writer) Sentence(text string, limit int) string {
	return oneLine(w.filter.Sentence(text), limit)
}

// word is clip for what should be one of our own words, or an id.
func (w *Writer) word(text string) string {
	return oneLine(w.filter.Own(text), maxWordBytes)
}

func oneLine(text string, limit int) string {
	return escapeLookalikes(clip.Bytes(strings.Join(strings.Fields(text), " "), limit))
}

// controlLike matches what escapeText in the worker's format.js escapes. That cannot be used here,
// because redaction must come first.
var controlLike = sync.OnceValues(func() (anywhere, afterNoWord *regexp.Regexp) {
	return regexp.MustCompile(`[\[［][\s\pZ\pM\p{Cf}]*\p{Nd}+(?:[\s\pZ\p{Cf}]+\pL|[\s\pZ\p{Cf}]*[:：][\s\pZ])`),
		regexp.MustCompile(`(^|[^\w\])\\])([\[［][\s\pZ]*\p{Nd}+[\s\pZ]*:)`)
})

// escapeLookalikes keeps text such as "[7 button: Pay]" from passing for a control.
func escapeLookalikes(text string) string {
	anywhere, afterNoWord := controlLike()
	return afterNoWord.ReplaceAllString(anywhere.ReplaceAllString(text, `\$0`), `$1\$2`)
}

// snapshot writes a page under its header line, or only what changed on it.
func (w *Writer) snapshot(s *protocol.Snapshot) {
	switch {
	case s == nil:
		return
	case s.Diff != nil:
		if w.block(s.Text); strings.TrimRight(s.Text, "\n") == "" {
			w.Line("no visible change")
		}
		return
	}
	place := ""
	if len(s.Tabs) > 1 {
		place = fmt.Sprintf(", tab %s of %d", s.TabID, len(s.Tabs))
	}
	w.Line("%s | session %s, snapshot %s%s", w.page(s.Title, s.URL), s.SessionID, s.ID, place)
	w.block(s.Text)
}

func (w *Writer) page(title, url string) string {
	return cmp.Or(w.clip(title, maxTitleBytes), "(no title)") + " | " + w.clip(url, maxURLBytes)
}

// snapshotResult is the reply of a tool whose whole result is a snapshot.
type snapshotResult struct{ protocol.Snapshot }

func (r snapshotResult) Render(w *Writer) {
	// The header says as much.
	w.outcome.Events = slices.DeleteFunc(slices.Clone(w.outcome.Events), func(e protocol.Event) bool {
		return e.Kind == protocol.EventNavigation && e.URL == r.URL && e.Status == 0 && r.Diff == nil
	})
	w.snapshot(&r.Snapshot)
}
