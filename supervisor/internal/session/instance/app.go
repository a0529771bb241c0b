package instance

import (
	"slices"

	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

// End ends an app that Tabrein started and no session uses, and waits for that. Otherwise it says why not.
func (b *SharedBrowser) End() (whyNot string) {
	b.set.mu.Lock()
	switch {
	case b.Options.Mode != browser.ModeApp:
		whyNot = "its browser is no app"
	case b.users > 0:
		whyNot = "another session uses the app"
	case b.isUp() && !b.Process.Ours:
		whyNot = "Tabrein did not start the app"
	default:
		b.retire()
	}
	b.set.mu.Unlock()
	if whyNot == "" {
		<-b.ended
	}
	return whyNot
}

// Apps returns those that are starting or running.
func (set *BrowserSet) Apps() []*SharedBrowser {
	set.mu.Lock()
	defer set.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(set.browsers), func(b *SharedBrowser) bool { return b.Options.Mode != browser.ModeApp })
}
