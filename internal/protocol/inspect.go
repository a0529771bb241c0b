package protocol

import "strings"

// OpInspect serves tab_inspect.
var OpInspect = Op[InspectArgs, Inspection]{"inspect"}

// InspectArgs are the arguments of tab_inspect.
type InspectArgs struct {
	Element
	Properties []string `json:"properties" max:"20" doc:"CSS; also shows what lost"`
}

// Validate refuses a call without an element, and what cannot be a property's name.
func (a *InspectArgs) Validate() error {
	if err := a.Normalise(); err != nil {
		return err
	}
	if !a.Named() {
		return invalid("There is no element to inspect.").WithHint("Give ref, target or selector.")
	}
	for _, name := range a.Properties {
		if name == "" || len(name) > maxPropertyName || strings.ContainsAny(name, " :;,") {
			return invalid("properties holds what is no name of a CSS property.").WithHint(`Give each by itself, as in ["width", "color"].`)
		}
	}
	return nil
}

const maxPropertyName = 100

// Inspection explains one element. All of its texts are the page's.
type Inspection struct {
	// Element is its tag, id and classes, and Shown how a snapshot names it, if it shows.
	Element    string        `json:"element"`
	Shown      string        `json:"shown,omitempty"`
	Box        *ElementBox   `json:"box,omitempty"`
	Problems   []Problem     `json:"problems"`
	Components []Component   `json:"components"` // innermost first
	Properties []CSSProperty `json:"properties,omitempty"`
	Rules      []CSSRule     `json:"rules"` // the strongest first
	// MoreRules counts those that were left out.
	MoreRules int `json:"more_rules,omitempty"`
}

// ElementBox is a border box in its frame's viewport, in CSS pixels.
type ElementBox struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	// Layout has its display, position, margin, border and padding, where they are not the usual.
	Layout string `json:"layout"`
}

// Problem is a reason why an element cannot be seen whole, or clicked.
type Problem struct {
	Kind    string `json:"kind"` // hidden, covered, cut_off, overflows, out_of_view or inert
	Message string `json:"message"`
	// Rules hold the declarations to blame, which may be another element's.
	Rules []CSSRule `json:"rules,omitempty"`
}

// Component is one of a framework's. Source is the place in it that wrote the element, or the component before it.
type Component struct {
	Name   string `json:"name"`
	Source string `json:"source,omitempty"`
}

// CSSRule is a rule or a style attribute, with some of its declarations.
type CSSRule struct {
	Selector     string   `json:"selector"`
	Conditions   string   `json:"conditions,omitempty"` // its at-rules
	Source       string   `json:"source,omitempty"`
	Declarations []string `json:"declarations"`
	Inherited    bool     `json:"inherited,omitempty"`
}

// CSSProperty is a computed value, with the declarations that gave it and those that lost.
type CSSProperty struct {
	Name       string    `json:"name"`
	Value      string    `json:"value"`
	Rules      []CSSRule `json:"rules"`
	Overridden []CSSRule `json:"overridden,omitempty"`
}
