package gate

import (
	"slices"
	"time"

	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
)

// The browser brings a page's popup to the front, even from a background tab, and the user's keys
// would go into it. So the front tabs are noted before input, and the one that a popup hid is put back.

const (
	// frontInterval is the least time between two questions about the front tabs.
	frontInterval = 200 * time.Millisecond
	// frontLife is how long an answer is acted on: as long as the browser lets an input open a popup.
	// Later, the user may well have gone to another tab.
	frontLife = 5*time.Second + frontInterval
)

// front is what a worker knows of the tabs that the user has in front.
type front struct {
	tabs            []string
	asked, answered time.Time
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
