package page

import (
	"time"

	"github.com/chromedp/cdproto/css"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	cdptarget "github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
)

// on applies an event's parameters to the state. A malformed event is dropped.
func on[E any](b *Browser, e cdp.Event, apply func(E)) {
	if params, err := cdp.Decode[E](e); err == nil {
		b.update(func() { apply(params) })
	}
}

// onFrame is on for an event about one frame.
func onFrame[E any](b *Browser, e cdp.Event, id func(E) string, apply func(*Frame, E)) {
	on(b, e, func(params E) {
		if frame := b.frames[id(params)]; frame != nil {
			apply(frame, params)
		}
	})
}

// frameEvent has the fields that we use of the events about a frame's loading.
type frameEvent struct {
	FrameID        string `json:"frameId"`
	ParentFrameID  string `json:"parentFrameId"`
	LoaderID       string `json:"loaderId"`
	URL            string `json:"url"`
	Name           string `json:"name"`
	Reason         string `json:"reason"`
	Disposition    string `json:"disposition"`
	NavigationType string `json:"navigationType"`
}

func frameOf(e frameEvent) string { return e.FrameID }

func (b *Browser) onEvent(e cdp.Event) {
	b.mu.Lock()
	t := b.targets[e.SessionID]
	tabID := ""
	if t != nil && t.tab != nil {
		tabID = t.tab.id
	}
	b.mu.Unlock()

	b.Journal.Record(cdp.Session{Conn: b.conn, ID: e.SessionID}, tabID, e)
	switch e.Method {
	case cdptarget.AttachedToTarget.Method:
		on(b, e, func(p cdptarget.EventAttachedToTarget) { b.targetAttached(t, p) })
	case cdptarget.DetachedFromTarget.Method:
		if p, err := cdp.Decode[cdptarget.EventDetachedFromTarget](e); err == nil {
			b.update(func() { b.targetDetached(string(p.SessionID)) })
			b.conn.FailSession(string(p.SessionID), ErrDocumentGone)
			b.Journal.Forget(string(p.SessionID))
		}
	case protocol.GateBlocked:
		onFrame(b, e, func(p protocol.BlockedDocument) string { return p.FrameID }, (*Frame).blocked)
	case protocol.GateWrite:
		on(b, e, b.writeJudged)
	case protocol.GateWriteEnded:
		on(b, e, b.writeEnded)
	case protocol.GateDownload:
		on(b, e, b.downloadChanged)
	default:
		if t != nil && t.frame != nil {
			b.onPageEvent(t, e)
		}
	}
}

func (b *Browser) onPageEvent(t *target, e cdp.Event) {
	switch e.Method {
	case "Inspector.targetCrashed":
		b.update(func() { b.crashed(t) })
		b.conn.FailSession(t.session.ID, ErrDocumentGone)
		b.Journal.Forget(t.session.ID)
	case runtime.ExecutionContextCreated.Method:
		on(b, e, func(p runtime.EventExecutionContextCreated) { b.contextCreated(t, p.Context) })
	case runtime.ExecutionContextDestroyed.Method:
		on(b, e, func(p runtime.EventExecutionContextDestroyed) {
			b.dropDocuments(func(d *Document) bool { return d.unique == p.ExecutionContextUniqueID })
		})
	case runtime.ExecutionContextsCleared.Method:
		b.update(func() {
			b.dropDocumentsOf(t)
			b.reclaimProcesses()
		})
	case runtime.BindingCalled.Method:
		on(b, e, func(p runtime.EventBindingCalled) { b.noticed(t, p) })
	case cdppage.FrameAttached.Method:
		on(b, e, func(p frameEvent) { b.addFrame(p.FrameID, p.ParentFrameID, t.frame) })
	case cdppage.FrameDetached.Method:
		onFrame(b, e, frameOf, func(f *Frame, p frameEvent) {
			// A swap moves the frame to another process, which announces its own document.
			if p.Reason != "swap" {
				b.removeFrame(f)
			}
		})
	case cdppage.FrameRequestedNavigation.Method:
		onFrame(b, e, frameOf, (*Frame).requested)
	case cdppage.FrameStartedNavigating.Method:
		onFrame(b, e, frameOf, (*Frame).started)
	case cdppage.FrameNavigated.Method:
		onFrame(b, e, func(p cdppage.EventFrameNavigated) string { return string(p.Frame.ID) }, (*Frame).committed)
	case cdppage.NavigatedWithinDocument.Method:
		onFrame(b, e, frameOf, (*Frame).movedWithin)
	case cdppage.LifecycleEvent.Method:
		onFrame(b, e, frameOf, (*Frame).reached)
	case cdppage.FrameStoppedLoading.Method:
		onFrame(b, e, frameOf, (*Frame).stopped)
	case "Network.requestWillBeSent":
		b.onPing(e)
		b.onDocumentRequest(t, e)
	case "Network.responseReceived", "Network.loadingFailed":
		b.onDocumentRequest(t, e)
	case cdppage.WindowOpen.Method:
		on(b, e, func(p frameEvent) {
			t.tab.popupAsked = time.Now()
			b.expectWrite(p.URL)
		})
	case cdppage.JavascriptDialogOpening.Method:
		on(b, e, func(p cdppage.EventJavascriptDialogOpening) { t.tab.dialogOpened(t.session, p) })
	case cdppage.JavascriptDialogClosed.Method:
		b.update(func() { t.tab.dialog = nil })
	case cdppage.FileChooserOpened.Method:
		on(b, e, func(p cdppage.EventFileChooserOpened) { t.tab.chooserOpened(p) })
	case css.StyleSheetAdded.Method:
		on(b, e, b.sheetAdded)
	case "Input.dragIntercepted":
		on(b, e, t.tab.dragStarted)
	}
}
