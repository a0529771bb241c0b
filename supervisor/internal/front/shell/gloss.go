package shell

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/tabrein/tabrein/internal/fault"
)

// Gloss says how to type the tools and fields that an error names, or returns "". It is a line of its
// own and made only of our names, because an error may quote a page, whose words must stay as they are.
// Of the fields, it gives those that the failed command has in own.
func Gloss(verbs []*Verb, own *pflag.FlagSet, e *fault.Error) string {
	var said []string
	notName := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) }
	for _, name := range strings.FieldsFunc(e.Hint, notName) {
		for _, v := range verbs {
			var gloss string
			switch {
			case !strings.Contains(name, "_"):
			case v.Tool == name:
				gloss = name + " is `" + strings.TrimSpace("tabrein "+v.Name+" "+v.Usage) + "`"
			case has(v.fields, name) && own.Lookup(flagName(name)) != nil:
				gloss = name + " is --" + flagName(name)
			}
			if gloss != "" && !slices.Contains(said, gloss) {
				said = append(said, gloss)
			}
		}
	}
	switch {
	case e.Code == fault.CredentialUnavailable && strings.Contains(e.Hint, "MCP clients"):
		said = append(said, "export the variable and call again")
	case e.Code == fault.CredentialUnavailable && strings.Contains(e.Hint, `"credentials"`):
		said = append(said, "bind one with --use env:TABREIN_SECRET_NAME")
	case fault.HasCode(e, fault.NotFound, fault.AmbiguousTarget, fault.SelectorCount):
		said = append(said, "the control [12 …] is @12")
	}
	if len(said) == 0 {
		return ""
	}
	return "In a shell, " + strings.Join(said, "; ") + "."
}
