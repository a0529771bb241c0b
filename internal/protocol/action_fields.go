package protocol

import "slices"

// ActionFields names the fields that an action of this type takes, beside type itself.
func ActionFields(actionType string) []string {
	shape := shapeOf(actionType)
	var names []string
	for _, name := range append(slices.Concat(shape.needs...), shape.optional...) {
		if name == element {
			names = append(names, "ref", "target", "selector")
		} else {
			names = append(names, name)
		}
	}
	return append(names, "timeout_ms", "expect")
}
