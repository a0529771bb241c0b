package page

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
)

// maxEventsOfKind bounds what waits for the next reply, so that noise of one kind hides no other.
const maxEventsOfKind = 20

// Report keeps an event for the next reply. A repeat only counts.
func (b *Browser) Report(event protocol.Event) {
	b.update(func() { b.report(event) })
}

// Warn reports a warning.
func (b *Browser) Warn(text string) { b.Report(warning(text)) }

func warning(text string) protocol.Event {
	return protocol.Event{Kind: protocol.EventWarning, Text: text}
}

func (b *Browser) report(event protocol.Event) {
	b.count(event)
	if p := b.person; p != nil && event.Kind == protocol.EventBlocked {
		p.blocked, p.blocks = event.Origin, p.blocks+1
	}
	ofKind, oldest := 0, -1
	for i, earlier := range b.events {
		count := earlier.Count
		earlier.Count = 0
		if earlier == event {
			b.events[i].Count = max(count, 1) + 1
			return
		}
		if earlier.Kind == event.Kind {
			if ofKind++; oldest < 0 {
				oldest = i
			}
		}
	}
	if ofKind >= maxEventsOfKind {
		b.events = slices.Delete(b.events, oldest, oldest+1)
	}
	b.events = append(b.events, event)
}

// AddCaveat keeps a warning about the running call's own result, which goes with any kind of reply.
func (b *Browser) AddCaveat(text string) {
	b.update(func() { b.addCaveat(warning(text)) })
}

func (b *Browser) addCaveat(e protocol.Event) {
	if len(b.caveats) < maxEventsOfKind && !slices.Contains(b.caveats, e) {
		b.caveats = append(b.caveats, e)
	}
}

// TakeCaveats returns what AddCaveat has kept.
func (b *Browser) TakeCaveats() (caveats []protocol.Event) {
	b.update(func() { caveats, b.caveats = b.caveats, nil })
	return caveats
}

// NumberEvents gives the step to the events that have none yet.
func (b *Browser) NumberEvents(step int) {
	b.update(func() {
		for i := range b.events {
			b.events[i].Step = cmp.Or(b.events[i].Step, step)
		}
	})
}

// TakeEvents returns what has happened since it was last called.
func (b *Browser) TakeEvents() []protocol.Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.events
	b.events, b.vanished = nil, ""
	for i, event := range events {
		// A popup is blank when it opens.
		if tab := b.tabByID(event.TabID); tab != nil && event.Kind == protocol.EventPopup {
			events[i].URL = tab.shownURL()
		}
	}
	return events
}

func isPlainNavigation(e protocol.Event) bool {
	return e.Kind == protocol.EventNavigation && e.Status == 0
}

// DropPlainNavigations is for a reply whose snapshot already says where the tab is.
func (b *Browser) DropPlainNavigations() {
	b.update(func() { b.events = slices.DeleteFunc(b.events, isPlainNavigation) })
}

// HasEvents reports whether the next reply has events to make room for.
func (b *Browser) HasEvents() bool {
	return locked(b, func() bool {
		return slices.ContainsFunc(b.events, func(e protocol.Event) bool { return !isPlainNavigation(e) })
	})
}

// TakeRead returns the frames that were read since it was last called, for the supervisor to check.
func (b *Browser) TakeRead() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	read := slices.Collect(maps.Keys(b.read))
	clear(b.read)
	return read
}

// MayReadFrom reports whether the running call may read a journal's entry of that provenance.
func (b *Browser) MayReadFrom(from string) bool {
	return locked(b, func() bool { return b.narrowed == nil || !slices.ContainsFunc(strings.Fields(from), b.mayNotOpen) })
}

func (b *Browser) mayNotOpen(origin string) bool { return !b.mayOpen(origin) }
