package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/chromedp/cdproto/browser"
	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
)

// UserTab is a tab that no session holds.
type UserTab struct{ Target, URL, Title string }

type targetList struct {
	Infos []targetInfo `json:"targetInfos"`
}

func (g *Gate) listTargets(kind string) *cdp.Pending[targetList] {
	list := cdproto.Command[target.GetTargetsParams, targetList]{Method: target.CommandGetTargets}
	return cdp.Start(g.session(""), list, target.GetTargetsParams{Filter: target.Filter{{Type: kind}}})
}

// DefaultContext returns the browser's name for the context of its user's tabs, which lasts as long as it runs.
// A browser that does not say has it on those tabs.
func (g *Gate) DefaultContext(ctx context.Context) string {
	contexts, _ := cdp.Call(ctx, g.session(""), target.GetBrowserContexts, cdproto.Empty{})
	if contexts.DefaultBrowserContextID != "" {
		return string(contexts.DefaultBrowserContextID)
	}
	pages, _ := g.listTargets("page").Wait(ctx)
	var first cdproto.BrowserContextID
	for _, info := range pages.Infos {
		if !slices.Contains(contexts.BrowserContextIDs, info.Context) && (first == "" || info.Context < first) {
			first = info.Context
		}
	}
	return string(first)
}

// UserTabs lists the tabs that the worker may attach, by address, and touches none. Private windows and
// other profiles are left out.
func (w *WorkerConn) UserTabs(ctx context.Context) ([]UserTab, error) {
	g := w.gate
	if !w.inUsersContext() {
		return nil, nil
	}
	// An app may not answer this; then it has no other contexts.
	contexts, _ := cdp.Call(ctx, g.session(""), target.GetBrowserContexts, cdproto.Empty{})
	pages, err := g.listTargets("page").Wait(ctx)
	usual := contexts.DefaultBrowserContextID
	if usual == "" {
		// Before Chromium 145 only the worker's own tab tells it.
		own := w.anyTab()
		if at := slices.IndexFunc(pages.Infos, func(info targetInfo) bool { return info.TargetID == own }); at >= 0 {
			usual = pages.Infos[at].Context
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	var tabs []UserTab
	for _, info := range pages.Infos {
		in := info.Context
		// An app that names no default context has all its windows listed.
		foreign := in != usual && (g.kind != App || contexts.DefaultBrowserContextID != "") || slices.Contains(contexts.BrowserContextIDs, in)
		_, taken := g.tabOwners[info.TargetID]
		if !taken && !foreign && info.Subtype == "" && !g.isHidden(info) && w.callPolicy().MayRead(info.URL).Allow {
			tabs = append(tabs, UserTab{info.TargetID, info.URL, info.Title})
		}
	}
	slices.SortFunc(tabs, func(a, b UserTab) int { return cmp.Or(cmp.Compare(a.URL, b.URL), cmp.Compare(a.Target, b.Target)) })
	return tabs, err
}

// FrontTabs returns those of UserTabs that may be the one in front of the window that was used last.
// The browser names that only by its address, so tabs of one window that show the same all qualify.
func (w *WorkerConn) FrontTabs(ctx context.Context) ([]UserTab, error) {
	g := w.gate
	tabs, err := w.UserTabs(ctx)
	if err != nil {
		return nil, err
	}
	strip, err := g.listTargets("tab").Wait(ctx)
	if err != nil {
		return nil, err
	}
	// The worker's own tab was put in that window.
	window := g.windowOf(ctx, w.anyTab())
	at := slices.IndexFunc(strip.Infos, func(info targetInfo) bool { return info.Strip.Active && g.windowOf(ctx, info.TargetID) == window })
	return slices.DeleteFunc(tabs, func(tab UserTab) bool {
		return at < 0 || tab.URL != strip.Infos[at].URL || g.windowOf(ctx, tab.Target) != window
	}), nil
}

func (w *WorkerConn) anyTab() string {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	for _, a := range w.attachments {
		return a.tab
	}
	return ""
}

// windowOf returns 0 if the browser does not say.
func (g *Gate) windowOf(ctx context.Context, targetID string) browser.WindowID {
	got, _ := cdp.Call(ctx, g.session(""), browser.GetWindowForTarget, browser.GetWindowForTargetParams{TargetID: target.ID(targetID)})
	return got.WindowID
}
