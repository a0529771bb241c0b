// Package structured turns the text that a worker found for some fields into typed, cited data,
// and checks that against a caller's JSON Schema. It never coerces a value, and never opens a file
// or address that a schema names.
package structured

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// maxDataBytes bounds all values together.
	maxDataBytes = 256 << 10
	// A quote is the beginning of a value's text.
	maxQuoteChars = 200
	maxURLChars   = 2000
	// Exact arithmetic on a number beyond these takes too long.
	maxNumberChars    = 400
	maxExponentDigits = 3
)

// Citation says where a value came from.
type Citation struct {
	Pointer    string `json:"pointer"`
	URL        string `json:"url"`
	Selector   string `json:"selector"`
	MatchIndex int    `json:"match_index"`
	Quote      string `json:"quote"`
}

// Result is an object with a member for each field, in their order. An optional single field that
// has no value is left out.
type Result struct {
	Data      jsontext.Value `json:"data"`
	Citations []Citation     `json:"citations"`
}

// CheckFields refuses two fields of one name.
func CheckFields(fields []protocol.Field) error {
	seen := map[string]bool{}
	for _, field := range fields {
		if seen[field.Name] {
			return fault.Errorf(fault.InvalidArgument, "Two fields are named %q.", field.Name).WithHint("Give each a name of its own.")
		}
		seen[field.Name] = true
	}
	return nil
}

// Build gives each field's matches their type.
func Build(fields []protocol.Field, found []protocol.FieldMatches) (Result, error) {
	if len(found) != len(fields) {
		return Result{}, fault.Errorf(fault.ActionFailed, "The worker's answer does not match the fields.").WithHint("Call again.")
	}
	total := 0
	for i, field := range fields {
		if count := found[i].Count; count > 1 && !field.Multiple {
			return Result{}, fault.Errorf(fault.SelectorCount, "Field %q: selector %q matches %d elements.", field.Name, field.Selector, count).
				WithHint("Narrow it, or set multiple.")
		}
		total += max(found[i].Count, len(found[i].Matches))
	}
	if total > protocol.MaxFieldMatches {
		return Result{}, fault.Errorf(fault.ExtractionLimit, "The fields match %d elements, over the limit of %d.",
			total, protocol.MaxFieldMatches).
			WithHint("Narrow the selectors, or use tab_extract.")
	}
	var r Result
	var members []string
	for i, field := range fields {
		values, err := r.cite(field, found[i])
		switch joined := strings.Join(values, ","); {
		case err != nil:
			return Result{}, err
		case field.Multiple:
			members = append(members, quoted(field.Name)+":["+joined+"]")
		case len(values) == 1:
			members = append(members, quoted(field.Name)+":"+joined)
		}
	}
	if r.Data = jsontext.Value("{" + strings.Join(members, ",") + "}"); len(r.Data) > maxDataBytes {
		return Result{}, fault.Errorf(fault.ExtractionLimit, "The values are over %d KiB together.", maxDataBytes>>10).
			WithHint("Narrow the selectors, or use tab_extract.")
	}
	return r, nil
}

// cite returns a field's values as JSON, and adds their citations.
func (r *Result) cite(field protocol.Field, found protocol.FieldMatches) (values []string, err error) {
	required := field.Required == nil || *field.Required
	missing := func(why string, args ...any) error {
		return fault.Errorf(fault.MissingField, "Field %q: %s.", field.Name, fmt.Sprintf(why, args...)).
			WithHint("Correct the field, or set required to false.")
	}
	switch {
	case found.Count > 0 || !required:
	case found.Hidden > 0:
		return nil, missing("nothing that selector %q matches is visible", field.Selector)
	default:
		return nil, missing("selector %q matches nothing", field.Selector)
	}
	for _, match := range found.Matches {
		at := pointer(field.Name)
		if field.Multiple {
			at += "/" + strconv.Itoa(len(values))
		}
		switch {
		case match.TooLong:
			return nil, fault.Errorf(fault.TruncatedField, "%s is over %d characters, and is not given in part.", at, protocol.MaxFieldChars).
				WithHint("Narrow its selector, or use tab_extract.")
		case match.Text == nil && required:
			return nil, missing("match %d has no %s", match.Index, strings.TrimSpace(field.Mode+" "+field.Attribute))
		case match.Text == nil:
			continue
		}
		value, ok := typed(*match.Text, field.Type)
		if !ok {
			return nil, fault.Errorf(fault.TypeConversion, "%s is %s, which is no JSON %s.", at,
				quoted(clip.Chars(*match.Text, maxQuoteChars)), field.Type).
				WithHint("Nothing is coerced: take it as a string, or read an attribute that has the bare value.")
		}
		values = append(values, value)
		r.Citations = append(r.Citations,
			Citation{at, clip.Chars(match.URL, maxURLChars), field.Selector, match.Index, clip.Chars(*match.Text, maxQuoteChars)})
	}
	return values, nil
}

// typed returns the text as JSON of the type, if it is written as that already. Its digits are kept.
func typed(text, kind string) (string, bool) {
	bare := strings.TrimSpace(text)
	switch kind {
	case "boolean":
		return bare, bare == "true" || bare == "false"
	case "integer":
		return bare, isNumber(bare) && !strings.ContainsAny(bare, ".eE")
	case "number":
		nearest, _ := strconv.ParseFloat(bare, 64)
		return bare, isNumber(bare) && !math.IsInf(nearest, 0)
	}
	return quoted(text), true
}

func isNumber(text string) bool {
	_, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	value := jsontext.Value(text)
	return len(text) <= maxNumberChars && len(strings.TrimLeft(exponent, "+-0")) <= maxExponentDigits && value.Kind() == '0' && value.IsValid()
}

func quoted(text string) string {
	// The only error is invalid UTF-8, which is written as U+FFFD.
	out, _ := jsontext.AppendQuote(nil, text)
	return string(out)
}

// pointer writes a JSON Pointer.
func pointer(path ...string) string {
	var out strings.Builder
	for _, step := range path {
		out.WriteString("/" + strings.ReplaceAll(strings.ReplaceAll(step, "~", "~0"), "/", "~1"))
	}
	return out.String()
}
