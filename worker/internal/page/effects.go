package page

import (
	"net/http"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
)

// Mark is a moment, for asking what has happened since.
type Mark struct {
	At    time.Time
	tally protocol.Effects
}

// Mark returns the present.
func (b *Browser) Mark() Mark {
	return Mark{time.Now(), locked(b, func() protocol.Effects { return b.tally })}
}

func (b *Browser) count(e protocol.Event) {
	switch e.Kind {
	case protocol.EventDownload:
		b.tally.Downloads++
	case protocol.EventDialog:
		if b.tally.Dialogs++; e.Armed {
			b.tally.Answers++
		}
	}
}

// EffectsSince tells what a step in the tab has led to.
func (t *Tab) EffectsSince(m Mark) protocol.Effects {
	now, then := t.browser.Mark().tally, m.tally
	effects := protocol.Effects{
		Downloads: now.Downloads - then.Downloads, Dialogs: now.Dialogs - then.Dialogs, Answers: now.Answers - then.Answers,
	}
	if locked(t.browser, func() bool { return t.main.load.committedAt.After(m.At) }) {
		effects.Loads = 1
		return effects // The calls may be the new page's.
	}
	requests, _ := t.browser.Journal.RequestsSince(t.id, m.At)
	for _, r := range requests {
		isCall := (r.Type == "fetch" || r.Type == "xhr") && r.Status != 0 && r.TabID == t.id
		if origin, _ := policy.OriginOf(r.URL); isCall && origin.String() == r.From && (effects.Method == "" || r.Method != http.MethodGet) {
			effects.Method = r.Method
		}
	}
	return effects
}
