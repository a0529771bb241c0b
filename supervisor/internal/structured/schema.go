package structured

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
)

const (
	maxSchemaBytes = 64 << 10
	// Compiling cannot be metered. Its time grows with the cube of the depth, and it compares each
	// subschema's path with every other's. maxDepth bounds the data too.
	maxDepth     = 128
	maxPathBytes = 2 << 20
	// faultsListed is how many faults an error names, each in at most maxFaultChars.
	faultsListed  = 5
	maxFaultChars = 200
	// schemaURL is hierarchical, so that a relative reference resolves to somewhere else, and is refused.
	schemaURL = "tabrein:///schema"
)

// Schema is a caller's JSON Schema, ready for one Check.
type Schema struct {
	compiled *jsonschema.Schema
	meter    meter
}

type noLoader struct{}

func (noLoader) Load(string) (any, error) { return nil, errors.ErrUnsupported }

// Compile reads a schema of draft-07, or of 2020-12 if it names no draft.
func Compile(raw []byte) (*Schema, error) {
	if len(raw) > maxSchemaBytes {
		return nil, fault.Errorf(fault.LimitExceeded, "schema is over %d KiB.", maxSchemaBytes>>10).WithHint("Shorten it.")
	}
	s := &Schema{}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(noLoader{})
	compiler.UseRegexpEngine(s.meter.pattern)
	compiler.AssertFormat()
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(raw))
	if err == nil {
		err = checkValue(doc, 0)
	}
	if err == nil && pathBytes(doc, 0) > maxPathBytes {
		err = errors.New("it has too many subschemas under long names")
	}
	if err == nil {
		err = compiler.AddResource(schemaURL, doc)
	}
	if err == nil {
		s.compiled, err = compiler.Compile(schemaURL)
	}
	if err == nil {
		err = s.meter.attach(s.compiled)
	}
	if err != nil {
		return nil, invalid(err)
	}
	return s, nil
}

// checkValue refuses JSON that the validator would take too long on, or fail on with a panic.
func checkValue(value any, depth int) (err error) {
	if depth > maxDepth {
		return fmt.Errorf("it has over %d levels", maxDepth)
	}
	switch value := value.(type) {
	case json.Number:
		if !isNumber(string(value)) {
			return errors.New("one of its numbers has too many digits")
		}
	case []any:
		for _, item := range value {
			err = cmp.Or(err, checkValue(item, depth+1))
		}
	case map[string]any:
		for _, member := range value {
			err = cmp.Or(err, checkValue(member, depth+1))
		}
	}
	return err
}

// pathBytes adds up the paths of all that may be a subschema in doc, whose own path has this length.
func pathBytes(doc any, length int) (total int) {
	switch doc := doc.(type) {
	case bool:
		total = length
	case []any:
		for _, item := range doc {
			total += pathBytes(item, length+len("/0"))
		}
	case map[string]any:
		total = length
		for name, member := range doc {
			total += pathBytes(member, length+len("/")+len(name))
		}
	}
	return total
}

func invalid(err error) error {
	if outside, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return fault.Errorf(fault.InvalidArgument, "schema refers to %q, and nothing outside it is loaded.",
			clip.Chars(outside.URL, maxFaultChars)).
			WithHint("Put what it needs under $defs; $schema may name draft-07 or 2020-12.")
	}
	reason := clip.Chars(strings.ReplaceAll(err.Error(), schemaURL, ""), maxFaultChars)
	if against, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if flaw, ok := errors.AsType[*jsonschema.ValidationError](against.Err); ok {
			reason = describe(flaw)
		}
	}
	return fault.Errorf(fault.InvalidArgument, "schema is not valid: %s.", reason).
		WithHint("Give a JSON Schema of draft-07 or 2020-12.").Because(fault.SchemaInvalid)
}

// Check fails unless the data fits the schema.
func (s *Schema) Check(data []byte) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	if err := checkValue(value, 0); err != nil {
		return fault.Errorf(fault.LimitExceeded, "The data cannot be checked: %v.", err).WithHint("Simplify it.")
	}
	err = s.meter.run(func() error { return s.compiled.Validate(value) })
	if flaw, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return fault.Errorf(fault.SchemaMismatch, "The data does not fit the schema: %s.", describe(flaw)).
			WithHint("Correct the fields or the schema; without one you get the data as it is.")
	}
	return err
}

// describe names the innermost faults, each by its pointer.
func describe(flaw *jsonschema.ValidationError) string {
	printer := message.NewPrinter(language.English)
	var faults []string
	for waiting := []*jsonschema.ValidationError{flaw}; len(waiting) > 0 && len(faults) <= faultsListed; {
		next := waiting[0]
		if waiting = append(waiting[1:], next.Causes...); len(next.Causes) > 0 {
			continue
		}
		path := next.InstanceLocation
		if lacks, ok := next.ErrorKind.(*kind.Required); ok {
			path = append(slices.Clone(path), lacks.Missing[0])
		}
		words := strings.ReplaceAll(next.ErrorKind.LocalizedString(printer), schemaURL, "")
		faults = append(faults, cmp.Or(pointer(path...), "the whole")+": "+clip.Chars(strings.Join(strings.Fields(words), " "), maxFaultChars))
	}
	if slices.Sort(faults); len(faults) > faultsListed {
		faults[faultsListed] = "…"
	}
	return strings.Join(slices.Compact(faults), "; ")
}
