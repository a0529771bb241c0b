package page

import (
	"slices"
	"strconv"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/inspector"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	cdptarget "github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/journal"
)

// world is the name of the isolated world in which the bundle runs.
const world = "tabrein"

// target is one CDP session: a tab, a frame in a process of its own, or a worker.
type target struct {
	session cdp.Session
	tab     *Tab   // nil for a service or shared worker
	frame   *Frame // its outermost; nil for any worker
	shared  bool   // it is a service or shared worker

	// emulation is what it has been sent, and clockScript the script that moves its clock.
	emulation   protocol.Emulation
	clockScript cdppage.ScriptIdentifier
}

// targetAttached prepares a paused target, then lets it run.
func (b *Browser) targetAttached(parent *target, e cdptarget.EventAttachedToTarget) {
	t := &target{session: cdp.Session{Conn: b.conn, ID: string(e.SessionID)}}
	if parent != nil {
		t.tab = parent.tab
	}
	id := string(e.TargetInfo.TargetID)
	switch e.TargetInfo.Type {
	case "page":
		t.tab = b.addTab(t.session, e.TargetInfo)
		t.frame = t.tab.main
	case "service_worker", "shared_worker":
		t.shared = true
	case "iframe":
		if parent != nil && parent.frame != nil {
			t.frame = b.addFrame(id, string(e.TargetInfo.ParentFrameID), parent.frame)
		}
	}
	b.targets[t.session.ID] = t

	s := t.session
	if t.frame != nil {
		b.conn.Send(s.ID, cdppage.CommandGetFrameTree, nil, func(reply cdp.Reply) {
			var result cdppage.GetFrameTreeResult
			if reply.Err == nil && cdp.Unmarshal(reply.Result, &result) == nil && result.FrameTree != nil {
				b.update(func() { b.catchUp(result.FrameTree, t.frame) })
			}
		})
		// The hook comes first: the bundle hands it their shared line.
		addScript(s, inject.Hook, "")
		addScript(s, inject.Bundle, world)
		cdp.Post(s, cdppage.SetLifecycleEventsEnabled, cdppage.SetLifecycleEventsEnabledParams{Enabled: true})
		cdp.Post(s, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: true})
		cdp.Post(s, inspector.Enable, cdproto.Empty{})
		// Else animation frames stall in a tab behind a popup.
		cdp.Post(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	}
	cdp.Post(s, runtime.Enable, cdproto.Empty{})
	if t.frame != nil {
		for _, name := range []string{noticeBinding, desktopBinding} {
			cdp.Post(s, runtime.AddBinding, runtime.AddBindingParams{Name: name, ExecutionContextName: world})
		}
	}
	b.addWriteBinding(t)
	journal.Enable(s)
	b.emulate(t)
	cdp.Post(s, cdptarget.SetAutoAttach, cdptarget.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)})
	cdp.Post(s, runtime.RunIfWaitingForDebugger, cdproto.Empty{})
}

func addScript(s cdp.Session, source, worldName string) {
	params := cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: source, WorldName: worldName, RunImmediately: new(true)}
	cdp.Post(s, cdppage.AddScriptToEvaluateOnNewDocument, params)
}

// catchUp learns what a new process loaded before it heard from us, of which it sent no events.
func (b *Browser) catchUp(tree *cdppage.FrameTree, parent *Frame) {
	if parent.gone {
		return
	}
	frame := b.addFrame(string(tree.Frame.ID), string(tree.Frame.ParentID), parent)
	if url := tree.Frame.URL; url != "" && url != ":" && url != "about:blank" && frame.load.committed != string(tree.Frame.LoaderID) {
		frame.committed(cdppage.EventFrameNavigated{Frame: tree.Frame})
	}
	for _, child := range tree.ChildFrames {
		b.catchUp(child, frame)
	}
}

func (b *Browser) addTab(s cdp.Session, info *cdptarget.Info) *Tab {
	id := string(info.TargetID)
	tab := &Tab{browser: b, session: s}
	tab.main = &Frame{id: id, tab: tab, url: "about:blank"}
	b.frames[id] = tab.main
	if id == b.pendingAttach.target {
		tab.id, tab.main.name, tab.attached = b.pendingAttach.id, b.nextFrameName(), true
		b.tabs = append(b.tabs, tab)
		return tab
	}
	// A tab that we asked for has no opener; it is listed once it is claimed.
	if info.OpenerID == "" && b.creating > 0 {
		b.arrivals[id] = tab
		return tab
	}
	if opener := b.frames[string(info.OpenerID)]; opener != nil {
		tab.opener, tab.attached = opener.tab, opener.tab.attached
	}
	if len(b.tabs) >= protocol.MaxTabs {
		b.report(warning("A popup was closed: a session may have " + strconv.Itoa(protocol.MaxTabs) + " tabs."))
		return tab
	}
	b.listPopup(tab)
	return tab
}

func (b *Browser) listPopup(tab *Tab) {
	b.list(tab)
	tab.unclaimedPopup, b.lastPopup = b.person == nil, time.Now()
	if b.person != nil {
		b.active = tab
	}
	b.report(protocol.Event{Kind: protocol.EventPopup, TabID: tab.id})
}

func (b *Browser) list(tab *Tab) {
	b.lastTab++
	tab.id = "t" + strconv.Itoa(b.lastTab)
	tab.main.name = b.nextFrameName()
	b.tabs = append(b.tabs, tab)
}

func (b *Browser) targetDetached(sessionID string) {
	t := b.targets[sessionID]
	if t == nil {
		return
	}
	delete(b.targets, sessionID)
	b.reclaimProcesses()
	b.dropDocumentsOf(t)
	if t.frame == nil || t.frame != t.tab.main {
		return
	}
	tab := t.tab
	b.removeFrame(tab.main)
	tab.interrupt(fault.Errorf(fault.TabNotFound, "Tab %s has closed.", tab.id).WithHint("tab_tabs lists the open ones."))
	at := slices.Index(b.tabs, tab)
	if at < 0 {
		return
	}
	b.tabs = slices.Delete(b.tabs, at, at+1)
	if !tab.leaving {
		b.report(protocol.Event{Kind: protocol.EventTabClosed, TabID: tab.id})
	}
	if b.active == tab {
		b.active = nil
		if !tab.leaving {
			b.vanished = tab.id
		}
		if slices.Contains(b.tabs, tab.opener) {
			b.active = tab.opener
		} else if len(b.tabs) > 0 {
			b.active = b.tabs[len(b.tabs)-1]
		}
	}
}

func (b *Browser) crashed(t *target) {
	if t.frame == nil {
		return
	}
	b.dropDocumentsOf(t)
	t.frame.failed = "crashed"
	if t.frame == t.tab.main {
		t.tab.dialog = nil
		t.tab.interrupt(fault.Errorf(fault.PageCrashed, "The page in tab %s has crashed.", t.tab.id).
			WithHint("tab_navigate loads it, or another page, afresh."))
	}
}
