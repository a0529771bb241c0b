package action

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	// maxInspected bounds the matches that one inverted check looks at; with more, it fails.
	maxInspected = 200
	quotedChars  = 300
)

// finding is what a page shows about one check.
type finding struct {
	holds  bool
	actual any
	says   string // the state of things, as a sentence without its full stop
	// located is what doc says of the element or text, for an export.
	doc     *page.Document
	located inject.Located
}

// evaluate looks once. With anyMatch, an element check may have several matches, as an inverted one always may.
func (a *Actor) evaluate(ctx context.Context, root *page.Frame, c protocol.Check, anyMatch bool) (protocol.CheckResult, error) {
	if err := root.Unreadable(); err != nil {
		return protocol.CheckResult{}, err
	}
	var f finding
	var err error
	switch {
	case c.Kind == "url":
		f, err = checkURL(root.URL(), c)
	case c.Kind == "request":
		f, err = a.checkRequest(ctx, root.Tab(), c)
	case c.Kind == "console":
		f, err = a.checkConsole(ctx, root.Tab(), c)
	case c.Kind == "title":
		f, err = checkTitle(ctx, root, c)
	case c.Kind == "text" && !c.Named():
		f, err = checkPageText(ctx, root, c)
	default:
		f, err = checkElements(ctx, root, c, anyMatch || c.Not)
	}
	result := protocol.CheckResult{Pass: f.holds != c.Not, Actual: f.actual}
	if err == nil && result.Pass && f.doc != nil {
		result.Located = locate.ForPlaywright(ctx, f.doc, f.located)
	}
	if err == nil && !result.Pass {
		result.Error = fault.Errorf(fault.CheckFailed, "%s.", f.says).WithHint("Look at the page, or wait longer with timeout_ms.")
	}
	return result, err
}

// compare judges texts, any of which may fit, by the check's value or contains.
func compare(c protocol.Check, what string, texts ...string) finding {
	shown := cut.Chars(texts[len(texts)-1], quotedChars)
	f := finding{actual: shown, says: fmt.Sprintf("%s is %q", what, shown)}
	f.holds = slices.ContainsFunc(texts, func(text string) bool {
		return c.Value != nil && text == *c.Value || c.Contains != nil && strings.Contains(text, *c.Contains)
	})
	return f
}

func checkURL(address string, c protocol.Check) (finding, error) {
	// The same address as people write it: decoded, without a bare slash, or as a path.
	forms := []string{strings.TrimSuffix(address, "/"), address}
	origin, hasOrigin := policy.OriginOf(address)
	if decoded, err := url.PathUnescape(address); err == nil {
		forms = append([]string{decoded, strings.TrimPrefix(address, origin.String())}, forms...)
	}
	f := compare(c, "The address", forms...)
	if c.Origin != "" {
		wanted, err := policy.ParseOrigin(c.Origin)
		if err != nil {
			return f, fault.Errorf(fault.InvalidArgument, "origin: %v.", err).WithHint("Give it as https://host.")
		}
		f.holds = hasOrigin && origin == wanted
	}
	return f, nil
}

func checkTitle(ctx context.Context, root *page.Frame, c protocol.Check) (finding, error) {
	title, err := page.CallIn(ctx, root.Document, inject.DocumentTitle(math.MaxInt32))
	return compare(c, "The title", title), err
}

// textSearch looks for a check's words in one document after another.
type textSearch struct {
	check protocol.Check
	best  *inject.SearchVisibleTextResult // that which holds them, or else the first
	doc   *page.Document                  // of best
}

func (s *textSearch) visit(ctx context.Context, doc *page.Document) error {
	return s.look(ctx, doc, inject.Subject{}, nil)
}

func (s *textSearch) look(ctx context.Context, doc *page.Document, scope inject.Subject, again *inject.Rematch) error {
	if s.best != nil && s.best.Holds {
		return nil
	}
	found, err := page.Call(ctx, doc, inject.SearchVisibleText(scope, again, *s.check.Contains))
	if found.Holds || s.best == nil {
		s.best, s.doc = &found, doc
	}
	return err
}

func (s *textSearch) finding(where string, gaps locate.Gaps, err error) (finding, error) {
	if err != nil {
		return finding{}, err
	}
	words := cut.Chars(*s.check.Contains, 100)
	if s.best.Holds {
		return finding{true, s.best.Quote, fmt.Sprintf("%s shows %q", where, words), s.doc, s.best.Located}, nil
	}
	if s.check.Not {
		err = gaps.RequireNone(fault.CheckFailed)
	}
	says := fmt.Sprintf("%s does not show %q.%s", where, words, gaps.Note())
	return finding{false, s.best.Quote, strings.TrimSuffix(says, "."), s.doc, s.best.Located}, err
}

func checkPageText(ctx context.Context, root *page.Frame, c protocol.Check) (finding, error) {
	search := textSearch{check: c}
	gaps, err := locate.EachDocument(ctx, root, search.visit)
	return search.finding("The page", gaps, err)
}

func useOfCheck(c protocol.Check) inject.Use {
	return cmp.Or(map[string]inject.Use{"checked": inject.UseCheck, "value": inject.UseValue}[c.Kind], inject.UseText)
}

func checkElements(ctx context.Context, root *page.Frame, c protocol.Check, anyMatch bool) (finding, error) {
	use := useOfCheck(c)
	most := maxInspected
	if c.Kind == "count" {
		most = 1
	}
	matches, err := locate.Match(ctx, root, c.Element, use, most)
	if err == nil && c.Ref != "" && (c.Kind == "count" || c.Kind == "visible") {
		err = page.Do(ctx, matches.Subjects[0].Doc, inject.RequireSubject(matches.Subjects[0].ID))
	}
	// To ask whether what a ref stood for has gone is no mistake.
	if fault.HasCode(err, fault.StaleReference) && (c.Kind == "count" || c.Kind == "visible" && c.Not) {
		matches, err = locate.Matches{}, nil
	}
	if err == nil && (c.Not || c.Kind == "count") {
		err = matches.Gaps.RequireNone(fault.CheckFailed)
	}
	if err != nil {
		return finding{}, err
	}
	if c.Kind == "count" {
		want, _ := strconv.Atoi(*c.Value)
		f := finding{holds: matches.Total == want, actual: matches.Total, says: fmt.Sprintf("%s matches %d elements", c.Element, matches.Total)}
		if len(matches.Subjects) > 0 {
			f.doc = matches.Subjects[0].Doc
		}
		return f, nil
	}
	// What is absent is not disabled.
	if matches.Count != 1 && !c.Not && !anyMatch || matches.Count == 0 && (!c.Not || c.Kind == "enabled") {
		_, err := matches.One(ctx, c.Element, use)
		return finding{}, err
	}
	f := finding{actual: false}
	for i, subject := range matches.Subjects {
		again := &inject.Rematch{Target: c.Target, Selector: c.Selector, Use: use, Index: i, Count: matches.Count}
		if f, err = checkElement(ctx, subject, again, c); f.holds || err != nil {
			return f, err
		}
	}
	if matches.Count > len(matches.Subjects) && c.Kind != "visible" {
		return f, fault.Errorf(fault.LimitExceeded, "%s matches %d elements, and a check looks at %d.", c.Element, matches.Count, maxInspected).
			WithHint("Name fewer.")
	}
	return f, nil
}

// checkElement looks at one match. If the page has drawn that anew meanwhile, again says how to find it.
func checkElement(ctx context.Context, subject locate.Subject, again *inject.Rematch, c protocol.Check) (finding, error) {
	if c.Kind == "text" {
		search := textSearch{check: c}
		if err := search.look(ctx, subject.Doc, subject.ID, again); err != nil || search.best.Holds || !search.best.HasFrames {
			return search.finding(c.String(), nil, err)
		}
		gaps, err := locate.EachDocumentIn(ctx, subject, search.visit)
		if search.doc != subject.Doc {
			search.best.Located.Queries = []inject.Query{{By: "css", Text: "body"}} // The text is in a frame of the element.
		}
		return search.finding(c.String(), gaps, err)
	}
	state, err := page.Call(ctx, subject.Doc, inject.StateOf(subject.ID, again, c.Kind))
	if err != nil {
		return finding{}, err
	}
	if c.Kind == "value" {
		f := compare(c, "The value of "+c.String(), state.Values...)
		f.doc, f.located = subject.Doc, state.Located
		return f, nil
	}
	holds := state.Holds && (c.Kind != "visible" || locate.IsShown(ctx, subject.Doc.Frame))
	says := "%s is not %s"
	if holds {
		says = "%s is %s"
	}
	return finding{holds, holds, fmt.Sprintf(says, c.Element, c.Kind), subject.Doc, state.Located}, nil
}
