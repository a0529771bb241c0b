package protocol

import (
	"strconv"
	"strings"
)

// Element names an element in one of three ways.
type Element struct {
	Ref      string `json:"ref,omitempty"`
	Target   string `json:"target,omitempty" max:"1000"`
	Selector string `json:"selector,omitempty"`
}

// Named reports whether any element is named.
func (e Element) Named() bool { return e != Element{} }

// Normalise reduces the ref to its number, and refuses an element that is named twice.
func (e *Element) Normalise() error {
	ways := 0
	for _, way := range []string{e.Ref, e.Target, e.Selector} {
		if way != "" {
			ways++
		}
	}
	if ways > 1 {
		return invalid("The element is named in more than one way.").WithHint("Give just one of ref, target and selector.")
	}
	if e.Target != "" && strings.TrimSpace(e.Target) == "" {
		return invalid("target is blank.").WithHint("Give the words that name the control.")
	}
	return normaliseRef("ref", &e.Ref)
}

// String names the element as the caller did.
func (e Element) String() string {
	switch {
	case e.Ref != "":
		return "ref " + e.Ref
	case e.Target != "":
		return strconv.Quote(e.Target)
	}
	return "selector " + strconv.Quote(e.Selector)
}

// normaliseRef takes a ref as models write it: 12, "@12" or "[12]".
func normaliseRef(field string, ref *string) error {
	if *ref == "" {
		return nil
	}
	n, err := strconv.ParseUint(strings.Trim(*ref, "@[] "), 10, 31)
	if err != nil {
		return invalid("%s is not a ref.", field).
			WithHint("A ref is the number in a snapshot's brackets. To name a control by its words, use target.")
	}
	*ref = strconv.FormatUint(n, 10)
	return nil
}
