package screen

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
)

const (
	// maxEvents bounds the events of one call.
	maxEvents = 500
	// cookieTimeout bounds the wait for a context's cookies.
	cookieTimeout = 2 * time.Second
)

// Events returns a worker's events, less what must not leave and what only the supervisor may say.
func (s Screen) Events(ctx context.Context, events []protocol.Event) (kept []protocol.Event) {
	cookies := sync.OnceValues(func() ([]redact.Cookie, error) { return s.Cookies(ctx) })
	scrub := func(text string) string {
		if text == "" {
			return ""
		}
		jar, err := cookies()
		if err != nil {
			return "«hidden»"
		}
		return redact.Scrub(s.vault.Redact(text), jar)
	}
	for _, e := range events[:min(len(events), maxEvents)] {
		source := e.Source
		e.Path, e.Cause, e.Source, e.Ref, e.Element = "", "", "", "", ""
		switch e.Kind {
		case protocol.EventPerson:
			continue
		case protocol.EventConsoleError, protocol.EventRequestFailed, protocol.EventMocked:
			// The worker sends their provenance in Origin.
			if !s.MayShow(e.Origin) {
				if e.Kind == protocol.EventConsoleError {
					continue
				}
				e.URL, e.Text, source = OriginOnly(e.URL), "", ""
			}
			e.Origin, e.Text, e.URL, e.Source = "", scrub(e.Text), scrub(e.URL), scrub(source)
		case protocol.EventWrite:
			continue
		case protocol.EventClipboard:
			if !s.MayShow(e.Origin) {
				e.Text = ""
			}
			e.Origin, e.Text = "", scrub(e.Text)
		case protocol.EventTransient:
			if !s.MayShow(e.Origin) {
				continue
			}
			e.Origin = ""
		case protocol.EventNavigation, protocol.EventPopup:
			e.URL = screenURL(e.URL, s.conn.Policy())
		}
		kept = append(kept, e)
	}
	return kept
}

// withoutPageText keeps what happened, and nothing that a page said.
func withoutPageText(events []protocol.Event) []protocol.Event {
	for i := range events {
		events[i].Text = ""
	}
	return slices.DeleteFunc(events, func(e protocol.Event) bool {
		return e.Kind == protocol.EventConsoleError || e.Kind == protocol.EventRequestFailed || e.Kind == protocol.EventMocked ||
			e.Kind == protocol.EventTransient || e.Kind == protocol.EventPending || e.Kind == protocol.EventWarning
	})
}

// Journal returns each text as the debugging tools would show it, and "" for one that they would withhold.
func (s Screen) Journal(ctx context.Context, texts []protocol.JournalText) ([]string, error) {
	jar, err := s.Cookies(ctx)
	if err != nil {
		return nil, err
	}
	shown := make([]string, len(texts))
	for i, text := range texts {
		if s.MayShow(text.From) {
			shown[i] = redact.Scrub(s.vault.Redact(text.Text), jar)
		}
	}
	return shown, nil
}

// Cookies returns the context's cookies, for redact.Scrub.
func (s Screen) Cookies(ctx context.Context) ([]redact.Cookie, error) {
	// A cancelled call still has events to scrub.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cookieTimeout)
	defer cancel()
	cookies, err := s.conn.Cookies(ctx)
	if err != nil {
		return nil, fault.Errorf(fault.BrowserUnavailable,
			"The session's cookies could not be read, so nothing can be cleared of them: %v.", err).WithHint("Try again.")
	}
	return cookies, nil
}

// MayShow reports whether the agent may read what a frame or worker logged or requested, by its provenance.
func (s Screen) MayShow(from string) bool {
	allowed := s.conn.Policy().Allowed
	for name := range strings.SplitSeq(from, " ") {
		if origin, _ := policy.OriginOf(name); !allowed.IsAny() && !allowed.Has(origin) {
			return false
		}
	}
	return true
}

// OriginOnly is all that is shown of an address that an unreadable frame or worker used.
func OriginOnly(url string) string {
	origin, _ := policy.OriginOf(url)
	return origin.String()
}
