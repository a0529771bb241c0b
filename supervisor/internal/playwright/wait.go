package playwright

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
)

// latestInput is where the lines of the latest action are, for a later step that needs something done around them.
type latestInput struct {
	from, to int
	page     string
	// isSettled says that nothing which it caused can still be under way.
	isSettled, isWrapped bool
	// edits says that it leaves a changed field with the focus.
	edits bool
	// requests is the variable that gathers its requests, once a check has asked.
	requests string
}

// act writes the lines of an input.
func (w *writer) act(write func()) {
	from := len(w.lines)
	write()
	w.input = latestInput{from: from, to: len(w.lines), page: w.page}
}

// perform writes an action, with the waits for what it was seen to cause.
func (w *writer) perform(write func(*writer)) {
	s, effects := w.step, w.seen.Effects
	if s.Is(protocol.Navigates) {
		w.leavePage()
		effects.Loads, effects.Method = 0, ""
	}
	var awaited []string
	await := func(stem, event string) {
		name := w.variable(stem)
		w.line("const %s = %s.%s;", name, w.page, event)
		awaited = append(awaited, name)
	}
	isWrite := effects.Method != "" && effects.Method != http.MethodGet
	switch {
	case effects.Downloads > 0:
		await("download", "waitForEvent('download')")
	case effects.Loads > 0:
		await("loaded", "waitForEvent('load')")
	case isWrite:
		await("answered", "waitForResponse(response => response.request().method() === "+quote(effects.Method)+")")
	}
	w.act(func() { write(w) })
	for _, name := range awaited {
		if effects.Downloads > 0 {
			w.line("expect(await (await %s).failure()).toBeNull();", name)
		} else {
			w.do("%s", name)
		}
	}
	w.input.isSettled = s.Is(protocol.Navigates) || s.Seen != nil && effects.Method == ""
	w.input.edits = (s.Type == "fill" || s.Type == "type") && effects.Loads == 0
}

// settle has the latest input wait for its requests. It comes before what would not wait by itself, such as a check that
// something is absent.
func (w *writer) settle() {
	if !w.input.isSettled {
		w.awaitRequests()
	}
}

func (w *writer) awaitRequests() {
	in := &w.input
	if in.isWrapped || in.from == in.to {
		return
	}
	wrapped := slices.Concat([]string{"await " + w.helper("settled") + "(" + in.page + ", async () => {"},
		indented(w.lines[in.from:in.to]), []string{"});"})
	w.lines = slices.Replace(w.lines, in.from, in.to, wrapped...)
	in.to, in.isWrapped = in.from+len(wrapped), true
}

// leavePage commits an edit, as Tabrein does before a page is left.
func (w *writer) leavePage() {
	if w.settle(); w.input.edits {
		w.act(w.blur)
		w.settle()
	}
}

func (w *writer) blur() {
	w.do("%s.evaluate(() => (document.activeElement as HTMLElement).blur())", w.page)
}

// requestsOfInput returns the variable that has the requests since the latest input began.
func (w *writer) requestsOfInput() string {
	if in := &w.input; in.requests == "" {
		in.requests = w.variable("requests")
		w.lines = slices.Insert(w.lines, in.from, "const "+in.requests+" = "+w.helper("watchRequests")+"("+cmp.Or(in.page, w.page)+");")
		in.from, in.to = in.from+1, in.to+1
	}
	return w.input.requests
}
