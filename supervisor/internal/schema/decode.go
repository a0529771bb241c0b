package schema

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
)

const (
	defaultMaxItems = 256
	maxShownName    = 64
)

// Decode fills the struct that into points to from a call's arguments. Absent arguments keep the
// values that they had. The error is a *fault.Error.
//
// Each struct that was given and has a method Validate() error is then validated, innermost first.
// An embedded struct's method may be called twice: on its own, and as a promoted method.
func Decode(raw []byte, into any) error {
	return decodeRoot(raw, into, place{})
}

// DecodeFile is Decode for a file that a person wrote. With an error, it returns the JSON Pointer of
// the value at fault.
func DecodeFile(raw []byte, into any) (jsontext.Pointer, error) {
	var blamed jsontext.Pointer
	err := decodeRoot(raw, into, place{blamed: &blamed})
	return blamed, err
}

func decodeRoot(raw []byte, into any, at place) error {
	if len(raw) > maxBytes {
		return fault.Errorf(fault.LimitExceeded, "The arguments are larger than %d MiB.", maxBytes>>20).
			WithHint("Split the work into several calls.")
	}
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 || string(raw) == "null" {
		raw = []byte("{}")
	}
	if err := checkSyntax(raw, at); err != nil {
		return err
	}
	if err := decode(raw, reflect.ValueOf(into).Elem(), field{}, at); err != nil {
		return err
	}
	return nil
}

// place is where a value sits in the arguments.
type place struct {
	path  string
	depth int
	// These are set only in a file. blamed receives the pointer of the innermost value at fault.
	pointer jsontext.Pointer
	blamed  *jsontext.Pointer
}

func (p place) key(name string) place {
	if p.path == "" {
		return p.child(shownName(name), name)
	}
	return p.child(p.path+"."+shownName(name), name)
}

func (p place) index(i int) place {
	return p.child(fmt.Sprintf("%s[%d]", p.path, i), strconv.Itoa(i))
}

func (p place) child(path, token string) place {
	if p.path, p.depth = path, p.depth+1; p.blamed != nil {
		p.pointer = p.pointer.AppendToken(token)
	}
	return p
}

// blame notes that err, unless nil, arose here.
func (p place) blame(err *fault.Error) *fault.Error {
	if err != nil && p.blamed != nil && *p.blamed == "" {
		*p.blamed = p.pointer
	}
	return err
}

// wording picks the words for a call or for a file.
func (p place) wording(call, file string) string {
	if p.blamed != nil {
		return file
	}
	return call
}

// errorf returns an error whose sentence has this place for its subject.
func (p place) errorf(code fault.Code, format string, args ...any) *fault.Error {
	return fault.Errorf(code, format, args...).About(cmp.Or(p.path, "The input"))
}

func (p place) invalid(format string, args ...any) *fault.Error {
	return p.errorf(fault.InvalidArgument, format, args...)
}

// prefix returns err with this place before its message.
func (p place) prefix(err *fault.Error) *fault.Error {
	if p.path == "" {
		return err
	}
	return err.At(p.path)
}

// shownName keeps a name from the caller short and on one line.
func shownName(name string) string {
	return strings.Join(strings.FieldsFunc(clip.Chars(name, maxShownName), func(r rune) bool { return r < ' ' }), " ")
}

func wrongType(t reflect.Type, at place) *fault.Error {
	want := map[string]string{
		"object": "an object", "array": "an array", "string": "a string",
		"boolean": "true or false", "integer": "a whole number", "number": "a number",
	}[typeName(t)]
	return at.invalid("must be %s.", want).WithHint("%s", at.wording("Correct it and call again.", "Correct it."))
}

func decode(raw jsontext.Value, v reflect.Value, f field, at place) *fault.Error {
	return at.blame(decodeValue(raw, v, f, at))
}

func decodeValue(raw jsontext.Value, v reflect.Value, f field, at place) *fault.Error {
	t := v.Type()
	switch {
	case raw.Kind() == 'n':
		// An object's null members never get here; dropping a null item would renumber the rest.
		return wrongType(pointee(t), at)
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		return decode(raw, v.Elem(), f, at)
	case isCustom(t):
		return decodeCustom(raw, v, f, at)
	case t.Kind() == reflect.String:
		return decodeString(raw, v, f, at)
	case t.Kind() == reflect.Bool:
		return decodeBool(raw, v, at)
	}
	inner, err := unwrap(raw, at)
	switch {
	case err != nil:
		return err
	case isRaw(t):
		v.SetBytes(bytes.Clone(inner))
		return nil
	case t.Kind() == reflect.Slice && inner.Kind() == '[':
		return decodeSlice(inner, v, f, at)
	case t.Kind() == reflect.Slice:
		return decodeLoneItem(raw, inner, v, f, at)
	case t.Kind() == reflect.Map && inner.Kind() == '{':
		return decodeMap(inner, v, f, at)
	case t.Kind() == reflect.Struct && inner.Kind() == '{':
		return decodeStruct(inner, v, at)
	case inner.Kind() == '0' && (v.CanInt() || v.CanUint() || v.CanFloat()):
		return decodeNumber(string(inner), v, f, at)
	}
	return wrongType(t, at)
}

func decodeCustom(raw jsontext.Value, v reflect.Value, f field, at place) *fault.Error {
	if err := v.Addr().Interface().(custom).UnmarshalJSON(bytes.Clone(raw)); err != nil {
		if known, ok := errors.AsType[*fault.Error](err); ok {
			return at.prefix(known)
		}
		// Other errors, such as those of encoding/json, may quote the value.
		return wrongType(v.Type(), at)
	}
	if v.Kind() == reflect.String {
		return checkString(v.String(), f, at)
	}
	return nil
}

func decodeSlice(raw jsontext.Value, v reflect.Value, f field, at place) *fault.Error {
	if err := checkCount(raw, f, at); err != nil {
		return err
	}
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	for _, value := range children(raw) {
		item := reflect.New(v.Type().Elem()).Elem()
		if err := decode(value, item, f.item(), at.index(v.Len())); err != nil {
			return err
		}
		v.Set(reflect.Append(v, item))
	}
	return nil
}

func decodeLoneItem(raw, inner jsontext.Value, v reflect.Value, f field, at place) *fault.Error {
	switch item := typeName(pointee(v.Type().Elem())); {
	case item == "object" && inner.Kind() == '{':
		raw = inner
	case item == "string" && raw.Kind() != '{':
	default:
		return wrongType(v.Type(), at)
	}
	return decodeSlice(slices.Concat([]byte("["), raw, []byte("]")), v, f, at)
}

func decodeMap(raw jsontext.Value, v reflect.Value, f field, at place) *fault.Error {
	if err := checkCount(raw, f, at); err != nil {
		return err
	}
	v.Set(reflect.MakeMap(v.Type()))
	for key, value := range children(raw) {
		if value.Kind() == 'n' {
			continue
		}
		if err := checkString(key, field{}, place{path: "A key of " + at.path}); err != nil {
			return err
		}
		item := reflect.New(v.Type().Elem()).Elem()
		if err := decode(value, item, f.item(), at.key(key)); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), item)
	}
	return nil
}

func checkCount(raw jsontext.Value, f field, at place) *fault.Error {
	count := 0
	for range children(raw) {
		count++
	}
	return checkLength(count, "item", defaultMaxItems, f, at)
}

func decodeStruct(raw jsontext.Value, v reflect.Value, at place) *fault.Error {
	fields := fieldsOf(v.Type())
	structs := withEmbedded(v)
	given := make([]bool, len(fields))
	for key, value := range children(raw) {
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == key })
		if i < 0 {
			return at.key(key).blame(unknownField(key, fields, at))
		}
		f := fields[i]
		// Models that must send every property send "" for a choice that they are not making.
		if value.Kind() == 'n' || len(f.enum) > 0 && string(value) == `""` {
			continue
		}
		given[i] = true
		if err := decode(value, v.FieldByIndex(f.index), f, at.key(key)); err != nil {
			return err
		}
	}
	for i, f := range fields {
		if f.required && !given[i] {
			missing := at.key(f.name).invalid("is required.")
			if len(f.enum) > 0 {
				return missing.WithHint("%s", Suggest("", f.enum))
			}
			return missing.WithHint("%s", at.wording("Add it and call again.", "Add it."))
		}
	}
	for _, s := range structs {
		if checked, ok := s.(interface{ Validate() error }); ok {
			if err := fault.AsError(checked.Validate(), fault.InvalidArgument); err != nil {
				return at.prefix(err)
			}
		}
	}
	return nil
}

// withEmbedded returns pointers to the structs embedded in v, which it allocates if need be, and last to v.
func withEmbedded(v reflect.Value) []any {
	var structs []any
	for i := range v.NumField() {
		if !isEmbedded(v.Type().Field(i)) {
			continue
		}
		// An embedded type with a lower-case name is otherwise closed to reflection.
		inner := reflect.NewAt(v.Field(i).Type(), v.Field(i).Addr().UnsafePointer()).Elem()
		if inner.Kind() == reflect.Pointer && inner.IsNil() {
			inner.Set(reflect.New(inner.Type().Elem()))
		}
		structs = append(structs, withEmbedded(reflect.Indirect(inner))...)
	}
	return append(structs, v.Addr().Interface())
}

func unknownField(key string, fields []field, at place) *fault.Error {
	err := at.key(key).invalid("is not a known %s.", at.wording("argument", "key"))
	var advertised, accepted []string
	for _, f := range fields {
		if !f.hidden {
			advertised = append(advertised, f.name)
		}
		accepted = append(accepted, f.name)
	}
	if Nearest(key, advertised) == "" && Nearest(key, accepted) != "" {
		return err.WithHint("%s", Suggest(key, accepted))
	}
	return err.WithHint("%s", Suggest(key, advertised))
}
