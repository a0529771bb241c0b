package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
)

// WithHiddenTab runs use with a hidden tab of the worker's context, which the worker never hears of. visit
// commits an empty document of an origin there, and makes no request.
func (w *WorkerConn) WithHiddenTab(ctx context.Context, use func(tab cdp.Session, visit func(origin string) error) error) error {
	g := w.gate
	// The browser announces the tab before it says which it made, and not always with its address.
	marker := "about:blank#" + rand.Text()
	defer w.markHidden(marker)()
	release := w.holdNewTabs()
	defer release()
	// Not on ctx: a tab whose making was abandoned would never be closed.
	making, cancel := context.WithTimeout(context.WithoutCancel(ctx), disposeTimeout)
	defer cancel()
	params := target.CreateTargetParams{URL: marker, BrowserContextID: w.context, Background: new(true), Hidden: new(true)}
	made, err := cdp.Call(making, g.session(""), target.CreateTarget, params)
	if _, refused := errors.AsType[*cdp.Error](err); refused {
		params.Hidden = nil // Older browsers have none.
		made, err = cdp.Call(making, g.session(""), target.CreateTarget, params)
	}
	if err != nil {
		return fmt.Errorf("opening a hidden tab: %w", err)
	}
	defer g.closeTab(string(made.TargetID))
	defer w.markHidden(string(made.TargetID))()
	release()

	attach := target.AttachToTargetParams{TargetID: made.TargetID, Flatten: new(true)}
	attached, err := cdp.Call(ctx, g.session(""), target.AttachToTarget, attach)
	if err != nil {
		return fmt.Errorf("attaching to a hidden tab: %w", err)
	}
	tab := g.session(string(attached.SessionID))
	defer w.markHidden(tab.ID)()
	cdp.Post(tab, network.Enable, network.EnableParams{})
	bypassing := cdp.Start(tab, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	_, err = cdp.Call(ctx, tab, fetch.Enable, fetch.EnableParams{})
	if _, bypassErr := bypassing.Wait(ctx); err != nil || bypassErr != nil {
		return fmt.Errorf("cutting a hidden tab off from the network: %w", errors.Join(err, bypassErr))
	}
	return use(tab, func(origin string) error {
		went, err := cdp.Call(ctx, tab, page.Navigate, page.NavigateParams{URL: origin + "/"})
		if err == nil && went.ErrorText != "" {
			err = errors.New(went.ErrorText)
		}
		return err
	})
}

// pendingTabs are the tabs that were announced while a hidden one was being made, and so may be that one.
type pendingTabs struct {
	making int
	tabs   map[string]cdp.Event // by CDP session
}

func (u *pendingTabs) hold(ev attachEvent, e cdp.Event) bool {
	if u.making == 0 || ev.Info.Type != "page" || ev.Info.Opener != "" {
		return false
	}
	e.Params = slices.Clone(e.Params)
	u.tabs[ev.SessionID] = e
	return true
}

// holdNewTabs keeps new tabs from the worker until release is called, which may be done again.
func (w *WorkerConn) holdNewTabs() (release func()) {
	g, u := w.gate, &w.pendingTabs
	g.mu.Lock()
	defer g.mu.Unlock()
	if u.making++; u.tabs == nil {
		u.tabs = map[string]cdp.Event{}
	}
	return sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		held := u.tabs
		u.making, u.tabs = u.making-1, map[string]cdp.Event{}
		for _, e := range held {
			g.attached(nil, e)
		}
	})
}

// markHidden marks an address, target or CDP session as the supervisor's own, until forget is called.
func (w *WorkerConn) markHidden(name string) (forget func()) {
	g := w.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	g.hidden[name] = w
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.hidden, name)
	}
}
