package playwright

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const firstTab = "first"

// tabs follows which variable holds the active tab.
type tabs struct {
	page string
	// open has the variables of the tabs, oldest first, and named those of tabs and listings by the scenario's names.
	open    []string
	named   map[string]string
	openers map[string]string
}

func newTabs() tabs {
	return tabs{page: "page", open: []string{"page"}, named: map[string]string{firstTab: "page"}, openers: map[string]string{}}
}

// tabOf returns the code for the tab that the step names.
func (w *writer) tabOf() string {
	tab := cmp.Or(w.named[w.step.Tab], w.page)
	if w.step.Index != nil {
		tab += fmt.Sprintf("[%d]", *w.step.Index)
	}
	return tab
}

// enterTab goes to the tab that the step names, or that it ran in because the active one had closed.
func (w *writer) enterTab() {
	if w.step.Type != "tabs" && w.step.Tab != "" {
		w.switchTo(w.tabOf())
	} else if tab := w.named[w.seen.Tab]; tab != "" {
		w.page = tab
	}
}

func (w *writer) switchTo(tab string) {
	if tab != w.page {
		w.leavePage()
		w.page = tab
		w.do("%s.bringToFront()", tab)
	}
}

// tabVariable ends in a word or number that no reserved word, helper or other variable has.
func (w *writer) tabVariable(kind, suffix string) string {
	name := w.step.As
	switch {
	case regexp.MustCompile(`^(tab|popup)\d+$`).MatchString(name):
	case regexp.MustCompile(`^[a-z]\w*$`).MatchString(name):
		name += suffix
	default:
		name = kind
	}
	name = w.variable(name)
	if w.step.As != "" {
		w.named[w.step.As] = name
	}
	return name
}

func (w *writer) tabStep() {
	switch s := w.step; s.Does {
	case "new":
		w.leavePage()
		w.page = w.tabVariable("tab", "Tab")
		w.open = append(w.open, w.page)
		w.line("const %s = await context.newPage();", w.page)
		w.emulateIn(w.page, w.emulated.sinceStart)
		if s.URL != "" {
			w.act(func() { w.do("%s.goto(%s)", w.page, w.address(s.URL)) })
			w.input.isSettled = true
		}
	case "wait_popup":
		popup := w.tabVariable("popup", "Tab")
		w.line("const %s = await %s(context, [%s]);", popup, w.helper("nextPopup"), strings.Join(w.open, ", "))
		w.open, w.openers[popup] = append(w.open, popup), w.page
		w.emulateIn(popup, w.emulated.sinceStart)
	case "switch":
		if w.switchTo(w.tabOf()); s.As != "" {
			w.named[s.As] = w.page
		}
	case "close":
		w.closeTab(w.tabOf())
	case "list":
		w.line("const %s = await %s(%s);", w.tabVariable("tabs", "Tabs"), w.helper("listPages"),
			arguments("context", when(s.Query != "", quote(s.Query))))
	default:
		w.refuse("its action has no counterpart")
	}
}

func (w *writer) closeTab(tab string) {
	w.leavePage()
	w.do("%s.close()", tab)
	w.open = slices.DeleteFunc(w.open, func(other string) bool { return other == tab })
	if opener := w.openers[tab]; tab == w.page && slices.Contains(w.open, opener) {
		w.page = opener
	} else if tab == w.page && len(w.open) > 0 {
		w.page = w.open[len(w.open)-1]
	}
}
