package playwright

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
)

// checks write each kind of protocol.Check.
var checks = map[string]func(*writer, protocol.Check, *protocol.Located){
	"url": (*writer).checkURL, "title": (*writer).checkTitle, "text": (*writer).checkText, "visible": (*writer).checkVisible,
	"enabled": (*writer).checkEnabled, "checked": (*writer).checkChecked, "value": (*writer).checkValue, "count": (*writer).checkCount,
	"request": (*writer).checkRequest, "console": (*writer).checkConsole, "screenshot": (*writer).checkScreenshot,
}

func (w *writer) verify() {
	if w.step.Args["frame_id"] != nil {
		w.refuse("frame_id means nothing to Playwright")
	}
	for i, c := range w.step.Checks {
		var at *protocol.Located
		if i < len(w.seen.Checks) {
			at = w.seen.Checks[i]
		}
		w.check(c, at)
	}
}

func (w *writer) check(c protocol.Check, at *protocol.Located) {
	write := checks[c.Kind]
	if write == nil {
		w.refuse("its " + c.Kind + " check has no counterpart")
		return
	}
	// These may hold only because the page has not answered yet.
	if c.Not || c.Kind == "count" || c.Kind == "screenshot" {
		w.settle()
	}
	write(w, c, at)
}

// timeout is the option of a step that may wait longer than the others.
func (w *writer) timeout() string {
	limit := duration(w.step.TimeoutMS)
	return when(limit > w.Patience, "timeout: "+milliseconds(limit))
}

func (w *writer) assert(subject string, not bool, matcher string, args ...string) {
	w.do("expect(%s)%s.%s(%s)", subject, when(not, ".not"), matcher, arguments(append(args, options(w.timeout()))...))
}

// poll asserts that one of the texts which a function returns matches, or that none does.
func (w *writer) poll(texts string, not bool, pattern string) {
	w.do("expect.poll(%s)%s.toContainEqual(expect.stringMatching(/%s/))",
		arguments("() => "+texts, options(w.timeout())), when(not, ".not"), pattern)
}

// isSole reports whether the locator was seen to match one element.
func isSole(at *protocol.Located) bool { return at != nil && len(at.Queries) > 0 }

// anyOf returns a locator of one visible match, for a name that may have several.
func (w *writer) anyOf(el protocol.Element, at *protocol.Located, use string) string {
	return w.locator(el, at, use) + when(!isSole(at), when(el.Selector != "", visibleOnly)+".first()")
}

// expected is the argument for a check's value or contains.
func expected(c protocol.Check) string {
	if c.Value != nil {
		return quote(*c.Value)
	}
	return "/" + literally(*c.Contains) + "/"
}

func (w *writer) checkURL(c protocol.Check, _ *protocol.Located) {
	var want string
	switch {
	case c.Value != nil:
		want = w.address(*c.Value)
	case c.Contains == nil:
		origin, _ := policy.ParseOrigin(c.Origin)
		want = "url => url.origin === " + w.originCode(origin.String())
	case isDecoded(*c.Contains):
		want = "url => decodeURIComponent(url.href).includes(" + w.address(*c.Contains) + ")"
	case *c.Contains == w.origin:
		want = "url => url.origin === " + w.originCode(w.origin)
	default:
		want = "/" + literally(w.relative(*c.Contains)) + "/"
	}
	w.assert(w.page, c.Not, "toHaveURL", want)
}

func (w *writer) checkTitle(c protocol.Check, _ *protocol.Located) {
	w.assert(w.page, c.Not, "toHaveTitle", expected(c))
}

// checkText does not use toContainText, which also takes text that is hidden.
func (w *writer) checkText(c protocol.Check, at *protocol.Located) {
	scope := w.frameOf(at)
	if c.Named() {
		scope = w.locator(c.Element, cmp.Or(at, w.located[c.Element]), useAny)
	}
	switch {
	case !c.Not:
		w.assert(textIn(scope, *c.Contains, at)+".first()", false, "toBeVisible")
	case c.Named():
		w.assert(textIn(scope, *c.Contains, nil), false, "toHaveCount", "0")
	default:
		w.assert(textIn("frame", *c.Contains, nil), false, "toHaveCount", "0")
		w.lines[len(w.lines)-1] = "for (const frame of " + w.page + ".frames()) " + w.lines[len(w.lines)-1]
	}
}

func (w *writer) checkVisible(c protocol.Check, at *protocol.Located) {
	if !c.Not {
		w.assert(w.locator(c.Element, at, useAny), false, "toBeVisible")
		return
	}
	at = cmp.Or(at, w.located[c.Element])
	w.assert(w.anyOf(c.Element, at, useAny), false, "toBeHidden")
}

func (w *writer) checkEnabled(c protocol.Check, at *protocol.Located) {
	w.assert(w.locator(c.Element, at, useAny), false, cmp.Or(when(c.Not, "toBeDisabled"), "toBeEnabled"))
}

func (w *writer) checkChecked(c protocol.Check, at *protocol.Located) {
	box := w.locator(c.Element, at, useCheck)
	switch {
	case widgetOf(at) == protocol.WidgetToggle:
		w.assert(box, c.Not, "toHaveAttribute", "'aria-pressed'", "'true'")
	case c.Not && widgetOf(at) == "" && !isSole(at): // It holds of any number of matches.
		w.assert(box+".and("+w.frameOf(at)+".locator(':checked, [aria-checked=true], [aria-pressed=true]'))", false, "toHaveCount", "0")
	default:
		w.assert(box, c.Not, "toBeChecked")
	}
}

func (w *writer) checkValue(c protocol.Check, at *protocol.Located) {
	field := w.locator(c.Element, at, useField)
	if widgetOf(at) == protocol.WidgetField {
		w.assert(field, c.Not, "toHaveValue", expected(c))
		return
	}
	want := literally(*cmp.Or(c.Value, c.Contains))
	if c.Value != nil {
		want = "^" + want + "$"
	}
	w.poll(w.helper("valuesOf")+"("+field+")", c.Not, want)
}

func (w *writer) checkCount(c protocol.Check, at *protocol.Located) {
	if at == nil && *c.Value == "0" {
		at = w.located[c.Element]
	}
	w.assert(w.locator(c.Element, at, useAll), c.Not, "toHaveCount", cmp.Or(strings.TrimLeft(*c.Value, "0"), "0"))
}

func (w *writer) checkRequest(c protocol.Check, _ *protocol.Located) {
	want := "^"
	if c.Contains != nil {
		method, part, hasBoth := strings.Cut(*c.Contains, " ")
		if hasBoth && regexp.MustCompile(`^[a-zA-Z]+$`).MatchString(method) {
			want += strings.ToUpper(method) + " .*" + literally(w.relative(part))
		} else {
			want = literally(w.relative(*c.Contains))
		}
	}
	if c.Value != nil {
		want += ".* " + literally(*c.Value) + "$"
	}
	if c.Not {
		w.awaitRequests() // That a run saw none is no reason not to wait.
	}
	w.poll(w.requestsOfInput(), c.Not, want)
}

func (w *writer) checkConsole(c protocol.Check, _ *protocol.Located) {
	if c.Not && c.Contains == nil {
		w.do("expect.poll(%s).toEqual([])", arguments("() => "+w.helper("errorsOf")+"("+w.page+")", options(w.timeout())))
		return
	}
	w.poll(w.helper("errorsOf")+"("+w.page+")", c.Not, cmp.Or(literally(*cmp.Or(c.Contains, new(""))), "^"))
}

func (w *writer) checkScreenshot(c protocol.Check, at *protocol.Located) {
	of := w.page
	if c.Named() {
		of = w.locator(c.Element, at, useAny)
	}
	w.note("Playwright keeps baselines of its own. Make them with --update-snapshots; they do not mask secrets.")
	w.assert(of, c.Not, "toHaveScreenshot", quote(strings.TrimSuffix(*c.Value, ".png")+".png"))
}
