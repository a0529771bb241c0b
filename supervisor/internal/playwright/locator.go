package playwright

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
)

const visibleOnly = ".filter({ visible: true })"

// The uses of an element, which say what its words may stand for.
const (
	useAny    = ""
	useField  = "field"
	useList   = "list"
	useCheck  = "box"
	useUpload = "upload"
	useAll    = "all" // every match, for a count
)

// element returns the locator of the step's element.
func (w *writer) element(use string) string { return w.locator(w.step.Element, w.seen.Element, use) }

// locator returns what was seen to find the element, or else the translation of its name.
func (w *writer) locator(el protocol.Element, at *protocol.Located, use string) string {
	scope := w.frameOf(at)
	if at != nil && el.Named() {
		w.located[el] = at
	}
	switch {
	case at != nil && len(at.Queries) > 0:
		return w.chain(scope, at.Queries)
	case el.Selector != "":
		return w.selector(scope, el.Selector)
	case el.Target != "":
		return w.target(scope, el.Target, use)
	}
	w.refuse("no locator reached a part of its control")
	return scope
}

// frameOf returns the page, or the frame that something was found in.
func (w *writer) frameOf(at *protocol.Located) string {
	scope := w.page
	if at == nil {
		return scope
	}
	if at.Closed {
		w.refuse("its element is in a closed shadow root, which Playwright cannot enter")
	}
	if at.Fragile {
		w.fragile = append(w.fragile, strconv.Itoa(w.number))
	}
	for _, owner := range at.Frames {
		scope = w.chain(scope, owner) + ".contentFrame()"
	}
	return scope
}

func (w *writer) chain(scope string, queries []protocol.Query) string {
	for _, q := range queries {
		scope += "." + w.query(q)
		switch {
		case q.Has != "" && q.HasMatch == "":
			scope += fmt.Sprintf(".filter({ has: %s.getByText(%s, { exact: true }) })", w.page, quote(q.Has))
		case q.Has != "":
			scope += ".filter({ hasText: " + pattern(q.Has, q.HasMatch, `\s+`) + " })"
		}
		scope += when(q.Visible, visibleOnly) + when(q.Nth == 1, ".first()") + when(q.Nth > 1, fmt.Sprintf(".nth(%d)", q.Nth-1))
	}
	return scope
}

func (w *writer) query(q protocol.Query) string {
	words := quote(q.Text) + ", { exact: true }"
	if q.Match != "" {
		words = pattern(q.Text, q.Match, `\s+`)
	}
	switch q.By {
	case "role":
		name := "name: " + quote(q.Text) + ", exact: true"
		if q.Match != "" {
			name = "name: " + pattern(q.Text, q.Match, " ")
		}
		return "getByRole(" + arguments(quote(q.Role), when(q.Text != "", options(name))) + ")"
	case "css":
		return "locator(" + quote(q.Text) + ")"
	case "xpath":
		return "locator(" + quote("xpath="+q.Text) + ")"
	case "data-testid":
		return "getByTestId(" + quote(q.Text) + ")"
	}
	method, known := map[string]string{
		"label": "Label", "text": "Text", "placeholder": "Placeholder", "alt": "AltText", "title": "Title",
	}[q.By]
	if !known {
		w.refuse("its locator is of a kind that this Tabrein does not know")
	}
	return "getBy" + method + "(" + words + ")"
}

func (w *writer) selector(scope, selector string) string {
	switch kind, query, _ := strings.Cut(selector, "/"); kind {
	case "xpath":
		return scope + "." + w.query(protocol.Query{By: kind, Text: query})
	case "pierce":
		selector = query
	case "text":
		return scope + ".getByText(" + quote(query) + ")" + visibleOnly
	case "aria":
		hasRole := regexp.MustCompile(`\[role=["']?([\w-]+)["']?\]`)
		name := strings.TrimSpace(hasRole.ReplaceAllString(query, ""))
		if named := regexp.MustCompile(`\[name=["'](.*?)["']\]`).FindStringSubmatch(query); named != nil {
			name = named[1]
		}
		if role := hasRole.FindStringSubmatch(query); role != nil {
			return scope + "." + w.query(protocol.Query{By: "role", Role: strings.Replace(role[1], "image", "img", 1), Text: name})
		}
		return w.target(scope, name, useAny)
	}
	return scope + ".locator(" + quote(selector) + ")"
}

// target translates words for an element that no run has shown.
func (w *writer) target(scope, target, use string) string {
	parts := strings.Split(strings.Join(strings.Fields(target), " "), " in ")
	if len(parts) > 1 && strings.HasPrefix(parts[1], "in ") { // Sign in in Header
		parts[0], parts[1] = parts[0]+" in", parts[1][len("in "):]
	}
	words, role := parts[0], ""
	// With a capital, a first word is more likely a part of the name.
	first, rest, _ := strings.Cut(words, " ")
	first = cmp.Or(map[string]string{"field": "textbox", "input": "textbox", "select": "combobox", "dropdown": "combobox"}[first], first)
	if slices.Contains(strings.Fields(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio
		searchbox slider spinbutton switch tab textbox treeitem`), first) {
		words, role = strings.Trim(rest, `"`), first
	}
	if strings.HasPrefix(words, "~") && !w.WillRun {
		w.refuse("its target is a guess at an icon's meaning, which only a run, as with --replay, can turn into a locator")
	}
	if w.step.Seen == nil {
		w.note("Some targets are matched by the helper control(), in the top frame only. For plain locators, export a scenario with --replay.")
	}
	how := options(member("kind", use), member("role", role), when(len(parts) > 1, "within: "+list(parts[1:])))
	return w.helper("control") + "(" + arguments(scope, quote(words), how) + ")"
}

// textIn returns the locator of the visible elements that show a text.
func textIn(scope, text string, at *protocol.Located) string {
	gap := `\s*`
	if at != nil && !at.Spread {
		gap = " "
	}
	return scope + ".getByText(/" + spaced(text, gap) + "/" + when(at == nil || at.Recased, "i") + ")" + visibleOnly
}

func widgetOf(at *protocol.Located) string { return cmp.Or(at, &protocol.Located{}).Widget }

// force is the option for a click that has to pass through a part of the element's own widget. It
// writes the wait that the option would skip.
func (w *writer) force(locator string, at *protocol.Located) string {
	if at == nil || !at.Covered {
		return ""
	}
	w.do("%s(%s)", w.helper("uncovered"), locator)
	return "force: true"
}
