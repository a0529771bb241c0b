// Package inspect explains an element, for tab_inspect: its box, its troubles, its style rules and its component.
// It must never run a caller's script, change the page, or read a field's value or a component's data.
package inspect

import (
	"context"
	"errors"
	"slices"

	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
	"github.com/tabrein/tabrein/worker/internal/sourcemap"
)

const (
	// maxRules bounds the rules that won, and maxLosers those that lost on one property.
	maxRules  = 25
	maxLosers = 4
	// maxCandidates is how many matches an error offers.
	maxCandidates = 6
	// maxTries bounds the looks at an element that the page keeps drawing anew.
	maxTries = 5
)

// inspector is one run of tab_inspect, in one document.
type inspector struct {
	doc     *page.Document
	origin  string
	mapper  sourcemap.Mapper
	sheets  page.Sheets
	sources map[string]string // by path on the dev server's disk
	root    string            // the project's folder there, once that is known
	isRTL   bool
}

// Run serves tab_inspect.
func Run(ctx context.Context, browser *page.Browser, args protocol.InspectArgs) (protocol.Inspection, error) {
	return page.Read(ctx, browser, func(ctx context.Context, tab *page.Tab) (out protocol.Inspection, err error) {
		for range maxTries {
			var subject locate.Subject
			if subject, err = find(ctx, tab, args.Element); err == nil {
				out, err = explain(ctx, subject, args.Properties)
			}
			if args.Ref != "" || !fault.HasCode(err, fault.StaleReference) {
				break
			}
		}
		return out, err
	})
}

// find also takes the words of an element that does not show, since to ask why is the point.
func find(ctx context.Context, tab *page.Tab, el protocol.Element) (locate.Subject, error) {
	matches, err := locate.Match(ctx, tab.Main(), el, inject.UseText, maxCandidates)
	if err != nil {
		return locate.Subject{}, err
	}
	// Every frame has these, and the page's own come first.
	if matches.Count > 1 && (el.Selector == "body" || el.Selector == "html") {
		return matches.Subjects[0], nil
	}
	subject, err := matches.One(ctx, el, inject.UseText)
	if el.Target == "" || !fault.HasCode(err, fault.NotFound) {
		return subject, err
	}
	var hidden []locate.Subject
	_, failure := locate.EachDocument(ctx, tab.Main(), func(ctx context.Context, doc *page.Document) error {
		handles, err := page.Call(ctx, doc, inject.MatchHidden(el.Target))
		for _, handle := range handles {
			hidden = append(hidden, locate.Held(doc, handle))
		}
		return err
	})
	switch {
	case failure != nil:
		return subject, failure
	case len(hidden) > 1:
		return subject, fault.Errorf(fault.AmbiguousTarget, "%s matches several elements, all hidden.", el).WithHint("Give a selector.")
	case len(hidden) == 1:
		return hidden[0], nil
	}
	return subject, err
}

func explain(ctx context.Context, subject locate.Subject, properties []string) (protocol.Inspection, error) {
	doc := subject.Doc
	seen, err := page.Call(ctx, doc, inject.ExplainElement(subject.ID, properties))
	if err != nil {
		return protocol.Inspection{}, err
	}
	origin, _ := policy.OriginOf(doc.Frame.URL())
	in := &inspector{doc: doc, origin: origin.String(), mapper: doc.Sources(), sources: map[string]string{}, isRTL: seen.IsRTL}
	out := protocol.Inspection{Element: seen.Element, Shown: seen.Shown, Box: seen.Box}
	if !locate.IsShown(ctx, doc.Frame) {
		out.Problems = append(out.Problems, protocol.Problem{Kind: "hidden", Message: "its frame " + doc.Frame.Name() + " does not show"})
	}
	err = doc.WithStyles(ctx, func(sheets page.Sheets) error {
		in.sheets = sheets
		return in.addRules(ctx, seen, &out)
	})
	if err == nil {
		out.Components, err = in.components(ctx)
	}
	return out, err
}

func (in *inspector) addRules(ctx context.Context, seen inject.Explained, out *protocol.Inspection) error {
	own, err := in.stylesOf(ctx, 0)
	if err != nil {
		return err
	}
	for _, trouble := range seen.Problems {
		problem := protocol.Problem{Kind: trouble.Kind, Message: trouble.Message}
		for _, blame := range trouble.Blame {
			styles, err := in.stylesOf(ctx, blame.Element)
			if err != nil {
				return err
			}
			won, _ := styles[0].decide(blame.Longhands)
			problem.Rules = append(problem.Rules, in.rules(ctx, slices.DeleteFunc(won, declaration.isBrowsers), false)...)
		}
		out.Problems = append(out.Problems, problem)
	}
	for _, value := range seen.Values {
		out.Properties = append(out.Properties, in.property(ctx, own, value))
	}
	if len(seen.Values) == 0 {
		won, _ := own[0].decide(nil)
		won = slices.DeleteFunc(won, declaration.isBrowsers)
		groups := byRule(won)
		out.MoreRules = max(0, len(groups)-maxRules)
		out.Rules = in.rules(ctx, slices.Concat(groups[:len(groups)-out.MoreRules]...), false)
	}
	return nil
}

func (in *inspector) property(ctx context.Context, levels []cascade, value inject.Computed) protocol.CSSProperty {
	out := protocol.CSSProperty{Name: value.Name, Value: value.Value}
	for level, styles := range levels {
		won, lost := styles.decide(value.Longhands)
		if len(won) > 0 {
			lost = slices.DeleteFunc(lost, declaration.isBrowsers)
			out.Rules, out.Overridden = in.rules(ctx, won, level > 0), in.rules(ctx, lost[:min(len(lost), maxLosers)], level > 0)
		}
		if len(won) > 0 || !value.IsInherited {
			break
		}
	}
	return out
}

func errRemoved() error {
	return fault.Errorf(fault.StaleReference, "The element was removed while it was inspected.").WithHint("Try again.")
}

// withNode lends an element of the latest explanation.
func (in *inspector) withNode(ctx context.Context, index int, use func(inject.Node) error) error {
	node, err := page.Call(ctx, in.doc, inject.InvolvedElement(index))
	if err != nil {
		return err
	}
	if node.ID == "" {
		return errRemoved()
	}
	defer in.doc.Release(node)
	if err = use(node); in.doc.IsCurrent() && errors.As(err, new(*cdp.Error)) {
		return errRemoved()
	}
	return err
}

// stylesOf returns the declarations for an element, and then for each of its ancestors.
func (in *inspector) stylesOf(ctx context.Context, index int) (levels []cascade, err error) {
	err = in.withNode(ctx, index, func(node inject.Node) error {
		known, err := cdp.Call(ctx, in.doc.Session, dom.RequestNode, dom.RequestNodeParams{ObjectID: node.ID})
		if err != nil {
			return err
		}
		matched, err := cdp.Call(ctx, in.doc.Session, getMatchedStyles, css.GetMatchedStylesForNodeParams{NodeID: known.NodeID})
		for _, level := range slices.Insert(matched.Inherited, 0, matched.Own) {
			levels = append(levels, cascadeOf(level, in.isRTL))
		}
		return err
	})
	return levels, err
}
