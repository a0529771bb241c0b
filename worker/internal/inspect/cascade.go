package inspect

import (
	"slices"
	"strings"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
)

// getMatchedStyles stands in for cdproto's command, which cannot tell a parsedOk that is absent from one that is false.
var getMatchedStyles = cdproto.Command[css.GetMatchedStylesForNodeParams, matchedStyles]{Method: css.CommandGetMatchedStylesForNode}

type matchedStyles struct {
	Own       styles   `json:",inline"`
	Inherited []styles `json:"inherited"`
}

// styles are all that applies to one element. The browser lists its rules from the weakest.
type styles struct {
	Inline     *style `json:"inlineStyle"`
	Attributes *style `json:"attributesStyle"`
	Matches    []struct {
		Rule     *rule `json:"rule"`
		Matching []int `json:"matchingSelectors"`
	} `json:"matchedCSSRules"`
}

type atRule struct {
	Text   string `json:"text"`
	Source string `json:"source"`
}

type rule struct {
	Sheet      cdproto.StyleSheetID `json:"styleSheetId"`
	Selectors  css.SelectorList     `json:"selectorList"`
	Nesting    []string             `json:"nestingSelectors"`
	Origin     string               `json:"origin"`
	Style      style                `json:"style"`
	Media      []atRule             `json:"media"`
	Containers []atRule             `json:"containerQueries"`
	Layers     []atRule             `json:"layers"`

	// selector is those of its selectors that match, or what stands for an attribute's.
	selector string
}

type style struct {
	Properties []property       `json:"cssProperties"`
	Range      *css.SourceRange `json:"range"`
}

type property struct {
	Name      string           `json:"name"`
	Value     string           `json:"value"`
	Important bool             `json:"important"`
	ParsedOK  *bool            `json:"parsedOk"`
	Disabled  bool             `json:"disabled"`
	Range     *css.SourceRange `json:"range"`
	Longhands []property       `json:"longhandProperties"`
}

// declaration is one that applies to an element.
type declaration struct {
	*property
	rule *rule
	sets []string // physical longhands
}

const (
	originBrowser   = "user-agent"
	originAttribute = "attribute"
)

func (d declaration) isBrowsers() bool { return d.rule.Origin == originBrowser }

// cascade is an element's declarations, the strongest first.
type cascade struct {
	declarations []declaration
	isRTL        bool
}

func cascadeOf(s styles, isRTL bool) cascade {
	var rules []*rule
	for _, match := range s.Matches {
		var matching []string
		for _, i := range match.Matching {
			if i >= 0 && i < len(match.Rule.Selectors.Selectors) {
				matching = append(matching, match.Rule.Selectors.Selectors[i].Text)
			}
		}
		match.Rule.selector = strings.Join(matching, ", ")
		rules = append(rules, match.Rule)
	}
	if s.Attributes != nil {
		first := len(rules) - len(slices.DeleteFunc(slices.Clone(rules), func(r *rule) bool { return r.Origin == originBrowser }))
		rules = slices.Insert(rules, first, &rule{Style: *s.Attributes, Origin: originAttribute, selector: "HTML attributes"})
	}
	if s.Inline != nil {
		rules = append(rules, &rule{Style: *s.Inline, Origin: originAttribute, selector: "style attribute"})
	}
	c := cascade{isRTL: isRTL}
	// layers numbers them as they come, which for what is important is from the strongest.
	layers := map[*rule]int{}
	for i, r := range rules {
		if layers[r] = i; i > 0 && r.Origin == rules[i-1].Origin && slices.Equal(r.Layers, rules[i-1].Layers) {
			layers[r] = layers[rules[i-1]]
		}
		c.add(r)
	}
	slices.Reverse(c.declarations)
	rank := func(d declaration) int {
		switch {
		case !d.Important:
			return len(rules)
		case d.isBrowsers():
			return -2
		case d.rule.Origin == originAttribute:
			return -1
		}
		return layers[d.rule]
	}
	slices.SortStableFunc(c.declarations, func(a, b declaration) int { return rank(a) - rank(b) })
	return c
}

// add takes the declarations as they were written. After those, the browser lists the longhands that it made of them.
func (c *cascade) add(r *rule) {
	isWritten := slices.ContainsFunc(r.Style.Properties, func(p property) bool { return p.Range != nil })
	for i, p := range r.Style.Properties {
		if p.Disabled || p.ParsedOK != nil && !*p.ParsedOK || isWritten && p.Range == nil {
			continue
		}
		d := declaration{property: &r.Style.Properties[i], rule: r}
		for _, longhand := range p.Longhands {
			d.sets = append(d.sets, c.physical(longhand.Name))
		}
		if d.sets == nil {
			d.sets = []string{c.physical(p.Name)}
		}
		c.declarations = append(c.declarations, d)
	}
}

// physical gives the property that a logical one stands for, in horizontal writing.
func (c *cascade) physical(name string) string {
	if strings.HasPrefix(name, "--") {
		return name
	}
	start, end := "left", "right"
	if c.isRTL {
		start, end = end, start
	}
	return strings.NewReplacer("inline-size", "width", "block-size", "height", "inline-start", start, "inline-end", end,
		"block-start", "top", "block-end", "bottom", "inset-", "").Replace(strings.ToLower(name))
}

// decide returns the declarations that win one of the longhands, and those that set one and win none. Nil is all but custom properties.
func (c *cascade) decide(longhands []string) (won, lost []declaration) {
	wanted, decided := map[string]bool{}, map[string]bool{}
	for _, name := range longhands {
		wanted[c.physical(name)] = true
	}
	for _, d := range c.declarations {
		sets, wins := false, false
		for _, name := range d.sets {
			if wanted[name] || longhands == nil && !strings.HasPrefix(name, "--") {
				sets, wins, decided[name] = true, wins || !decided[name], true
			}
		}
		if wins {
			won = append(won, d)
		} else if sets {
			lost = append(lost, d)
		}
	}
	return won, lost
}

// byRule groups declarations, and keeps the order in which their rules first come.
func byRule(declarations []declaration) (groups [][]declaration) {
	for _, d := range declarations {
		i := slices.IndexFunc(groups, func(group []declaration) bool { return group[0].rule == d.rule })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], d)
	}
	return groups
}
