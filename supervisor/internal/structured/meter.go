package structured

import (
	"errors"
	"reflect"
	"regexp"
	"regexp/syntax"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tabrein/tabrein/internal/fault"
)

const (
	// A few references that each use the next twice make a check that never ends.
	maxCheckSteps = 200_000
	maxCheckTime  = 3 * time.Second
	// The size of a pattern, and of all of them, with their repeats written out.
	maxPatternSize  = 5000
	maxPatternsSize = 200_000
)

// meter bounds the work of a check. The validator cannot be cancelled, so the meter hooks into each
// subschema and pattern, and leaves by a panic that run recovers.
type meter struct {
	steps        int
	deadline     time.Time // zero outside run
	patternsSize int
}

type spent struct{}

func (m *meter) run(check func() error) (err error) {
	m.steps, m.deadline = 0, time.Now().Add(maxCheckTime)
	defer func() {
		if cause := recover(); cause == (spent{}) {
			err = fault.Errorf(fault.LimitExceeded, "Checking the schema takes over %d steps or %s.", maxCheckSteps, maxCheckTime).
				WithHint("Simplify it.")
		} else if cause != nil {
			panic(cause)
		}
	}()
	return check()
}

func (m *meter) step() {
	if m.steps++; !m.deadline.IsZero() && (m.steps > maxCheckSteps || time.Now().After(m.deadline)) {
		panic(spent{})
	}
}

// attach hooks into every subschema's format, which is checked before it leads to any other.
func (m *meter) attach(root *jsonschema.Schema) (err error) {
	seen := map[*jsonschema.Schema]bool{}
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Interface:
			visit(v.Elem())
		case reflect.Slice, reflect.Map:
			for _, item := range v.Seq2() {
				visit(item)
			}
		case reflect.Pointer:
			s, _ := reflect.TypeAssert[*jsonschema.Schema](v)
			if s == nil || seen[s] {
				return
			}
			seen[s] = true
			if s.DynamicRef != nil {
				// It may lead to subschemas that are out of this walk's reach.
				err = errors.New("$dynamicRef is not supported; use $ref")
			}
			s.Format = m.metered(s.Format)
			for field, value := range v.Elem().Fields() {
				if field.IsExported() {
					visit(value)
				}
			}
		}
	}
	visit(reflect.ValueOf(root))
	return err
}

func (m *meter) metered(format *jsonschema.Format) *jsonschema.Format {
	if format == nil {
		format = &jsonschema.Format{Validate: func(any) error { return nil }}
	}
	return &jsonschema.Format{Name: format.Name, Validate: func(v any) error {
		m.step()
		return format.Validate(v)
	}}
}

type meteredPattern struct {
	*regexp.Regexp
	meter *meter
}

func (p meteredPattern) MatchString(text string) bool {
	p.meter.step()
	return p.Regexp.MatchString(text)
}

// pattern compiles a regular expression. Matching takes time in proportion to its size.
func (m *meter) pattern(source string) (jsonschema.Regexp, error) {
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	size := sizeOf(parsed)
	if m.patternsSize += size; size > maxPatternSize || m.patternsSize > maxPatternsSize {
		return nil, errors.New("it repeats too much")
	}
	compiled, err := regexp.Compile(source)
	return meteredPattern{compiled, m}, err
}

func sizeOf(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += sizeOf(sub)
	}
	return size * max(1, re.Min, re.Max)
}
