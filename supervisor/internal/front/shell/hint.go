package shell

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/tabrein/tabrein/internal/fault"
)

// identifiers returns the snake_case words of an error's hint. It looks up names, so no rewording can mislead it.
func identifiers(e *fault.Error) []string {
	words := strings.FieldsFunc(e.Hint, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) })
	return slices.DeleteFunc(words, func(word string) bool { return !strings.Contains(word, "_") })
}

// Hint says how to type the tools and fields that an error names, or returns "". It is a line of its
// own and made only of our names, because an error may quote a page, whose words must stay as they are.
// Of the fields, it gives those that the failed command has in own.
func Hint(verbs []*Verb, own *pflag.FlagSet, e *fault.Error) string {
	var said []string
	for _, name := range identifiers(e) {
		for _, v := range verbs {
			var form string
			switch {
			case v.Tool == name:
				form = name + " is `" + v.synopsis() + "`"
			case has(v.fields, name) && own.Lookup(flagName(name)) != nil:
				form = name + " is --" + flagName(name)
			}
			if form != "" && !slices.Contains(said, form) {
				said = append(said, form)
			}
		}
	}
	switch {
	case e.Reason == fault.VariableUnset:
		said = append(said, "export the variable and call again")
	case e.Reason == fault.NoCredentials:
		said = append(said, "bind one with --use env:TABREIN_SECRET_NAME")
	case fault.HasCode(e, fault.NotFound, fault.AmbiguousTarget, fault.SelectorCount):
		said = append(said, "the control [12 …] is @12")
	}
	if len(said) == 0 {
		return ""
	}
	return "In a shell, " + strings.Join(said, "; ") + "."
}
