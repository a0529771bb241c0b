package credential

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

const maxNameBytes = 64

// Binding is a source that a call names: a literal string, {"env"}, {"file"} or {"file","key"}.
type Binding struct {
	source boundSource
	// A pointer, so that printing a Binding cannot show the value.
	literal *string
}

type boundSource struct {
	Env  string `json:"env"`
	File string `json:"file"`
	Key  string `json:"key"`
}

func (s boundSource) Validate() error {
	if (s.Env == "") == (s.File == "") || s.Key != "" && s.File == "" {
		return fault.Errorf(fault.InvalidArgument, "A credential needs exactly one source.").
			WithHint(`Give {"env": NAME}, {"file": PATH, "key": KEY} or a string.`)
	}
	if s.Env != "" {
		return CheckVariable(s.Env)
	}
	return nil
}

// IsLiteral reports whether the call holds the value itself.
func (b Binding) IsLiteral() bool { return b.literal != nil }

// SchemaType is the one form that a schema advertises.
func (Binding) SchemaType() string { return "object" }

// UnmarshalJSON also takes a source that a client wrapped in a string, and a number as a literal.
func (b *Binding) UnmarshalJSON(raw []byte) error {
	*b = Binding{}
	var source boundSource
	err := schema.Decode(raw, &source)
	if err == nil {
		b.source = source
		return nil
	}
	var text string
	var number json.Number
	switch {
	case json.Unmarshal(raw, &text) == nil:
	case json.Unmarshal(raw, &number) == nil:
		text = number.String()
	default:
		return err
	}
	b.literal = &text
	return nil
}

// CheckName refuses a credential's name that could not stand in a reply as «name».
func CheckName(name string) error {
	if name == "" || len(name) > maxNameBytes || strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-. ", r)
	}) {
		return fault.Errorf(fault.InvalidArgument, "The credential's name is not valid.").
			WithHint("Use 1 to %d letters, digits, spaces, dots, dashes or underscores.", maxNameBytes)
	}
	return nil
}

// CheckVariable refuses what cannot be a variable's name. It may be the value, so it is not repeated.
func CheckVariable(name string) error {
	if matched, _ := regexp.MatchString(`^[A-Za-z_]\w*$`, name); !matched {
		return fault.Errorf(fault.InvalidArgument, "The credential's variable name is not valid.").
			WithHint("Give a name such as APP_PASSWORD, without $, and not the value.")
	}
	return nil
}
