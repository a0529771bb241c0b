package shell

import (
	"maps"
	"slices"
)

// checkFields gives verify a flag for each kind of check, and those that name an element or invert.
func checkFields(check shape) []field {
	var fields []field
	for _, kind := range find(check.Properties, "kind").Enum {
		f := field{name: kind, shape: shape{Type: "string"}}
		if kind == "visible" || kind == "enabled" || kind == "checked" {
			f.Type = "boolean"
		}
		fields = append(fields, f)
	}
	for _, name := range []string{"ref", "target", "selector", "not"} {
		fields = append(fields, find(check.Properties, name))
	}
	return fields
}

// checking turns verify's flags into checks, unless the checks are given as JSON.
func checking(a arguments, l *line) error {
	read := target
	if len(l.words) > 0 && (looksLikeJSON(l.words[0]) || l.words[0] == "-") {
		read = document("checks")
	}
	if err := read(a, l); err != nil {
		return err
	}
	element, inverted := arguments{}, a["not"] == true
	var checks []arguments
	usesElement := false
	add := func(check arguments, aboutPage bool) {
		if !aboutPage {
			maps.Copy(check, element)
			usesElement = true
		}
		check["not"] = inverted != (check["not"] == true)
		checks = append(checks, check)
	}
	for _, name := range []string{"ref", "target", "selector"} {
		if a.has(name) {
			element[name] = a[name]
		}
		delete(a, name)
	}
	delete(a, "not")
	for _, kind := range slices.Sorted(maps.Keys(a)) {
		if has(l.toolFields, kind) {
			continue
		}
		key := "contains"
		if kind == "value" || kind == "count" {
			key = "value"
		}
		switch given := a[kind].(type) {
		case bool:
			add(arguments{"kind": kind, "not": !given}, false)
		case []string:
			for _, text := range given {
				add(arguments{"kind": kind, key: text}, false)
			}
		default:
			add(arguments{"kind": kind, key: given}, key == "contains" && kind != "text")
		}
		delete(a, kind)
	}
	if len(element) > 0 && !usesElement {
		add(arguments{"kind": "visible"}, false)
	}
	switch {
	case a.has("checks") && (len(checks) > 0 || inverted):
		return invalid("Checks are given both as JSON and as flags.")
	case len(checks) > 0:
		a["checks"] = checks
	}
	return nil
}
