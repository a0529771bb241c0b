package session

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
)

// maxEvents bounds the events of one call.
const maxEvents = 500

// addEvents keeps a worker's events for the reply, less what must not leave.
func (s *Session) addEvents(ctx context.Context, events []protocol.Event, reach policy.Policy) {
	if len(events) == 0 {
		return
	}
	cookies := sync.OnceValues(func() ([]redact.Cookie, error) { return s.Cookies(ctx) })
	scrub := func(text string) string {
		if text == "" {
			return ""
		}
		jar, err := cookies()
		if err != nil {
			return "«hidden»"
		}
		return redact.Scrub(s.pool.vault.Redact(text), jar)
	}
	events = screenJournal(events[:min(len(events), maxEvents)], reach)
	for i := range events {
		e := &events[i]
		e.Path, e.Cause = "", ""
		switch e.Kind {
		case protocol.EventConsoleError, protocol.EventRequestFailed:
			e.Text, e.URL = scrub(e.Text), scrub(e.URL)
		case protocol.EventNavigation, protocol.EventPopup:
			e.URL = screenURL(e.URL, reach)
		case protocol.EventDownload:
			s.describeDownload(e)
		}
	}
	s.record.Notice(events)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range events {
		// A download that began and ended in one call is told once.
		if e.Kind != protocol.EventDownload || !slices.Contains(s.events, e) {
			s.events = append(s.events, e)
		}
	}
}

// withoutPageText keeps what happened, and nothing that a page said.
func withoutPageText(events []protocol.Event) []protocol.Event {
	for i := range events {
		events[i].Text = ""
	}
	return slices.DeleteFunc(events, func(e protocol.Event) bool {
		return e.Kind == protocol.EventConsoleError || e.Kind == protocol.EventRequestFailed || e.Kind == protocol.EventPending || e.Kind == protocol.EventWarning
	})
}

func (s *Session) describeDownload(e *protocol.Event) {
	list, _, _ := s.port.Downloads()
	if i := slices.IndexFunc(list, func(d gate.Download) bool { return d.ID == e.DownloadID }); i >= 0 {
		e.State, e.Text, e.Path, e.Cause, e.Count = list[i].State, list[i].Name, list[i].Path, list[i].Cause, 0
		if e.Path != "" {
			e.Text = filepath.Base(e.Path)
		}
	}
}

func (s *Session) warn(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := (protocol.Event{Kind: protocol.EventWarning, Text: text}); !slices.Contains(s.events, e) {
		s.events = append(s.events, e)
	}
}

func (s *Session) takeEvents() []protocol.Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	events := s.events
	s.events = nil
	return events
}

// Origin is that of the page which the turn's session last showed, or "".
func (t *Turn) Origin() string {
	if t.used == nil {
		return ""
	}
	t.used.mu.Lock()
	defer t.used.mu.Unlock()
	return webOrigin(t.used.lastURL)
}
