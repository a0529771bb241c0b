package config

import (
	"strings"

	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// kind is the form of a key's value. The scalar kinds are named as flag help shows them.
type kind string

const (
	textKind        kind = "string"
	numberKind      kind = "int"
	boolKind        kind = "bool"
	listKind        kind = "stringArray"
	viewportKind    kind = "viewport"
	sourceKind      kind = "source"
	credentialsKind kind = "credentials"
	browsersKind    kind = "browsers"
	groupKind       kind = "group"
)

// key is one setting, for every layer.
type key struct {
	name    string // in a file; a dot goes into an object
	about   string // for the schema and the form
	kind    kind
	choices []string
	max     int64
	// locate is set for a key that holds paths. It makes one absolute, unless it is a name for PATH.
	locate func(entry) (string, error)
	// harmless keys are read from a project file before it is trusted.
	harmless bool
	// set and get reach the draft whose table the key is from.
	set func(entry) error
	get func() any

	flag, usage string
	part        Part
	// whenOn and whenOff are the key's values for a flag that is a switch with another meaning.
	whenOn, whenOff string
}

// newKey returns a key that parse reads into a field.
func newKey[T any](kind kind, name, about string, parse func(entry) (T, error), field *T) key {
	return key{name: name, about: about, kind: kind, set: into(field, parse), get: func() any { return *field }}
}

func into[T any](field *T, parse func(entry) (T, error)) func(entry) error {
	return func(e entry) (err error) {
		*field, err = parse(e)
		return err
	}
}

func boolKey(name, about string, field *bool) key {
	return newKey(boolKind, name, about, entry.boolean, field)
}

func wordKey(name, about string, field *string) key {
	return newKey(textKind, name, about, entry.word, field)
}

func choiceKey(name, about string, field *string, choices ...string) key {
	k := newKey(textKind, name, about, entry.choice, field)
	k.choices = choices
	return k
}

func numberKey[T any](name, about string, parse func(entry) (T, error), field *T, limit int64) key {
	k := newKey(numberKind, name, about, parse, field)
	k.max = limit
	return k
}

func pathKey(name, about string, locate func(entry) (string, error), field *string) key {
	k := newKey(textKind, name, about, locate, field)
	k.locate = locate
	return k
}

func pathsKey(name, about string, field *[]string) key {
	k := newKey(listKind, name, about, entry.paths, field)
	k.locate = entry.path
	return k
}

func sourceKey(name, about string, field **credential.Credential) key {
	return newKey(sourceKind, name, about, func(e entry) (*credential.Credential, error) { return &e.source, nil }, field)
}

// mapKey is a key in which a higher layer replaces only the names that it gives.
func mapKey[T any](d *draft, kind kind, name, about string, given func(entry) map[string]T, field *map[string]T) key {
	return newKey(kind, name, about, func(e entry) (map[string]T, error) {
		for member, value := range given(e) {
			if *field == nil {
				*field = map[string]T{}
			}
			(*field)[member] = value
			d.record(name+"."+member, e)
		}
		return *field, nil
	}, field)
}

// groupKey is a key whose object replaces a lower layer's whole.
func groupKey[T any](d *draft, name, about string, field *T, defaults T) key {
	return newKey(groupKind, name, about, func(entry) (T, error) {
		d.forget(name)
		return defaults, nil
	}, field)
}

func (k key) withFlag(flag, usage string) key {
	k.flag, k.usage = flag, usage
	return k
}

// meaning makes the flag a switch that stands for these two values.
func (k key) meaning(whenOn, whenOff string) key {
	k.whenOn, k.whenOff = whenOn, whenOff
	return k
}

func (k key) asHarmless() key {
	k.harmless = true
	return k
}

func (k key) setBy(set func(entry) error) key {
	k.set = set
	return k
}

func (k key) shownAs(get func() any) key {
	k.get = get
	return k
}

// split returns the object that holds the key, "" for the file itself, and its name in there.
func (k key) split() (group, name string) {
	if group, name, nested := strings.Cut(k.name, "."); nested {
		return group, name
	}
	return "", k.name
}

func (k key) isSwitch() bool { return k.kind == boolKind || k.whenOn != "" }

// goesBy reports whether a mistaken name is the key's last word, or its flag.
func (k key) goesBy(name string) bool {
	_, inner := k.split()
	return name != "" && (name == inner || strings.ReplaceAll(name, "_", "-") == k.flag)
}
