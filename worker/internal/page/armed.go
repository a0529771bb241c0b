package page

import (
	"cmp"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
)

// armedAnswer waits for a dialog of one page, until its tab's next batch ends.
type armedAnswer struct {
	answer
	inScript bool // a script has acted since, and its end is that of the batch
}

// scriptedAnswer is a scenario's dialog step. A file has no other way to answer a page that asks as it
// loads, so this follows the next batch wherever it leads, and then stays with the page where that ended.
type scriptedAnswer struct {
	answer
	tab *Tab // nil until that batch has ended
}

func (a *scriptedAnswer) isFor(t *Tab) bool {
	if a == nil {
		return false
	}
	own := cmp.Or(a.tab, t.browser.active)
	return own != nil && (t == own || t.opener == own)
}

func (t *Tab) lapse() {
	if t.armed != nil {
		t.armed = nil
		const text = "The answer given beforehand has lapsed: no dialog came."
		t.browser.report(protocol.Event{Kind: protocol.EventWarning, TabID: t.id, Text: text})
	}
}

func (t *Tab) leftPage() {
	t.lapse()
	if b := t.browser; b.scripted != nil && b.scripted.tab == t {
		b.scripted = nil
	}
}

// BeginBatch returns what to call when the active tab's batch has ended.
func (b *Browser) BeginBatch(args protocol.ActArgs) (end func()) {
	// A scenario's report takes a picture after each step, which must not count as the next batch.
	acts := slices.ContainsFunc(args.Actions, func(a protocol.Action) bool { return !a.Is(protocol.Passive) })
	var tab *Tab
	b.update(func() {
		if tab = b.active; acts && b.scripted != nil && b.scripted.tab != nil && b.scripted.tab != tab {
			b.scripted = nil
		}
	})
	return func() {
		b.update(func() {
			if acts && b.scripted != nil {
				b.scripted.tab = b.active
			}
			switch {
			case tab == nil || tab.armed == nil:
			case args.Continued:
				tab.armed.inScript = true
			default:
				tab.lapse()
			}
		})
	}
}

// EndScript ends the batch that a script's actions are.
func (b *Browser) EndScript() {
	b.update(func() {
		for _, tab := range b.tabs {
			if tab.armed != nil && tab.armed.inScript {
				tab.lapse()
			}
		}
	})
}
