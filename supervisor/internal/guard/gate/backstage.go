package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/policy"
)

// maxVisitedOrigins is how many origins a port remembers of its documents.
const maxVisitedOrigins = 1024

// Browser returns the browser's own CDP session, and the port's context; "" is the default one.
func (p *Port) Browser() (session cdp.Session, contextID string) {
	return p.gate.session(""), p.context
}

// Origins lists, in order, the origins that the port's frames have shown.
func (p *Port) Origins() []string {
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	return slices.Sorted(maps.Keys(p.frames.visited))
}

func (t *frames) visit(url string) {
	if origin, ok := policy.OriginOf(url); ok && len(t.visited) < maxVisitedOrigins {
		t.visited[origin.String()] = true
	}
}

// Backstage runs use with a hidden tab of the port's context, which its worker never hears of. visit
// commits an empty document of an origin there, and makes no request.
func (p *Port) Backstage(ctx context.Context, use func(tab cdp.Session, visit func(origin string) error) error) error {
	g := p.gate
	// The browser announces the tab before it says which it made, and not always with its address.
	marker := "about:blank#" + rand.Text()
	defer g.keepBackstage(marker)()
	release := p.holdNewTabs()
	defer release()
	// Not on ctx: a tab whose making was abandoned would never be closed.
	making, cancel := context.WithTimeout(context.WithoutCancel(ctx), disposeTimeout)
	defer cancel()
	params := target.CreateTargetParams{URL: marker, BrowserContextID: cdproto.BrowserContextID(p.context), Background: new(true), Hidden: new(true)}
	made, err := cdp.Call(making, g.session(""), target.CreateTarget, params)
	if _, refused := errors.AsType[*cdp.Error](err); refused {
		params.Hidden = nil // Older browsers have none.
		made, err = cdp.Call(making, g.session(""), target.CreateTarget, params)
	}
	if err != nil {
		return fmt.Errorf("opening a hidden tab: %w", err)
	}
	defer cdp.Post(g.session(""), target.CloseTarget, target.CloseTargetParams(made))
	defer g.keepBackstage(string(made.TargetID))()
	release()

	attached, err := cdp.Call(ctx, g.session(""), target.AttachToTarget, target.AttachToTargetParams{TargetID: made.TargetID, Flatten: new(true)})
	if err != nil {
		return fmt.Errorf("attaching to a hidden tab: %w", err)
	}
	tab := g.session(string(attached.SessionID))
	defer g.keepBackstage(tab.ID)()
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

// unsorted are the tabs that were announced while a hidden one was being made, and so may be that one.
type unsorted struct {
	making int
	tabs   map[string]cdp.Event // by CDP session
}

func (u *unsorted) hold(ev attachEvent, e cdp.Event) bool {
	if u.making == 0 || ev.Info.Type != "page" || ev.Info.Opener != "" {
		return false
	}
	e.Params = slices.Clone(e.Params)
	u.tabs[ev.SessionID] = e
	return true
}

// holdNewTabs keeps new tabs from the worker until release is called, which may be done again.
func (p *Port) holdNewTabs() (release func()) {
	g, u := p.gate, &p.unsorted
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

// keepBackstage marks an address, target or CDP session as the supervisor's own, until forget is called.
func (g *Gate) keepBackstage(name string) (forget func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.backstage[name] = true
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.backstage, name)
	}
}

func (g *Gate) answerBackstage(e cdp.Event) {
	if e.Method != "Fetch.requestPaused" {
		return
	}
	if ev, err := cdp.Decode[struct {
		ID fetch.RequestID `json:"requestId"`
	}](e); err == nil {
		cdp.Post(g.session(e.SessionID), fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID: ev.ID, ResponseCode: 200, Body: []byte("<!doctype html><link rel=icon href=data:,>"),
			ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}, {Name: "Cache-Control", Value: "no-store"}},
		})
	}
}
