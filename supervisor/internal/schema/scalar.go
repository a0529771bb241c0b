package schema

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tabrein/tabrein/internal/fault"
)

const (
	defaultMaxCharacters = 4096
	// maxInteger is the largest whole number that JavaScript and float64 hold exactly.
	maxInteger = 1<<53 - 1
)

func decodeString(raw jsontext.Value, v reflect.Value, f field, at place) *fault.Error {
	if raw.Kind() == '{' || raw.Kind() == '[' {
		return wrongType(v.Type(), at)
	}
	text := textOf(raw)
	if len(f.enum) > 0 {
		i := slices.IndexFunc(f.values(), func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(text)) })
		if i < 0 {
			return at.invalid("has an unknown value.").WithHint("%s", Suggest(text, f.values()))
		}
		text = f.values()[i]
	}
	v.SetString(text)
	return checkString(text, f, at)
}

func decodeBool(raw jsontext.Value, v reflect.Value, at place) *fault.Error {
	text := strings.ToLower(strings.TrimSpace(textOf(raw)))
	if text != "true" && text != "false" {
		return wrongType(v.Type(), at)
	}
	v.SetBool(text == "true")
	return nil
}

func decodeNumber(literal string, v reflect.Value, f field, at place) *fault.Error {
	// A JSON number can only be out of range, and the bounds below refuse the resulting infinity.
	n, _ := strconv.ParseFloat(literal, 64)
	if !v.CanFloat() && n != math.Trunc(n) {
		return wrongType(v.Type(), at)
	}
	low, high := float64(-maxInteger), float64(maxInteger)
	switch size := math.Exp2(float64(v.Type().Bits())); {
	case v.CanInt():
		low, high = max(low, -size/2), min(high, size/2-1)
	case v.CanUint():
		low, high = 0, min(high, size-1)
	}
	if f.min != nil {
		low = max(low, *f.min)
	}
	if f.max != nil {
		high = min(high, *f.max)
	}
	switch {
	case n < low:
		return at.invalid("is too small.").WithHint("Use %s or more.", formatNumber(low))
	case n > high:
		return at.errorf(fault.LimitExceeded, "is too large.").WithHint("Use %s or less.", formatNumber(high))
	case v.CanInt():
		v.SetInt(int64(n))
	case v.CanUint():
		v.SetUint(uint64(n))
	default:
		v.SetFloat(n)
	}
	return nil
}

func checkString(text string, f field, at place) *fault.Error {
	return checkLength(utf8.RuneCountInString(text), "character", defaultMaxCharacters, f, at)
}

func checkLength(length int, unit string, limit int, f field, at place) *fault.Error {
	if f.max != nil {
		limit = int(*f.max)
	}
	if length != 1 {
		unit += "s"
	}
	if f.min != nil && length < int(*f.min) {
		return at.invalid("has %d %s.", length, unit).WithHint("Give at least %s.", formatNumber(*f.min))
	}
	if length > limit {
		return at.errorf(fault.LimitExceeded, "has %d %s.", length, unit).WithHint("Give at most %d.", limit)
	}
	return nil
}

func formatNumber(n float64) string {
	return strconv.FormatFloat(n, 'f', -1, 64)
}
