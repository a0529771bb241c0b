package gate

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
)

// AttachRecorder gives the supervisor a CDP session of its own on one of the worker's tabs, which the worker never hears
// of. The browser will not record on a session that has a screencast.
func (w *WorkerConn) AttachRecorder(ctx context.Context, tab string) (_ cdp.Session, detach func(), _ error) {
	g := w.gate
	g.mu.Lock()
	a := w.attachmentOf(tab)
	g.mu.Unlock()
	if a == nil || a.kind != "page" {
		return cdp.Session{}, nil, errors.New("the session has no such tab")
	}
	// The browser announces the session before it answers, so this is not on ctx.
	defer w.markHidden(recorderOf(tab))()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), disposeTimeout)
	defer cancel()
	attach := target.AttachToTargetParams{TargetID: target.ID(tab), Flatten: new(true)}
	attached, err := cdp.Call(ctx, g.session(""), target.AttachToTarget, attach)
	if err != nil {
		return cdp.Session{}, nil, err
	}
	forget := w.markHidden(string(attached.SessionID))
	return g.session(string(attached.SessionID)), func() {
		cdp.Post(g.session(""), target.DetachFromTarget, target.DetachFromTargetParams(attached))
		forget()
	}, nil
}

func recorderOf(tab string) string { return "recorder of " + tab }
