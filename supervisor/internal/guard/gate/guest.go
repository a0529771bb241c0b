package gate

import (
	"context"
	_ "embed"
	"errors"
	"sync"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
)

// In a browser that somebody else uses, attaching automatically would touch every tab. So the gate
// only listens for new ones, and attaches to those that a port has a claim on.

const (
	// badgeWorld is the isolated world that draws the badge.
	badgeWorld = "tabrein-badge"
	// unbadgeTimeout bounds the wait for a page to take the badge off.
	unbadgeTimeout = time.Second
)

//go:embed badge.js
var badgeScript string

// claim is a port's right to a tab.
type claim struct {
	port *Port
	// borrowed marks a tab that may be the user's, which is never closed.
	borrowed bool
}

// targetInfo has the fields that we use of a target's description.
type targetInfo struct {
	TargetID      string `json:"targetId"`
	Type          string `json:"type"`
	Subtype       string `json:"subtype"`
	URL           string `json:"url"`
	Title         string `json:"title"`
	Opener        string `json:"openerId"`
	ParentFrameID string `json:"parentFrameId"`
	Context       string `json:"browserContextId"`
	Strip         struct {
		Active bool `json:"tabActive"`
	} `json:"embedderData"`
}

func (g *Gate) discovered(e cdp.Event) {
	ev, err := cdp.Decode[struct {
		Info targetInfo `json:"targetInfo"`
	}](e)
	if err != nil || ev.Info.Type != "page" || ev.Info.Subtype != "" || g.isBackstage(ev.Info) {
		return
	}
	opener, isPopup := g.claims[ev.Info.Opener]
	if p := g.ports[ev.Info.Context]; p != nil {
		g.take(ev.Info.TargetID, claim{port: p})
	} else if isPopup {
		// The user may be the one who opened it from a tab of theirs.
		g.take(ev.Info.TargetID, opener)
	}
	if isPopup && !opener.borrowed {
		opener.port.giveFrontBack()
	}
}

// take attaches to a tab for a port, once.
func (g *Gate) take(targetID string, c claim) {
	if _, taken := g.claims[targetID]; taken {
		return
	}
	if c.port.life.Err() != nil {
		if !c.borrowed {
			cdp.Post(g.session(""), target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(targetID)})
		}
		return
	}
	g.claims[targetID] = c
	cdp.Post(g.session(""), target.AttachToTarget, target.AttachToTargetParams{TargetID: target.ID(targetID), Flatten: new(true)})
}

// lentTab lets a worker attach to the one tab that the caller asked for.
func lentTab(p *Port, c *call) error {
	var params target.AttachToTargetParams
	if strictly(c.Params, &params) != nil {
		return errParams
	}
	id := string(params.TargetID)
	_, taken := p.gate.claims[id]
	if id == "" || id != p.grant.Tab || taken || params.Flatten == nil || !*params.Flatten {
		return errors.New("the session was not given that tab")
	}
	p.gate.claims[id] = claim{port: p, borrowed: true}
	c.answered = func(r cdp.Reply) {
		if r.Err != nil && p.gate.claims[id].port == p {
			delete(p.gate.claims, id) // It is still the user's, to be listed and lent.
		}
	}
	return nil
}

// closeOwnTab turns the closing of a borrowed tab into letting go of it, which looks the same to the worker.
func closeOwnTab(p *Port, c *call) error {
	if err := with(ownTarget)(p, c); err != nil {
		return err
	}
	var params target.CloseTargetParams
	_ = strictly(c.Params, &params) // It has just been decoded.
	a := p.attachmentOf(string(params.TargetID))
	switch {
	case !p.gate.guest:
	case a.kind != "page":
		// Closing a frame closes its tab, and the user's tabs share service workers.
		return errors.New("only a tab can be closed")
	case a.borrowed:
		c.settled = true
		p.running.Go(a.giveBack)
	}
	return nil
}

// activateOwnTab leaves the front to the user.
func activateOwnTab(p *Port, c *call) error {
	c.settled = p.gate.guest
	return with(ownTarget)(p, c)
}

func (a *attachment) showBadge() {
	cdp.Post(a.session(), page.AddScriptToEvaluateOnNewDocument, badge("true"))
}

func badge(shown string) page.AddScriptToEvaluateOnNewDocumentParams {
	return page.AddScriptToEvaluateOnNewDocumentParams{Source: badgeScript + "(" + shown + ")", WorldName: badgeWorld, RunImmediately: new(true)}
}

// giveBack lets go of a borrowed tab. The browser then undoes all that was set on it but the badge.
func (a *attachment) giveBack() {
	ctx, cancel := context.WithTimeout(context.Background(), unbadgeTimeout)
	defer cancel()
	_, _ = cdp.Call(ctx, a.session(), page.AddScriptToEvaluateOnNewDocument, badge("false")) // A stuck page keeps it.
	cdp.Post(a.port.gate.session(""), target.DetachFromTarget, target.DetachFromTargetParams{SessionID: target.SessionID(a.id)})
}

// leaveDefaultContext closes the tabs that the port opened, and gives back the others.
func (p *Port) leaveDefaultContext(ctx context.Context) error {
	g := p.gate
	var closing []*cdp.Pending[cdproto.Empty]
	var returning sync.WaitGroup
	g.mu.Lock()
	own := map[string]bool{}
	for id, c := range g.claims {
		own[id] = c.port == p && !c.borrowed
	}
	for _, a := range p.attachments {
		if a.borrowed {
			returning.Go(a.giveBack)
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
