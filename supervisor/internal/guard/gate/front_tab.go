package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
)

// The browser brings a page's popup to the front, even from a background tab, and the user's keys
// would go into it. So the front tabs are noted before input, and the one that a popup hid is put back.

const (
	// frontInterval is the least time between two questions about the front tabs.
	frontInterval = 200 * time.Millisecond
	// frontLife is how long an answer is acted on: as long as the browser lets an input open a popup.
	// Later, the user may well have gone to another tab.
	frontLife = 5*time.Second + frontInterval
	// followTimeout bounds the questions about a move. Later, the user may be elsewhere.
	followTimeout = 10 * time.Second
)

// front is what a worker knows of the tabs that the user has in front.
type front struct {
	tabs            []string
	asked, answered time.Time
	// followed is closed when the latest move has been dealt with.
	followed chan struct{}
}

// withFrontTabs calls use, under the gate's lock, with the tab in front of each window.
func (g *Gate) withFrontTabs(use func(tabs []string)) {
	params, _ := cdp.Marshal(target.GetTargetsParams{Filter: target.Filter{{Type: "tab"}}})
	g.conn.Send("", target.CommandGetTargets, params, func(r cdp.Reply) {
		var strip targetList
		if r.Err != nil || cdp.Unmarshal(r.Result, &strip) != nil {
			return
		}
		var tabs []string
		for _, info := range strip.Infos {
			if info.Strip.Active {
				tabs = append(tabs, info.TargetID)
			}
		}
		g.mu.Lock()
		defer g.mu.Unlock()
		use(tabs)
	})
}

func (w *WorkerConn) noteFrontTabs() {
	if w.inUsersContext() && time.Since(w.front.asked) > frontInterval {
		w.front.asked = time.Now()
		w.gate.withFrontTabs(func(tabs []string) { w.front.tabs, w.front.answered = tabs, time.Now() })
	}
}

func (w *WorkerConn) restoreFrontTab() {
	if time.Since(w.front.answered) > frontLife {
		return
	}
	g, before := w.gate, w.front.tabs
	g.withFrontTabs(func(now []string) {
		if hidden := slices.DeleteFunc(slices.Clone(before), func(id string) bool { return slices.Contains(now, id) }); len(hidden) == 1 {
			cdp.Post(g.session(""), target.ActivateTarget, target.ActivateTargetParams{TargetID: target.ID(hidden[0])})
		}
	})
}

// followMove brings the session's new tab to the front, if the user was watching the one that it left.
func followMove(w *WorkerConn, c *call) error {
	var move protocol.TabMove
	if decodeStrict(c.Params, &move) != nil {
		return errParams
	}
	if w.attachmentOf(move.From) == nil || w.attachmentOf(move.To) == nil {
		return errors.New("the session has no such target")
	}
	if c.skipBrowser = true; !w.gate.usersBrowser {
		return nil
	}
	earlier, followed := w.front.followed, make(chan struct{})
	w.front.followed = followed
	w.running.Go(func() {
		defer close(followed)
		ctx, cancel := context.WithTimeout(w.life, followTimeout)
		defer cancel()
		if earlier != nil {
			<-earlier
		}
		// A tab in another window would raise that one over the user's work.
		if g := w.gate; g.isInFront(ctx, move.From) && g.windowOf(ctx, move.From) == g.windowOf(ctx, move.To) {
			_, _ = cdp.Call(ctx, g.session(""), target.ActivateTarget, target.ActivateTargetParams{TargetID: target.ID(move.To)})
		}
	})
	return nil
}

// isInFront reports whether a page surely is its window's front tab. The browser names that only by its
// address, so no other tab of the window may show the same.
func (g *Gate) isInFront(ctx context.Context, page string) bool {
	pages, _ := g.listTargets("page").Wait(ctx)
	strip, _ := g.listTargets("tab").Wait(ctx)
	at, window := slices.IndexFunc(pages.Infos, func(info targetInfo) bool { return info.TargetID == page }), g.windowOf(ctx, page)
	alike := slices.DeleteFunc(strip.Infos, func(info targetInfo) bool {
		return at < 0 || info.URL != pages.Infos[at].URL || g.windowOf(ctx, info.TargetID) != window
	})
	return len(alike) == 1 && alike[0].Strip.Active
}
