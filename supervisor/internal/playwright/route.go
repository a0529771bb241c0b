package playwright

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/urlglob"
	"github.com/tabrein/tabrein/supervisor/internal/session/mock"
)

// route is one that a later step may remove.
type route struct{ url, method, matcher string }

func (w *writer) route() {
	var in struct {
		Action, URL, Method string
		Status, Times       int
		Body                *string
		Headers             map[string]string
		DelayMS             int `json:"delay_ms"`
		Abort               bool
	}
	w.args(&in)
	w.settle()
	rule := mock.Rule{
		URL: in.URL, Method: strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(in.Method)), "*"), Status: in.Status, Body: in.Body,
		Headers: in.Headers, Delay: time.Duration(in.DelayMS) * time.Millisecond, Abort: in.Abort, Times: in.Times,
	}
	switch cmp.Or(in.Action, when(in.URL != "", "add")) {
	case "add":
		w.addRoute(rule)
	case "remove":
		w.routes = slices.DeleteFunc(w.routes, func(r route) bool {
			isMeant := (rule.URL == "" || r.url == rule.URL) && (rule.Method == "" || r.method == rule.Method)
			if isMeant {
				w.do("context.unroute(%s)", r.matcher)
			}
			return isMeant
		})
	default:
		w.refuse("Playwright cannot list routes")
	}
}

func (w *writer) addRoute(rule mock.Rule) {
	valid, err := mock.NewRoute(rule)
	if err != nil {
		w.refuse(err.Error())
		return
	}
	matcher := w.matcherOf(rule.URL)
	isRemoval := func(s Step) bool { return s.Type == "route" && s.Args["action"] == "remove" }
	if slices.ContainsFunc(w.Steps[w.number:], isRemoval) {
		name := w.variable("routed")
		w.line("const %s = %s;", name, strings.Replace(matcher, "url", "(url: URL)", 1))
		matcher, w.routes = name, append(w.routes, route{rule.URL, rule.Method, name})
	}
	// Playwright's times would also count the requests of other methods.
	passes, times := when(rule.Method != "", "route.request().method() !== "+quote(rule.Method)), ""
	if rule.Times > 0 && rule.Method != "" {
		left := w.variable("left")
		w.line("let %s = %d;", left, rule.Times)
		passes += " || " + left + "-- <= 0"
	} else if rule.Times > 0 {
		times = fmt.Sprintf(", { times: %d }", rule.Times)
	}
	w.line("await context.route(%s, async route => {", matcher)
	if passes != "" {
		w.line("  if (%s) return route.fallback();", passes)
	}
	if rule.Delay > 0 {
		w.line("  await new Promise(resolve => setTimeout(resolve, %s));", milliseconds(rule.Delay))
	}
	w.line("  await route.%s;", answerOf(valid))
	w.line("}%s);", times)
}

func answerOf(r *mock.Route) string {
	status, header := r.Answer()
	switch {
	case r.Abort:
		return "abort()"
	case status == 0:
		return "continue()"
	}
	var headers []string
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if name != "Content-Type" && (name != "Cache-Control" || header.Get(name) != "no-store") {
			headers = append(headers, quote(name)+": "+quote(header.Get(name)))
		}
	}
	return "fulfill(" + options(fmt.Sprint("status: ", status), member("contentType", header.Get("Content-Type")),
		when(len(headers) > 0, "headers: "+options(headers...)), member("body", *cmp.Or(r.Body, new("")))) + ")"
}

// matcherOf returns a function, since Playwright's globs differ from ours: they take in the query, and a path is one origin's.
func (w *writer) matcherOf(glob string) string {
	glob = w.relative(strings.TrimSpace(glob))
	if (&url.URL{Path: glob}).EscapedPath() == glob && glob[0] == '/' && !strings.ContainsAny(glob, "*=&") {
		return "url => url.pathname === " + quote(glob)
	}
	parsed, _ := urlglob.Parse(glob) // The route is valid.
	source, hasQuery := parsed.Expression()
	var literal strings.Builder
	for part := range strings.SplitSeq(source, `\`) {
		literal.WriteString(when(literal.Len() > 0, `\`) + escaped(part, "/"))
	}
	address := cmp.Or(when(hasQuery, "url.href"), "url.origin + url.pathname")
	if isDecoded(glob) {
		address = "decodeURI(" + address + ")"
	}
	return "url => /" + literal.String() + "/.test(" + address + ")"
}

// isDecoded reports whether a part of an address has characters that a browser escapes.
func isDecoded(part string) bool {
	return strings.ContainsFunc(part, func(char rune) bool { return char == ' ' || char > '~' })
}
