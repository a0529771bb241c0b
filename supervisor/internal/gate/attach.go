package gate

import (
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/internal/cdp"
	"github.com/tabrein/tabrein/internal/ipc"
)

// attachment is one CDP session that belongs to a port.
type attachment struct {
	port   *Port
	id     string
	parent string // the CDP session that announced it; empty for the browser's
	target string
	kind   string
	tab    string // the page's target, whose id is also that of its top frame
}

func (a *attachment) hasFrames() bool { return a.kind == "page" || a.kind == "iframe" }

func (a *attachment) session() cdp.Session { return a.port.gate.session(a.id) }

type attachEvent struct {
	SessionID string `json:"sessionId"`
	Waiting   bool   `json:"waitingForDebugger"`
	Info      struct {
		TargetID      string `json:"targetId"`
		Type          string `json:"type"`
		URL           string `json:"url"`
		ParentFrameID string `json:"parentFrameId"`
		Context       string `json:"browserContextId"`
	} `json:"targetInfo"`
}

// owner returns the port that a new target belongs to, if any.
func (g *Gate) owner(from *attachment, e cdp.Event, ev attachEvent) *Port {
	p := g.ports[ev.Info.Context]
	switch ev.Info.Type {
	case "page", "service_worker", "shared_worker":
		if e.SessionID == "" {
			return p
		}
	case "browser_ui", "browser", "tab":
		return nil
	}
	if from == nil || ev.Info.Context != "" && p != from.port {
		return nil
	}
	return from.port
}

func (g *Gate) attached(from *attachment, e cdp.Event) {
	ev, err := cdp.Decode[attachEvent](e)
	if err != nil || ev.SessionID == "" || g.attachments[ev.SessionID] != nil {
		return
	}
	p := g.owner(from, e, ev)
	if p == nil {
		cdp.Post(g.session(ev.SessionID), runtime.RunIfWaitingForDebugger, struct{}{})
		cdp.Post(g.session(e.SessionID), target.DetachFromTarget, target.DetachFromTargetParams{SessionID: target.SessionID(ev.SessionID)})
		return
	}
	a := &attachment{port: p, id: ev.SessionID, parent: e.SessionID, target: ev.Info.TargetID, kind: ev.Info.Type, tab: ev.Info.TargetID}
	if from != nil {
		a.tab = from.tab
	}
	g.attachments[a.id], p.attachments[a.id] = a, a
	if a.hasFrames() {
		a.watch(ev)
	}
	p.out.event(e)
	if a.kind == "page" && p.tabs() > ipc.MaxTabs {
		// A popup that is closed while paused would leave its opener's process paused for good.
		cdp.Post(a.session(), runtime.RunIfWaitingForDebugger, struct{}{})
		cdp.Post(g.session(""), target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(a.target)})
	}
}

// watch sends what must precede the worker's first call, and so the target's first instruction.
func (a *attachment) watch(ev attachEvent) {
	p := a.port
	f := p.frames.ensure(a.target, ev.Info.ParentFrameID, a.tab)
	// A paused page is still blank, whatever it is about to load.
	if ev.Info.URL != "" && (a.kind == "iframe" || !ev.Waiting) {
		f.url = ev.Info.URL
	}
	a.insist(page.CommandEnable, page.EnableParams{}, a.catchUp)
	if p.guardsDocuments() {
		a.interceptDocuments(true)
	}
	a.catchUp()
}

// catchUp learns what happened before Page.enable, which does not repeat it.
func (a *attachment) catchUp() {
	p := a.port
	p.gate.conn.Send(a.id, page.CommandGetFrameTree, nil, func(r cdp.Reply) {
		var result struct {
			Tree frameTree `json:"frameTree"`
		}
		if r.Err == nil && cdp.Unmarshal(r.Result, &result) == nil {
			p.gate.mu.Lock()
			defer p.gate.mu.Unlock()
			p.frames.merge(result.Tree, a.tab)
		}
	})
}

func (g *Gate) detached(e cdp.Event) (dead []string) {
	ev, err := cdp.Decode[struct {
		SessionID string `json:"sessionId"`
	}](e)
	a := g.attachments[ev.SessionID]
	if err != nil || a == nil || a.parent != e.SessionID {
		return nil
	}
	a.port.out.event(e)
	if a.kind == "page" {
		a.port.frames.retireTab(a.tab)
	}
	return a.forget(nil)
}

// forget removes a and all below it, whose end the browser does not announce, and adds their ids to dead.
func (a *attachment) forget(dead []string) []string {
	delete(a.port.gate.attachments, a.id)
	delete(a.port.attachments, a.id)
	for _, child := range a.port.attachments {
		if child.parent == a.id {
			dead = child.forget(dead)
		}
	}
	return append(dead, a.id)
}

func (p *Port) tabs() (n int) {
	for _, a := range p.attachments {
		if a.kind == "page" {
			n++
		}
	}
	return n
}
