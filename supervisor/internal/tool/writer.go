package tool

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
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const (
	maxTitleBytes = 160
	maxURLBytes   = 300
)

// writer builds a reply's text.
type writer struct {
	vault   *credential.Vault
	outcome outcome
	text    strings.Builder
	// toldEvents is set once the events have been written.
	toldEvents bool
}

// line writes a line of ours. A page's words must go through clip first, unless they are in an error.
func (w *writer) line(format string, args ...any) {
	for i, arg := range args {
		if err, isError := arg.(*fault.Error); isError {
			args[i] = clean(w.vault.RedactSentence, err.Error())
		}
	}
	fmt.Fprintf(&w.text, format, args...)
	w.text.WriteByte('\n')
}

// block writes lines that the worker has laid out and escaped.
func (w *writer) block(text string) {
	if text = strings.TrimRight(text, "\n"); text != "" {
		w.text.WriteString(clean(w.vault.Redact, text))
		w.text.WriteByte('\n')
	}
}

// indented writes a page's text so that none of its lines can pass for one of ours.
func (w *writer) indented(text string) {
	for line := range strings.Lines(clean(w.vault.Redact, text)) {
		w.pageLine(strings.TrimSuffix(line, "\n"))
	}
}

// pageLine writes one clean line of a page, which can pass neither for a control nor for a line of ours.
func (w *writer) pageLine(text string) {
	if text == "" {
		w.line("")
		return
	}
	text = escapeLookalikes(text)
	if strings.HasPrefix(text, "…") {
		text = `\` + text
	}
	w.line("  %s", strings.NewReplacer("\n", " ", "\u2028", " ", "\u2029", " ").Replace(text))
}

// clip puts a page's words on one line of about limit bytes. It redacts first, so that no secret
// is cut or respaced out of recognition.
func (w *writer) clip(text string, limit int) string {
	return oneLine(clean(w.vault.Redact, text), limit)
}

// sentence is clip for a sentence of ours, which may quote a page.
func (w *writer) sentence(text string, limit int) string {
	return oneLine(clean(w.vault.RedactSentence, text), limit)
}

// word is clip for what should be one of our own words, or an id.
func (w *writer) word(text string) string {
	return oneLine(clean(w.vault.RedactStrong, text), maxWordBytes)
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
func (w *writer) snapshot(s *protocol.Snapshot) {
	switch {
	case s == nil:
		return
	case s.Diff != nil:
		if w.block(s.Text); strings.TrimRight(s.Text, "\n") == "" {
			w.line("no visible change")
		}
		return
	}
	place := ""
	if len(s.Tabs) > 1 {
		place = fmt.Sprintf(", tab %s of %d", s.TabID, len(s.Tabs))
	}
	w.line("%s | session %s, snapshot %s%s", w.page(s.Title, s.URL), s.SessionID, s.ID, place)
	w.block(s.Text)
}

func (w *writer) page(title, url string) string {
	return cmp.Or(w.clip(title, maxTitleBytes), "(no title)") + " | " + w.clip(url, maxURLBytes)
}

// snapshotResult is the reply of a tool whose whole result is a snapshot.
type snapshotResult struct{ protocol.Snapshot }

func (r snapshotResult) write(w *writer) {
	// The header says as much.
	w.outcome.events = slices.DeleteFunc(slices.Clone(w.outcome.events), func(e protocol.Event) bool {
		return e.Kind == protocol.EventNavigation && e.URL == r.URL && e.Status == 0 && r.Diff == nil
	})
	w.snapshot(&r.Snapshot)
}
