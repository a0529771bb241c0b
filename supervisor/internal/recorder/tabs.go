package recorder

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
)

// firstTabID is what a worker calls the tab that its session begins in.
const firstTabID = "t1"

// tab is an open tab. A popup has no name until a step claims it.
type tab struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
}

// tabs returns the open tabs, oldest first.
func (r *state) tabs() []tab {
	if r.Tabs == nil {
		r.Tabs = []tab{{firstTabID, "first"}}
	}
	return r.Tabs
}

func (r *state) findTab(id string) int {
	return slices.IndexFunc(r.tabs(), func(t tab) bool { return t.ID == "t"+strings.TrimPrefix(id, "t") })
}

func (r *state) addTab(t tab) {
	if r.findTab(t.ID) < 0 && len(r.Tabs) < 2*protocol.MaxTabs {
		r.Tabs = append(r.Tabs, t)
	}
}

func (r *state) dropTab(id string) {
	if at := r.findTab(id); at >= 0 {
		r.Tabs = slices.Delete(r.Tabs, at, at+1)
	}
}

func (r *state) tabName(stem string) string {
	r.Named++
	return stem + strconv.Itoa(r.Named+1)
}

// Tab records a call of tab_tabs that took effect, with the tab that it opened, awaited, switched to or closed.
func (r *Recorder) Tab(args protocol.TabsArgs, id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch args.Action {
	case "new":
		name := r.tabName("tab")
		r.addTab(tab{id, name})
		r.now.tab = id
		r.add(entry{Step: step{Action: protocol.Action{Type: "tabs", URL: args.URL}, Does: "new", As: name}})
	case "wait_popup":
		r.addTab(tab{ID: id})
		r.claim(r.findTab(id))
	case "switch", "close":
		r.tabStep(args.Action, id)
	}
}

// claim names a popup. wait_popup takes the oldest, so those before it are claimed too.
func (r *Recorder) claim(at int) {
	for i := 0; i <= at && r.Tabs[at].Name == ""; i++ {
		if r.Tabs[i].Name == "" {
			r.Tabs[i].Name = r.tabName("popup")
			r.add(entry{Step: step{Action: protocol.Action{Type: "tabs"}, Does: "wait_popup", As: r.Tabs[i].Name}})
		}
	}
}

func (r *Recorder) tabStep(action, id string) {
	at := r.findTab(id)
	if at < 0 {
		r.add(broken("tabs", "it uses a tab that no step of the session opened"))
		return
	}
	r.claim(at)
	r.add(entry{Step: step{Action: protocol.Action{Type: "tabs"}, Does: action, Tab: r.Tabs[at].Name}})
	if action == "close" {
		r.dropTab(id)
	}
}
