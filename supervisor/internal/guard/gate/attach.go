package gate

import (
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
)

// attachment is one CDP session that belongs to a port.
type attachment struct {
	port     *Port
	id       string
	parent   string // the CDP session that announced it; empty for the browser's
	target   string
	kind     string
	tab      string // the page's target, whose id is also that of its top frame
	borrowed bool   // it is a tab of the user's
}

func (a *attachment) hasFrames() bool { return a.kind == "page" || a.kind == "iframe" }

func (a *attachment) session() cdp.Session { return a.port.gate.session(a.id) }

type attachEvent struct {
	SessionID string     `json:"sessionId"`
	Waiting   bool       `json:"waitingForDebugger"`
	Info      targetInfo `json:"targetInfo"`
}

// owner returns the port that a new target belongs to, if any.
func (g *Gate) owner(from *attachment, e cdp.Event, info targetInfo) *Port {
	p := g.ports[info.Context]
	switch info.Type {
	case "page", "service_worker", "shared_worker":
		if e.SessionID == "" {
			return g.outermostOwner(info)
		}
	case "browser_ui", "browser", "tab":
		return nil
	}
	// The default context's id is not known, but it is none of the ports'.
	if from == nil || info.Context != "" && p != from.port && (p != nil || from.port.context != "") {
		return nil
	}
	return from.port
}

func (g *Gate) outermostOwner(info targetInfo) *Port {
	if g.guest {
		return g.claims[info.TargetID].port
	}
	for p := range g.residents {
		return p // It has the browser to itself.
	}
	return g.ports[info.Context]
}

func (g *Gate) isBackstage(info targetInfo) bool {
	return g.backstage[info.URL] || g.backstage[info.TargetID]
}

func (g *Gate) attached(from *attachment, e cdp.Event) {
	ev, err := cdp.Decode[attachEvent](e)
	if err != nil || ev.SessionID == "" || g.attachments[ev.SessionID] != nil {
		return
	}
	if g.isBackstage(ev.Info) {
		delete(g.claims, ev.Info.TargetID)
		cdp.Post(g.session(ev.SessionID), runtime.RunIfWaitingForDebugger, struct{}{})
		return
	}
	p, borrowed := g.owner(from, e, ev.Info), g.claims[ev.Info.TargetID].borrowed
	// A port that has ended may have given its tabs back already, and would leave this one's requests paused.
	if p == nil || borrowed && p.life.Err() != nil {
		cdp.Post(g.session(ev.SessionID), runtime.RunIfWaitingForDebugger, struct{}{})
		cdp.Post(g.session(e.SessionID), target.DetachFromTarget, target.DetachFromTargetParams{SessionID: target.SessionID(ev.SessionID)})
		return
	}
	if p.unsorted.hold(ev, e) {
		return
	}
	a := &attachment{port: p, id: ev.SessionID, parent: e.SessionID, target: ev.Info.TargetID, kind: ev.Info.Type, tab: ev.Info.TargetID, borrowed: borrowed}
	if from != nil {
		a.tab = from.tab
	}
	g.attachments[a.id], p.attachments[a.id] = a, a
	if a.hasFrames() {
		a.watch(ev)
	}
	if a.kind == "page" && g.kind != Headless {
		a.keepDrawing()
	}
	if a.kind == "page" && g.kind == Guest {
		a.showBadge()
	}
	p.out.event(e)
	switch {
	case a.kind != "page" || p.tabs() <= protocol.MaxTabs:
	case a.borrowed:
		p.running.Go(a.giveBack)
	default:
		// A popup that is closed while paused would leave its opener's process paused for good.
		cdp.Post(a.session(), runtime.RunIfWaitingForDebugger, struct{}{})
		cdp.Post(g.session(""), target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(a.target)})
	}
}

// watch sends what must precede the worker's first call, and so the target's first instruction.
func (a *attachment) watch(ev attachEvent) {
	p := a.port
	info := frameInfo{ID: a.target, ParentID: ev.Info.ParentFrameID}
	// A paused page is still blank, whatever it is about to load.
	if a.kind == "iframe" || !ev.Waiting {
		info.URL = ev.Info.URL
	}
	p.frames.record(info, a.tab)
	a.insist(page.CommandEnable, page.EnableParams{}, a.catchUp)
	if p.guardsDocuments() {
		a.interceptDocuments(true)
	}
	a.catchUp()
}

// keepDrawing makes a tab in the background as quick as one in front. A desktop browser would draw it
// once a second, which every click and picture would wait for, unless it is being filmed.
func (a *attachment) keepDrawing() {
	cdp.Post(a.session(), page.StartScreencast, page.StartScreencastParams{MaxWidth: 16, MaxHeight: 16, EveryNthFrame: 1 << 30})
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
	if err == nil && g.backstage[ev.SessionID] {
		return []string{ev.SessionID}
	}
	if err != nil || a == nil || a.parent != e.SessionID {
		for _, p := range g.allPorts() {
			delete(p.unsorted.tabs, ev.SessionID)
		}
		return nil
	}
	a.port.out.event(e)
	if a.kind == "page" {
		a.port.frames.retireTab(a.tab)
		delete(g.claims, a.target)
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

func (p *Port) attachmentOf(targetID string) *attachment {
	for _, a := range p.attachments {
		if a.target == targetID {
			return a
		}
	}
	return nil
}

func (p *Port) tabs() (n int) {
	for _, a := range p.attachments {
		if a.kind == "page" {
			n++
		}
	}
	return n
}
