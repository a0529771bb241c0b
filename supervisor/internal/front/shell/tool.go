package shell

import (
	"slices"
	"strings"

	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// toolManual makes a tool's manual from its definition.
func toolManual(t tools.Spec, fields []field) Manual {
	m := Manual{Usage: t.Shell.Usage, Short: t.Shell.Short, Examples: t.Shell.Examples, PathField: t.Shell.PathField}
	if m.Examples == nil && !slices.ContainsFunc(fields, func(f field) bool { return f.required }) {
		m.Examples = []string{dashed(t.Verb())}
	}
	if strings.Contains(m.Usage, "@REF") {
		m.words = []reader{ref("ref")}
	}
	for i, name := range t.Positional {
		name, takesRest := strings.CutSuffix(name, "...")
		f := find(fields, name)
		switch {
		case takesRest:
			m.words = append(m.words, phrase(name))
		case f.Type == "array" || f.Type == "object":
			m.words = append(m.words, document(name))
		default:
			m.words = append(m.words, word(name))
		}
		if i == 0 {
			m.FirstWords = f.Enum
		}
	}
	// A word's form, and not its place, says which of these tools' fields it is.
	switch t.Name {
	case tools.Verify.Name:
		m.words = []reader{checking}
	case tools.Capture.Name, tools.Inspect.Name:
		m.words = []reader{target}
	case tools.Extract.Name:
		m.words = []reader{oneOf("kind", m.FirstWords...), ref("ref")}
	case tools.Navigate.Name:
		m.FirstWords = []string{"back", "forward", "reload"}
		m.words = []reader{oneOf("action", m.FirstWords...), word("url")}
	case tools.Tabs.Name:
		m.words = append(m.words, tabOrURL)
	}
	return m
}
