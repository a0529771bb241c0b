package shell

import (
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
)

// actionFields picks an action's flags from the schema of a step.
func actionFields(action protocol.ActionType, step shape) (fields []field) {
	for _, name := range action.Takes() {
		if name == protocol.AnElement {
			fields = append(fields, find(step.Properties, "ref"), find(step.Properties, "target"), find(step.Properties, "selector"))
		} else {
			fields = append(fields, find(step.Properties, name))
		}
	}
	return fields
}

// manualOf makes an action's manual from its row in the table.
func manualOf(action protocol.ActionType) Manual {
	m := Manual{Usage: action.Usage, Short: action.Summary, TakesFiles: slices.Contains(action.Takes(), "files")}
	if action.Usage == "" && len(action.Needs) == 0 {
		m.Examples = []string{dashed(action.Name)}
	}
	for _, example := range action.Examples {
		m.Examples = append(m.Examples, strings.TrimSpace(dashed(action.Name)+" "+example))
	}
	// A word's form, and not its place, says which of these actions' fields it is.
	switch action.Name {
	case "scroll":
		m.words, m.FirstWords = []reader{scrolling}, []string{"up", "down", "left", "right"}
	case "wait":
		m.words = []reader{waiting}
	case "hover":
		m.words = []reader{target, needsTargetOr("x")}
	case "drag":
		m.words = []reader{targetBefore(false, action.Needs[0]...), needsTargetOr("path"), ref("target_ref"), phrase("to")}
	default:
		m.words = readersOf(action)
	}
	return m
}

// readersOf returns the readers of an action's Usage.
func readersOf(action protocol.ActionType) (readers []reader) {
	usage := strings.Fields(action.Usage)
	groups := slices.DeleteFunc(slices.Clone(action.Needs), func(group protocol.Fields) bool { return group[0] == protocol.AnElement })
	hasTarget := len(usage) > 0 && strings.Trim(usage[0], "[]") == "TARGET"
	if hasTarget {
		optional := usage[0] == "[TARGET]"
		switch usage = usage[1:]; {
		case len(usage) == 0:
			readers = []reader{target}
		case len(usage) > 1 || strings.Contains(usage[0], "..."):
			readers = []reader{firstTarget}
		default:
			readers = []reader{targetBefore(optional, groups[0]...)}
		}
		if !optional {
			readers = append(readers, needsTarget)
		}
	}
	for i, form := range usage {
		name, what := groups[i][0], "The "+strings.ToLower(strings.Trim(form, "[].|-"))
		switch {
		case strings.HasSuffix(form, "...]"):
			readers = append(readers, items(name), byDefault(name, []string{}))
		case strings.HasSuffix(form, "..."):
			readers = append(readers, items(name))
		case strings.HasSuffix(form, "|-"):
			readers = append(readers, phrase(name))
		default:
			readers = append(readers, word(name))
		}
		if slices.Contains(groups[i], "credential") {
			what += " (or --use CREDENTIAL)"
		}
		if hasTarget {
			readers = append(readers, needs(what, groups[i]...))
		}
	}
	return readers
}

// uncheck is check --checked=false, which nobody would look for under check.
func uncheck(check *Verb) *Verb {
	return &Verb{
		Name: "uncheck", Action: check.Action,
		fields: slices.DeleteFunc(slices.Clone(check.fields), func(f field) bool { return f.name == "checked" }),
		Manual: Manual{
			Usage: check.Usage, Short: "Clear a box", Examples: []string{"uncheck @6"},
			words: append(slices.Clip(check.words), byDefault("checked", false)),
		},
	}
}

// byDefault gives a field that is still missing its value.
func byDefault(name string, value any) reader {
	return func(a arguments, _ *line) error {
		if !a.has(name) {
			a[name] = value
		}
		return nil
	}
}
