package recorder

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// variablePrefix starts the name of a variable that stands for a value which the caller gave.
const variablePrefix = "TABREIN_SECRET_"

// Source says where a replay finds a credential.
type Source struct {
	credential.Declaration
	// Configured says that the settings give it, so that a scenario only names it.
	Configured bool `json:"configured,omitempty"`
	// Literal says that the caller gave the value itself. Env is then ours, and has yet to be set.
	Literal bool `json:"literal,omitempty"`
	// Value tells one literal from another of the same name. It is never stored.
	Value *string `json:"-"`
}

// credential returns the name under which the scenario has the source.
func (r *Recorder) credential(name string, source Source, origins []string, intoPassword bool) string {
	if source.Literal {
		name = r.literal(name, *source.Value, origins)
		known := r.Credentials[name]
		known.AnyField = known.AnyField || !intoPassword
		r.Credentials[name] = known
		return name
	}
	if source.Configured {
		// The settings own the name, so whatever has borrowed it moves.
		if other, taken := r.Credentials[name]; taken && !other.Configured {
			r.move(name, r.freeName(name, nil))
		}
	} else {
		name = r.freeName(name, &source)
	}
	r.keep(name, source)
	return name
}

func (r *Recorder) password(value string, origins []string) string {
	return r.literal("password", value, origins)
}

// literal gives each distinct value a variable, which may go where the value went.
func (r *Recorder) literal(name, value string, origins []string) string {
	known, ok := r.passwords[value]
	if !ok {
		known = r.freeName(name, nil)
		if r.passwords == nil {
			r.passwords = map[string]string{}
		}
		r.keep(known, Source{Declaration: credential.Declaration{Env: r.freeVariable(known)}, Literal: true})
		r.passwords[value] = known
	}
	source := r.Credentials[known]
	source.Origins = slices.Compact(slices.Sorted(slices.Values(slices.Concat(source.Origins, origins))))
	r.keep(known, source)
	return known
}

func (r *Recorder) keep(name string, source Source) {
	if r.Credentials == nil {
		r.Credentials = map[string]Source{}
	}
	r.Credentials[name] = source
}

// freeName returns name, numbered if another source than same has it.
func (r *Recorder) freeName(name string, same *Source) string {
	for n, free := 2, name; ; n++ {
		if other, taken := r.Credentials[free]; !taken || same != nil && reflect.DeepEqual(other, *same) {
			return free
		}
		free = clip.Head(name, 56) + "_" + strconv.Itoa(n)
	}
}

func (r *Recorder) freeVariable(name string) string {
	stem := variablePrefix + strings.Map(func(char rune) rune {
		if char > unicode.MaxASCII || !unicode.IsLetter(char) && !unicode.IsDigit(char) {
			return '_'
		}
		return unicode.ToUpper(char)
	}, name)
	taken := map[string]bool{}
	for _, source := range r.Credentials {
		taken[source.Env] = true
	}
	free := stem
	for n := 2; taken[free]; n++ {
		free = stem + "_" + strconv.Itoa(n)
	}
	return free
}

func (r *Recorder) move(from, to string) {
	r.Credentials[to] = r.Credentials[from]
	for i := range r.Entries {
		if step := &r.Entries[i].Step; step.Credential == from {
			step.Credential = to
		}
	}
	for value, name := range r.passwords {
		if name == from {
			r.passwords[value] = to
		}
	}
}
