package tool

import (
	"cmp"
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type tabsArgs struct {
	inSession
	ipc.TabsArgs
}

var tabs = define(spec{
	Name:    "tab_tabs",
	Summary: "Manage a session's tabs and popups. query filters by title or URL.",
	Effect:  browses,
}, func(ctx context.Context, s *session.Session, in tabsArgs) (_ tabsResult, err error) {
	if in.URL != "" {
		if in.URL, err = s.Address(in.URL); err != nil {
			return tabsResult{}, err
		}
	}
	if in.Action == "close" && in.TabID == "" {
		// The recording must know which tab that is.
		before, err := session.Ask(ctx, s, ipc.OpTabs, ipc.TabsArgs{Action: "list"})
		if at := slices.IndexFunc(before.Tabs, func(tab ipc.Tab) bool { return tab.Active }); err == nil && at >= 0 {
			in.TabID = before.Tabs[at].ID
		}
	}
	listing, err := s.Tabs(ctx, in.TabsArgs)
	if err == nil {
		s.Recorder().Tab(in.TabsArgs, cmp.Or(listing.TabID, in.TabID))
	}
	if listing.Ended {
		err = s.Close()
	}
	return tabsResult{SessionID: s.Name(), Tabs: listing}, err
})

type tabsResult struct {
	SessionID string `json:"session_id"`
	ipc.Tabs
}

func (r tabsResult) write(w *writer) {
	switch {
	case r.Ended:
		w.line("closed the last tab, and with it session %s", r.SessionID)
	case len(r.Tabs.Tabs) == 0:
		w.line("no tab matches")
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
		w.line("%s%s: %s", w.clip(tab.ID, maxWordBytes), mark, w.page(tab.Title, tab.URL))
	}
	w.events()
	w.snapshot(r.Snapshot)
}
