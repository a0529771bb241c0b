package tools

import (
	"cmp"
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type tabsArgs struct {
	onPage
	protocol.TabsArgs
}

// Tabs is tab_tabs.
var Tabs = Define(Spec{
	Name: "tab_tabs", Effect: Browses,
	Summary:    "Manage a session's tabs and popups. query filters by title or URL.",
	See:        []string{"actions.md#dialogs-popups-and-downloads", "attach.md#tabs"},
	Positional: []string{"action"},
	Shell: Help{
		Usage:    "[list|new URL|switch TAB|close [TAB]|wait_popup]",
		Examples: []string{"tabs", "tabs new localhost:3000/help", "tabs switch t2"},
	},
}, func(ctx context.Context, s *session.Session, in tabsArgs) (_ tabsResult, err error) {
	if in.URL != "" {
		if in.URL, err = s.Address(in.URL); err != nil {
			return tabsResult{}, err
		}
	}
	if in.Action == "close" && in.TabID == "" {
		// The recording must know which tab that is.
		in.TabID = activeTab(ctx, s)
	}
	listing, err := s.Tabs(ctx, in.TabsArgs)
	id := cmp.Or(listing.TabID, in.TabID)
	// A dialog stops only the look at the page, once the action is done. A popup that was awaited is
	// recorded when a step uses it.
	stalled := fault.HasCode(err, fault.DialogOpen) && in.Action != "wait_popup"
	if stalled && in.Action == "new" {
		id = activeTab(ctx, s)
	}
	if err == nil || stalled {
		companionOf(s).Tab(in.TabsArgs, id)
	}
	if listing.Ended {
		err = s.Close()
		if loss := s.Loss(); !loss.IsEmpty() {
			s.Retell([]protocol.Event{warning("%s", loss)})
		}
	}
	return tabsResult{SessionID: s.Name(), Tabs: listing}, err
})

// activeTab returns the active tab's id, or "" if that cannot be had.
func activeTab(ctx context.Context, s *session.Session) string {
	listing, _ := session.Ask(ctx, s, protocol.OpTabs, protocol.TabsArgs{Action: "list"})
	if at := slices.IndexFunc(listing.Tabs, func(tab protocol.Tab) bool { return tab.Active }); at >= 0 {
		return listing.Tabs[at].ID
	}
	return ""
}

type tabsResult struct {
	SessionID string `json:"session_id"`
	protocol.Tabs
}

func (r tabsResult) Render(w *Writer) {
	switch {
	case r.Ended:
		w.Line("closed the last tab, and with it session %s", r.SessionID)
	case len(r.Tabs.Tabs) == 0:
		w.Line("no tab matches")
	}
	for _, tab := range r.Tabs.Tabs {
		mark := ""
		switch {
		case tab.Active && tab.User:
			mark = " (user's, active)"
		case tab.User:
			mark = " (user's)"
		case tab.Active:
			mark = " (active)"
		case tab.ID == r.TabID:
			mark = " (new)"
		}
		w.Line("%s%s: %s", w.word(tab.ID), mark, w.page(tab.Title, tab.URL))
	}
	w.events()
	w.snapshot(r.Snapshot)
}
