package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const variablePrefix = "TABREIN_"

func variableName(word string) string {
	return variablePrefix + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(word))
}

// spelling is one variable for a key.
type spelling struct {
	name string
	key  key
}

// spellings names a key's variables: after its flag, and after the key itself. A source has only its
// flag's, which holds the name of another variable: TABREIN_HTTP_TOKEN would invite the secret itself.
func spellings(k key) []spelling {
	var all []spelling
	if k.flag != "" {
		all = append(all, spelling{variableName(k.flag), k})
	}
	if k.flag == "product" {
		all = append(all, spelling{variableName("channel"), k})
	}
	if k.flag != "" && k.kind != sourceKind && variableName(k.name) != variableName(k.flag) {
		k.whenOn, k.whenOff = "", ""
		all = append(all, spelling{variableName(k.name), k})
	}
	return all
}

// variableLayer reads the TABREIN_* variables among environ.
func variableLayer(environ []string, workDir string) (layer, error) {
	l := layer{name: FromVariable}
	given := map[string]string{}
	for _, variable := range environ {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, variablePrefix) {
			given[name] = strings.TrimSpace(value)
		}
	}
	if len(given) == 0 {
		return l, nil
	}
	var known []string
	for _, k := range keys() {
		for _, s := range spellings(k) {
			known = append(known, s.name)
			value, set := given[s.name]
			switch {
			case set && value == "" && k.name == "allowed_origins":
				// An unset shell variable must not quietly drop the policy.
				return l, at(s.name, invalid("This is empty.").WithHint(`List origins, give "*", or unset it.`))
			case value == "":
				continue
			case l.gives(k.name):
				return l, at(s.name, invalid("%s sets %s too.", l.entries[len(l.entries)-1].place, k.name).WithHint("Unset one of the two."))
			}
			e, err := flagEntry(s.key, s.name, splitVariable(k, value), workDir)
			if err != nil {
				return l, err
			}
			l.entries = append(l.entries, e)
		}
	}
	// Other names are left alone, since scenarios and secrets use the prefix too.
	for _, name := range slices.Sorted(maps.Keys(given)) {
		near := slices.IndexFunc(known, func(valid string) bool { return levenshtein.ComputeDistance(name, valid) == 1 })
		if near >= 0 && !slices.Contains(known, name) {
			l.warnings = append(l.warnings, fmt.Sprintf("%s is not a setting, and is ignored. Did you mean %s?", name, known[near]))
		}
	}
	return l, nil
}

// splitVariable turns a variable into the values of a repeated flag.
func splitVariable(k key, value string) []string {
	switch {
	case k.kind == credentialsKind, k.name == "allow_writes":
		return splitAt(value, ";\n")
	case k.kind != listKind:
		return []string{value}
	case k.locate != nil:
		return splitAt(value, string(filepath.ListSeparator))
	}
	return splitAt(value, ", \t\n")
}

// splitAt never returns nil, so that an empty list differs from none.
func splitAt(text, separators string) []string {
	items := []string{}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
