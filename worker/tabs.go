package worker

import (
	"context"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/action"
	"github.com/tabrein/tabrein/worker/internal/page"
	"github.com/tabrein/tabrein/worker/internal/snapshot"
)

func (w *worker) tabs(ctx context.Context, args protocol.TabsArgs) (protocol.Tabs, error) {
	before, _ := w.browser.Active()
	tab, err := w.changeTabs(ctx, args)
	// A held write stops only the wait for the page.
	if err != nil && !fault.HasCode(err, fault.WriteHeld) {
		return protocol.Tabs{}, err
	}
	var result protocol.Tabs
	if tab != nil {
		result.TabID = tab.ID()
	}
	active, _ := w.browser.Active()
	result.Ended = active == nil && args.Action == "close"
	if active != nil && (active != before || args.Action == "switch") {
		shown, err := w.observer.Look(ctx, snapshot.Options{Whole: true})
		switch {
		case err == nil:
			result.Snapshot = &shown
		case fault.HasCode(err, fault.WriteHeld):
			w.browser.Warn(action.Explain(err).Message)
		default:
			return result, err
		}
	}
	w.browser.DropPlainNavigations()
	w.browser.RefreshTitles(ctx)
	result.Tabs = slices.DeleteFunc(w.browser.ListTabs(), func(t protocol.Tab) bool { return !t.Matches(args.Query) })
	return result, nil
}

func (w *worker) attachUserTab(ctx context.Context, args protocol.UserTabArgs) (protocol.None, error) {
	w.actor.CommitActive(ctx)
	others := w.browser.Tabs()
	if err := w.browser.AttachUserTab(ctx, args.Target, args.TabID); err != nil || !args.Alone {
		return protocol.None{}, err
	}
	for _, tab := range others {
		if err := tab.Close(ctx); err != nil {
			return protocol.None{}, err
		}
	}
	return protocol.None{}, nil
}

// changeTabs does the action, and returns the tab that it opened, switched to or awaited.
func (w *worker) changeTabs(ctx context.Context, args protocol.TabsArgs) (*page.Tab, error) {
	limit := w.browser.Settings().Timeout
	switch args.Action {
	case "new":
		w.actor.CommitActive(ctx)
		return w.newTab(ctx, args.URL)
	case "wait_popup":
		waiting, cancel := context.WithTimeoutCause(ctx, limit, fault.Errorf(fault.TabNotFound, "No popup opened within %s.", limit).
			WithHint("The action list shows the tabs."))
		defer cancel()
		popup, err := w.browser.AwaitPopup(waiting)
		if err != nil {
			return nil, err
		}
		return popup, action.AwaitFirstPage(ctx, popup, limit)
	case "switch", "close":
		tab, err := w.browser.Tab(args.TabID)
		if err != nil {
			return nil, err
		}
		if args.Action == "close" {
			return nil, w.closeTab(ctx, tab)
		}
		if active, _ := w.browser.Active(); active != tab {
			w.actor.CommitActive(ctx)
		}
		tab.Activate()
		return tab, action.AwaitFirstPage(ctx, tab, limit)
	}
	return nil, nil
}

func (w *worker) closeTab(ctx context.Context, tab *page.Tab) error {
	w.actor.Commit(ctx, tab, false)
	unsaved := w.actor.Unsaved(ctx, tab)
	err := tab.Close(ctx)
	if err == nil && len(unsaved) > 0 {
		text := "Unsaved input was lost: " + strings.Join(unsaved, ", ") + "."
		w.browser.Report(protocol.Event{Kind: protocol.EventWarning, TabID: tab.ID(), Text: text})
	}
	return err
}

// newTab leaves no tab behind if its address does not load.
func (w *worker) newTab(ctx context.Context, url string) (*page.Tab, error) {
	before, _ := w.browser.Active()
	tab, err := w.browser.NewTab(ctx)
	if err != nil || url == "" {
		return tab, err
	}
	err = action.Navigate(ctx, w.browser, protocol.NavigateArgs{Action: "goto", URL: url}, w.browser.Settings().Timeout)
	if before != nil && fault.HasCode(err, fault.NavigationFailed, fault.OriginBlocked, fault.UnsupportedFlow) && tab.Close(ctx) == nil {
		before.Activate()
	}
	return tab, err
}
