package page

import (
	"cmp"
	"context"
	"errors"
	"slices"

	cdproto "github.com/chromedp/cdproto/cdp"
	cdptarget "github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

// Active returns the tab that calls work on.
func (b *Browser) Active() (*Tab, error) {
	if tab := locked(b, func() *Tab { return b.active }); tab != nil {
		return tab, nil
	}
	return nil, fault.Errorf(fault.TabNotFound, "The session has no tab left.").WithHint("tab_navigate opens one.")
}

// RequireSameTab fails if the active tab has closed by itself, and the caller cannot know yet.
func (b *Browser) RequireSameTab() error {
	if id := locked(b, func() string { return b.vanished }); id != "" {
		return fault.Errorf(fault.TabNotFound, "Tab %s has closed by itself since the last reply. Nothing was done.", id).
			WithHint("Look at the tab that is active now, then act in it.")
	}
	return nil
}

func (b *Browser) tabByID(id string) *Tab {
	if at := slices.IndexFunc(b.tabs, func(t *Tab) bool { return t.id == id }); at >= 0 {
		return b.tabs[at]
	}
	return nil
}

// Tab returns the tab with the id; the active one for "".
func (b *Browser) Tab(id string) (*Tab, error) {
	if id == "" {
		return b.Active()
	}
	if tab := locked(b, func() *Tab { return cmp.Or(b.tabByID(id), b.tabByID("t"+id)) }); tab != nil {
		return tab, nil
	}
	return nil, fault.Errorf(fault.TabNotFound, "The session has no tab %.20q.", id).WithHint("tab_tabs lists the open ones.")
}

// Tabs returns the open tabs, oldest first.
func (b *Browser) Tabs() []*Tab {
	return locked(b, func() []*Tab { return slices.Clone(b.tabs) })
}

// ListTabs describes the open tabs, with the titles that were last seen.
func (b *Browser) ListTabs() []protocol.Tab {
	return locked(b, func() []protocol.Tab {
		listed := make([]protocol.Tab, len(b.tabs))
		for i, tab := range b.tabs {
			listed[i] = protocol.Tab{ID: tab.id, URL: tab.shownURL(), Title: tab.title, Active: tab == b.active, User: tab.attached}
		}
		return listed
	})
}

// RefreshTitles asks the browser for the tabs' titles, which works while a page is busy.
func (b *Browser) RefreshTitles(ctx context.Context) {
	for _, tab := range b.Tabs() {
		info, err := cdp.Call(ctx, b.root(), cdptarget.GetTargetInfo, cdptarget.GetTargetInfoParams{TargetID: cdptarget.ID(tab.main.id)})
		if err == nil && tab.main.Unreadable() == nil {
			tab.NoteTitle(info.TargetInfo.Title)
		}
	}
}

func (b *Browser) root() cdp.Session { return cdp.Session{Conn: b.conn} }

// Activate makes the tab the one that calls work on.
func (t *Tab) Activate() {
	t.browser.update(func() { t.browser.active, t.unclaimedPopup = t, false })
	cdp.Post(t.browser.root(), cdptarget.ActivateTarget, cdptarget.ActivateTargetParams{TargetID: cdptarget.ID(t.main.id)})
}

// ShowMove returns a function that tells the gate if another tab has become the active one since, so that a
// user who was watching can be taken along.
func (b *Browser) ShowMove() (done func()) {
	active := func() *Tab { return locked(b, func() *Tab { return b.active }) }
	left := active()
	return func() {
		if now := active(); left != nil && now != nil && now != left {
			move := cdproto.Command[protocol.TabMove, cdproto.Empty]{Method: protocol.MethodTabMove}
			cdp.Post(b.root(), move, protocol.TabMove{From: left.main.id, To: now.main.id})
		}
	}
}

// NewTab opens a blank tab and makes it the active one.
func (b *Browser) NewTab(ctx context.Context) (*Tab, error) {
	if len(b.Tabs()) >= protocol.MaxTabs {
		return nil, errTooManyTabs()
	}
	return b.createTab(ctx, b.list)
}

func errTooManyTabs() error {
	return fault.Errorf(fault.LimitExceeded, "A session may have %d tabs.", protocol.MaxTabs).WithHint("Close one with tab_tabs.")
}

func (b *Browser) createTab(ctx context.Context, place func(*Tab)) (*Tab, error) {
	b.update(func() { b.creating++ })
	defer b.update(func() {
		b.creating--
		// Whatever else came meanwhile was a popup without an opener.
		for id, other := range b.arrivals {
			delete(b.arrivals, id)
			if other.ended == nil {
				b.listPopup(other)
			}
		}
	})
	created, err := cdp.Call(ctx, b.root(), cdptarget.CreateTarget, cdptarget.CreateTargetParams{URL: "about:blank"})
	if err != nil {
		return nil, err
	}
	var tab *Tab
	err = b.await(ctx, func() bool {
		if tab = b.arrivals[string(created.TargetID)]; tab != nil {
			delete(b.arrivals, string(created.TargetID))
			place(tab)
			b.active = tab
		}
		return tab != nil
	})
	if err != nil {
		return nil, err
	}
	// A navigation would overtake the tab's set-up, and its page would load without our scripts.
	watched, stop := tab.Watch(ctx)
	defer stop()
	return tab, tab.preferEnded(tab.ping(watched))
}

// replace puts a fresh tab, with the same id, in the place of one that is stuck or has crashed.
func (t *Tab) replace(ctx context.Context) (*Tab, error) {
	b := t.browser
	at := slices.Index(b.Tabs(), t)
	// The old process must end first, or the new page may be given to it.
	if err := t.Close(ctx); err != nil {
		return nil, err
	}
	return b.createTab(ctx, func(fresh *Tab) {
		if t.attached {
			b.list(fresh) // The id stays with the user's tab.
			return
		}
		fresh.id, fresh.main.name, fresh.opener = t.id, t.main.name, t.opener
		b.tabs = slices.Insert(b.tabs, min(max(at, 0), len(b.tabs)), fresh)
	})
}

// Close closes the tab without asking its page.
func (t *Tab) Close(ctx context.Context) error {
	b := t.browser
	b.update(func() { t.leaving = true })
	_, err := cdp.Call(ctx, b.root(), cdptarget.CloseTarget, cdptarget.CloseTargetParams{TargetID: cdptarget.ID(t.main.id)})
	if _, refused := errors.AsType[*cdp.Error](err); err != nil && !refused {
		return err
	}
	return b.await(ctx, func() bool { return t.main.gone })
}

// NewPopups returns the popups that no call has switched to or waited for.
func (b *Browser) NewPopups() []*Tab {
	return locked(b, b.newPopups)
}

func (b *Browser) newPopups() []*Tab {
	return slices.DeleteFunc(slices.Clone(b.tabs), func(t *Tab) bool { return !t.unclaimedPopup })
}

// AwaitPopup claims the oldest new popup, waiting for one if need be.
func (b *Browser) AwaitPopup(ctx context.Context) (*Tab, error) {
	var popup *Tab
	err := b.await(ctx, func() bool {
		if popups := b.newPopups(); len(popups) > 0 {
			popup = popups[0]
			popup.unclaimedPopup = false
		}
		return popup != nil
	})
	return popup, err
}

// Follow makes a popup the active tab, and says so in its event.
func (t *Tab) Follow() {
	t.Activate()
	b := t.browser
	b.update(func() {
		for i, event := range b.events {
			if event.Kind == protocol.EventPopup && event.TabID == t.id {
				b.events[i].State = "followed"
			}
		}
	})
}
