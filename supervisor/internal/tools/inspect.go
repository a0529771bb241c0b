package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// maxStyleBytes bounds one line of an inspection.
const maxStyleBytes = 700

type inspectArgs struct {
	onPage
	protocol.InspectArgs
}

// Inspect is tab_inspect.
var Inspect = Define(Spec{
	Name: "tab_inspect", Effect: Reads,
	Summary: "Explain an element: box, why hidden, covered or cut off, winning CSS rules and component, with file:line.",
	See:     []string{"debugging.md#explain-an-element"},
	Shell: Help{
		Usage: "TARGET", Short: "Explain an element's box, styles and component",
		Examples: []string{"inspect Save", "inspect @12 --properties width --properties color", "inspect --selector .banner"},
	},
}, func(ctx context.Context, s *session.Session, in inspectArgs) (out inspectResult, err error) {
	found, err := session.Ask(ctx, s, protocol.OpInspect, in.InspectArgs)
	if err != nil {
		return out, err
	}
	scrub, err := scrubberFor(ctx, s)
	if err != nil {
		return out, err
	}
	out.Inspection = found
	out.eachText(func(text *string) { *text = clip.Bytes(scrub.text(*text), maxStyleBytes) })
	out.fit()
	return out, nil
})

type inspectResult struct {
	protocol.Inspection
	Truncated bool `json:"truncated"`
}

func (r *inspectResult) eachText(visit func(*string)) {
	texts := []*string{&r.Element, &r.Shown}
	lists := [][]protocol.CSSRule{r.Rules}
	for i, p := range r.Problems {
		texts, lists = append(texts, &r.Problems[i].Message), append(lists, p.Rules)
	}
	for i, p := range r.Properties {
		texts, lists = append(texts, &r.Properties[i].Value), append(lists, p.Rules, p.Overridden)
	}
	for i := range r.Components {
		texts = append(texts, &r.Components[i].Name, &r.Components[i].Source)
	}
	for _, rules := range lists {
		for i, rule := range rules {
			texts = append(texts, &rules[i].Selector, &rules[i].Conditions, &rules[i].Source)
			for k := range rule.Declarations {
				texts = append(texts, &rule.Declarations[k])
			}
		}
	}
	for _, text := range texts {
		visit(text)
	}
}

// fit leaves out the weakest rules, then the last properties, then the last problems, until the reply is small enough.
func (r *inspectResult) fit() {
	for ; cost(r) > maxDebugBytes; r.Truncated = true {
		switch {
		case len(r.Rules) > 0:
			r.Rules, r.MoreRules = r.Rules[:len(r.Rules)-1], r.MoreRules+1
		case len(r.Properties) > 0:
			r.Properties = r.Properties[:len(r.Properties)-1]
		case len(r.Problems) > 0:
			r.Problems = r.Problems[:len(r.Problems)-1]
		default:
			return
		}
	}
}

func (r inspectResult) Render(w *Writer) {
	w.Line("%s", strings.TrimSpace("<"+w.clip(r.Element, maxStyleBytes)+"> "+w.clip(r.Shown, maxStyleBytes)))
	if b := r.Box; b != nil {
		w.Line("box: %g×%g at %g,%g; %s", b.Width, b.Height, b.X, b.Y, w.clip(b.Layout, maxStyleBytes))
	}
	for _, p := range r.Problems {
		w.Line("%s: %s", strings.ReplaceAll(w.word(p.Kind), "_", " "), w.clip(p.Message, maxStyleBytes))
		w.rules("", p.Rules)
	}
	var components []string
	for _, c := range r.Components {
		components = append(components, w.clip(c.Name+bracketed(c.Source), maxStyleBytes))
	}
	if components != nil {
		w.Line("component: %s", strings.Join(components, " in "))
	}
	for _, p := range r.Properties {
		w.Line("property %s: %s", w.clip(p.Name, maxStyleBytes), cmp.Or(w.clip(p.Value, maxStyleBytes), "no value"))
		w.rules("", p.Rules)
		w.rules("lost: ", p.Overridden)
	}
	switch {
	case len(r.Rules) > 0:
		w.Line("rules:")
		w.rules("", r.Rules)
	case r.Properties == nil && r.MoreRules == 0:
		w.Line("rules: none of the page's")
	}
	if r.MoreRules > 0 || r.Truncated {
		w.Line("… more was left out; ask for a few properties")
	}
}

func bracketed(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

func (w *Writer) rules(label string, rules []protocol.CSSRule) {
	for _, r := range rules {
		prefix := label
		if r.Inherited {
			prefix += "inherited: "
		}
		rule := fmt.Sprintf("%s %s { %s }", r.Conditions, r.Selector, strings.Join(r.Declarations, "; "))
		w.Line("  %s%s%s", prefix, w.clip(rule, maxDebugBytes), bracketed(w.clip(r.Source, maxStyleBytes)))
	}
}
