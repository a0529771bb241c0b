package gate

import (
	"context"
	_ "embed"
	"errors"
	"sync"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
)

// In a browser that somebody else uses, attaching automatically would touch every tab. So the gate
// only listens for new ones, and attaches to those that a worker owns.

const (
	// badgeWorld is the isolated world that draws the badge.
	badgeWorld = "tabrein-badge"
	// unbadgeTimeout bounds the wait for a page to take the badge off.
	unbadgeTimeout = time.Second
)

//go:embed badge.js
var badgeScript string

// tabOwner says which worker has a tab.
type tabOwner struct {
	worker *WorkerConn
	// isUsers marks a tab that may be the user's, which is never closed.
	isUsers bool
}

// targetInfo has the fields that we use of a target's description.
type targetInfo struct {
	TargetID      string                   `json:"targetId"`
	Type          string                   `json:"type"`
	Subtype       string                   `json:"subtype"`
	URL           string                   `json:"url"`
	Title         string                   `json:"title"`
	Opener        string                   `json:"openerId"`
	ParentFrameID string                   `json:"parentFrameId"`
	Context       cdproto.BrowserContextID `json:"browserContextId"`
	Strip         struct {
		Active bool `json:"tabActive"`
	} `json:"embedderData"`
}

func (g *Gate) discovered(e cdp.Event) {
	ev, err := cdp.Decode[struct {
		Info targetInfo `json:"targetInfo"`
	}](e)
	if err != nil || ev.Info.Type != "page" || ev.Info.Subtype != "" || g.isHidden(ev.Info) {
		return
	}
	opener, isPopup := g.tabOwners[ev.Info.Opener]
	if w := g.workers[ev.Info.Context]; w != nil {
		g.attachTab(ev.Info.TargetID, tabOwner{worker: w})
	} else if isPopup {
		// The user may be the one who opened it from a tab of theirs.
		g.attachTab(ev.Info.TargetID, opener)
	}
	if isPopup && !opener.isUsers {
		opener.worker.restoreFrontTab()
	}
}

// attachTab attaches to a tab for a WorkerConn, once.
func (g *Gate) attachTab(targetID string, c tabOwner) {
	if _, taken := g.tabOwners[targetID]; taken {
		return
	}
	if c.worker.life.Err() != nil {
		if !c.isUsers {
			g.closeTab(targetID)
		}
		return
	}
	g.tabOwners[targetID] = c
	cdp.Post(g.session(""), target.AttachToTarget, target.AttachToTargetParams{TargetID: target.ID(targetID), Flatten: new(true)})
}

// grantedUserTab lets a worker attach to the one tab that the caller asked for.
func grantedUserTab(w *WorkerConn, c *call) error {
	var params target.AttachToTargetParams
	if decodeStrict(c.Params, &params) != nil {
		return errParams
	}
	id := string(params.TargetID)
	_, taken := w.gate.tabOwners[id]
	if id == "" || id != w.grant.Tab || taken || params.Flatten == nil || !*params.Flatten {
		return errors.New("the session was not given that tab")
	}
	w.gate.tabOwners[id] = tabOwner{worker: w, isUsers: true}
	c.answered = func(r cdp.Reply) {
		if r.Err != nil && w.gate.tabOwners[id].worker == w {
			delete(w.gate.tabOwners, id) // It is still the user's, to be listed and attached.
		}
	}
	return nil
}

// closeOwnTab turns the closing of a user's tab into letting go of it, which looks the same to the worker.
func closeOwnTab(w *WorkerConn, c *call) error {
	if err := with(ownTarget)(w, c); err != nil {
		return err
	}
	var params target.CloseTargetParams
	_ = decodeStrict(c.Params, &params) // It has just been decoded.
	a := w.attachmentOf(string(params.TargetID))
	w.failHeld(a.tab)
	switch {
	case !w.gate.usersBrowser:
	case a.kind != "page":
		// Closing a frame closes its tab, and the user's tabs share service workers.
		return errors.New("only a tab can be closed")
	case a.isUsers:
		c.skipBrowser = true
		w.running.Go(a.detachUserTab)
	}
	return nil
}

// activateOwnTab leaves the front to the user. Only followMove changes it.
func activateOwnTab(w *WorkerConn, c *call) error {
	c.skipBrowser = w.gate.usersBrowser
	return with(ownTarget)(w, c)
}

func (a *attachment) showBadge() {
	cdp.Post(a.session(), page.AddScriptToEvaluateOnNewDocument, badge("true"))
}

func badge(shown string) page.AddScriptToEvaluateOnNewDocumentParams {
	source := badgeScript + "(" + shown + ")"
	return page.AddScriptToEvaluateOnNewDocumentParams{Source: source, WorldName: badgeWorld, RunImmediately: new(true)}
}

// detachUserTab lets go of a user's tab. The browser then undoes all that was set on it but the badge and the clock.
func (a *attachment) detachUserTab() {
	a.worker.gate.mu.Lock()
	for _, part := range a.worker.attachments {
		if part.tab == a.tab && part.hasFrames() {
			params := page.AddScriptToEvaluateOnNewDocumentParams{Source: protocol.RestoreClock, RunImmediately: new(true)}
			cdp.Post(part.session(), page.AddScriptToEvaluateOnNewDocument, params)
		} else if part.tab == a.tab {
			cdp.Post(part.session(), runtime.Evaluate, runtime.EvaluateParams{Expression: protocol.RestoreClock})
		}
	}
	a.worker.gate.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), unbadgeTimeout)
	defer cancel()
	_, _ = cdp.Call(ctx, a.session(), page.AddScriptToEvaluateOnNewDocument, badge("false")) // A stuck page keeps it.
	cdp.Post(a.worker.gate.session(""), target.DetachFromTarget, target.DetachFromTargetParams{SessionID: target.SessionID(a.id)})
}

// leaveDefaultContext closes the tabs that the worker opened, and gives back the others.
func (w *WorkerConn) leaveDefaultContext(ctx context.Context) error {
	g := w.gate
	var closing []*cdp.Pending[cdproto.Empty]
	var returning sync.WaitGroup
	g.mu.Lock()
	own := map[string]bool{}
	for id, c := range g.tabOwners {
		own[id] = c.worker == w && !c.isUsers
	}
	for _, a := range w.attachments {
		if a.isUsers {
			returning.Go(a.detachUserTab)
		} else if a.kind == "page" {
			own[a.target] = true
		}
	}
	for id, isOwn := range own {
		if isOwn {
			closing = append(closing, cdp.Start(g.session(""), target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(id)}))
		}
	}
	g.mu.Unlock()
	returning.Wait()
	for _, pending := range closing {
		// A refusal means that the tab had closed already.
		if _, err := pending.Wait(ctx); err != nil && ctx.Err() != nil {
			return err
		}
	}
	return nil
}

// inUsersContext reports whether the worker shares its context with the browser's user.
func (w *WorkerConn) inUsersContext() bool { return w.gate.usersBrowser && w.context == "" }
