package gate

import (
	"slices"

	"github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/cdp"
)

// Screencast starts one of a tab of the worker's, for a person. Its frames are not masked, so no worker gets them.
// Each must be acknowledged on the session that is returned. A tab has one screencast at a time.
func (w *WorkerConn) Screencast(tab string, params page.StartScreencastParams, frames chan<- cdp.Event) (on cdp.Session, stop func()) {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	a := w.attachmentOf(tab)
	if a == nil || a.kind != "page" {
		return cdp.Session{}, func() {}
	}
	a.screencast = frames
	cdp.Post(a.session(), page.StopScreencast, struct{}{})
	cdp.Post(a.session(), page.StartScreencast, params)
	return a.session(), func() {
		w.gate.mu.Lock()
		defer w.gate.mu.Unlock()
		a.screencast = nil
		cdp.Post(a.session(), page.StopScreencast, struct{}{})
		if w.gate.kind != Headless {
			a.keepDrawing()
		}
	}
}

// passFrame never waits for whoever takes them.
func (a *attachment) passFrame(e cdp.Event) {
	if a.screencast == nil || e.Method != page.ScreencastFrame.Method {
		return
	}
	select {
	case a.screencast <- cdp.Event{Method: e.Method, Params: slices.Clone(e.Params)}:
	default:
	}
}
