package gate

import (
	"slices"
	"time"

	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/internal/cdp"
)

// The browser brings a page's popup to the front, even from a background tab, and the user's keys
// would go into it. So the front tabs are noted before input, and the one that a popup hid is put back.

// frontInterval is how long what was learnt of the front tabs counts as current.
const frontInterval = 200 * time.Millisecond

// front is what a port knows of the tabs that the user has in front.
type front struct {
	tabs  []string
	noted time.Time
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

func (p *Port) noteFront() {
	if p.gate.guest && p.context == "" && time.Since(p.front.noted) > frontInterval {
		p.front.noted = time.Now()
		p.gate.withFrontTabs(func(tabs []string) { p.front.tabs = tabs })
	}
}

func (p *Port) giveFrontBack() {
	g, before := p.gate, p.front.tabs
	g.withFrontTabs(func(now []string) {
		if hidden := slices.DeleteFunc(slices.Clone(before), func(id string) bool { return slices.Contains(now, id) }); len(hidden) == 1 {
			cdp.Post(g.session(""), target.ActivateTarget, target.ActivateTargetParams{TargetID: target.ID(hidden[0])})
		}
	})
}
