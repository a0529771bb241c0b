package gate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
)

// attachment is one CDP session that belongs to a WorkerConn.
type attachment struct {
	worker    *WorkerConn
	id        string
	parent    string // the CDP session that announced it; empty for the browser's
	target    string
	kind      string
	url       string // when it was attached
	tab       string // the page's target, whose id is also that of its top frame
	hasPaused bool   // a request, and so can pause them all
	isUsers   bool   // it is a tab of the user's

	screencast chan<- cdp.Event // while a person watches
}

func (a *attachment) hasFrames() bool { return a.kind == "page" || a.kind == "iframe" }

func (a *attachment) session() cdp.Session { return a.worker.gate.session(a.id) }

type attachEvent struct {
	SessionID string     `json:"sessionId"`
	Waiting   bool       `json:"waitingForDebugger"`
	Info      targetInfo `json:"targetInfo"`
}

// owner returns the WorkerConn that a new target belongs to, if any.
func (g *Gate) owner(from *attachment, e cdp.Event, info targetInfo) *WorkerConn {
	w := g.workers[info.Context]
	switch info.Type {
	case "page", "service_worker", "shared_worker":
		if e.SessionID == "" {
			return g.outermostOwner(info)
		}
	case "browser_ui", "browser", "tab":
		return nil
	}
	// The default context's id is not known, but it is none of the workers'.
	if from == nil || info.Context != "" && w != from.worker && (w != nil || from.worker.context != "") {
		return nil
	}
	return from.worker
}

func (g *Gate) outermostOwner(info targetInfo) *WorkerConn {
	if g.usersBrowser {
		return g.tabOwners[info.TargetID].worker
	}
	for w := range g.inDefaultContext {
		return w // It has the browser to itself.
	}
	return g.workers[info.Context]
}

func (g *Gate) isHidden(info targetInfo) bool {
	return g.hidden[info.URL] != nil || g.hidden[info.TargetID] != nil
}

func (g *Gate) attached(from *attachment, e cdp.Event) {
	ev, err := cdp.Decode[attachEvent](e)
	if err != nil || ev.SessionID == "" || g.attachments[ev.SessionID] != nil || g.hidden[recorderOf(ev.Info.TargetID)] != nil {
		return
	}
	if g.isHidden(ev.Info) {
		delete(g.tabOwners, ev.Info.TargetID)
		cdp.Post(g.session(ev.SessionID), runtime.RunIfWaitingForDebugger, struct{}{})
		return
	}
	w, isUsers := g.owner(from, e, ev.Info), g.tabOwners[ev.Info.TargetID].isUsers
	// A WorkerConn that has ended may have given its tabs back already, and would leave this one's requests paused.
	if w == nil || isUsers && w.life.Err() != nil {
		cdp.Post(g.session(ev.SessionID), runtime.RunIfWaitingForDebugger, struct{}{})
		cdp.Post(g.session(e.SessionID), target.DetachFromTarget, target.DetachFromTargetParams{SessionID: target.SessionID(ev.SessionID)})
		return
	}
	if w.pendingTabs.hold(ev, e) {
		return
	}
	a := &attachment{
		worker: w, id: ev.SessionID, parent: e.SessionID,
		target: ev.Info.TargetID, kind: ev.Info.Type, url: boundedURL(ev.Info.URL), tab: ev.Info.TargetID, isUsers: isUsers,
	}
	if from != nil {
		a.tab = from.tab
	}
	g.attachments[a.id], w.attachments[a.id] = a, a
	w.hadPopup = w.hadPopup || ev.Info.Opener != ""
	if a.hasFrames() {
		a.watch(ev)
	} else {
		a.intercept(interception{})
	}
	if a.kind == "page" && g.kind != Headless {
		a.keepDrawing()
	}
	if a.kind == "page" && g.kind == Attached {
		a.showBadge()
	}
	w.out.event(e)
	switch {
	case a.kind != "page" || w.tabs() <= protocol.MaxTabs:
	case a.isUsers:
		w.running.Go(a.detachUserTab)
	default:
		// A popup that is closed while paused would leave its opener's process paused for good.
		cdp.Post(a.session(), runtime.RunIfWaitingForDebugger, struct{}{})
		g.closeTab(a.target)
	}
}

// watch sends what must precede the worker's first call, and so the target's first instruction.
func (a *attachment) watch(ev attachEvent) {
	w := a.worker
	info := frameInfo{ID: a.target, ParentID: ev.Info.ParentFrameID}
	// A paused page is still blank, whatever it is about to load.
	if a.kind == "iframe" || !ev.Waiting {
		info.URL = ev.Info.URL
	}
	w.frames.record(info, a.tab)
	a.sendOrClose(page.CommandEnable, page.EnableParams{}, a.syncFrameTree)
	a.intercept(interception{})
	a.syncFrameTree()
}

// keepDrawing makes a tab in the background as quick as one in front. A desktop browser would draw it
// once a second, which every click and picture would wait for, unless it is being filmed.
func (a *attachment) keepDrawing() {
	cdp.Post(a.session(), page.StartScreencast, page.StartScreencastParams{MaxWidth: 16, MaxHeight: 16, EveryNthFrame: 1 << 30})
}

// syncFrameTree learns what happened before Page.enable, which does not repeat it.
func (a *attachment) syncFrameTree() {
	w := a.worker
	w.gate.conn.Send(a.id, page.CommandGetFrameTree, nil, func(r cdp.Reply) {
		var result struct {
			Tree frameTree `json:"frameTree"`
		}
		if r.Err == nil && cdp.Unmarshal(r.Result, &result) == nil {
			w.gate.mu.Lock()
			defer w.gate.mu.Unlock()
			w.frames.merge(result.Tree, a.tab)
		}
	})
}

func (g *Gate) detached(e cdp.Event) (dead []string) {
	ev, err := cdp.Decode[struct {
		SessionID string `json:"sessionId"`
	}](e)
	a := g.attachments[ev.SessionID]
	if err == nil && g.hidden[ev.SessionID] != nil {
		return []string{ev.SessionID}
	}
	if err != nil || a == nil || a.parent != e.SessionID {
		for _, w := range g.allWorkers() {
			delete(w.pendingTabs.tabs, ev.SessionID)
		}
		return nil
	}
	a.worker.out.event(e)
	a.worker.dropHeld(func(r *pausedRequest) bool { return r.from == a || a.kind == "page" && r.from.tab == a.tab })
	if a.kind == "page" {
		a.worker.frames.retireTab(a.tab)
		delete(g.tabOwners, a.target)
	}
	return a.forget(nil)
}

// forget removes a and all below it, whose end the browser does not announce, and adds their ids to dead.
func (a *attachment) forget(dead []string) []string {
	delete(a.worker.gate.attachments, a.id)
	delete(a.worker.attachments, a.id)
	for _, child := range a.worker.attachments {
		if child.parent == a.id {
			dead = child.forget(dead)
		}
	}
	return append(dead, a.id)
}

func (w *WorkerConn) attachmentOf(targetID string) *attachment {
	for _, a := range w.attachments {
		if a.target == targetID {
			return a
		}
	}
	return nil
}

func (w *WorkerConn) tabs() (n int) {
	for _, a := range w.attachments {
		if a.kind == "page" {
			n++
		}
	}
	return n
}

// sendOrClose sends a call that a guard rests on, and that is harmless to repeat. A target that is just
// closing may refuse it, so it is sent again, and then repeated runs. A second refusal by a target
// that is still there ends the WorkerConn, rather than leave a page unguarded.
func (a *attachment) sendOrClose(method string, params any, repeated func()) {
	raw, _ := cdp.Marshal(params) // They are plain structs.
	conn := a.worker.gate.conn
	conn.Send(a.id, method, raw, func(first cdp.Reply) {
		if !refusedByLiveTarget(first.Err) {
			return
		}
		conn.Send(a.id, method, raw, func(second cdp.Reply) {
			if refusedByLiveTarget(second.Err) {
				a.worker.end(unguarded(method))
			}
		})
		repeated()
	})
}

func unguarded(method string) error {
	return fmt.Errorf("was stopped, because the browser refused %s, without which pages are not guarded", method)
}

func refusedByLiveTarget(err error) bool {
	if refusal, ok := errors.AsType[*cdp.Error](err); ok {
		return refusal.Code != codeNoSession && !strings.Contains(refusal.Message, "crashed") && !strings.Contains(refusal.Message, "closed")
	}
	// Any other failure, such as a full backlog, leaves the target running without the call.
	return err != nil && !errors.Is(err, errCrashed) && !errors.Is(err, errDetached) && !errors.Is(err, cdp.ErrClosed)
}
