package credential

import (
	"slices"
	"strings"

	"github.com/tabrein/tabrein/policy"
)

// FieldRule says which fields may receive a credential. A lower rule is stricter.
type FieldRule int

// The rules.
const (
	PasswordOnly FieldRule = iota
	OneLine
	AnyField
)

// Reference is a credential that a call may use. It has not been read. The zero value goes nowhere.
type Reference struct {
	Name string

	source  Credential // Origins is unused: see origins
	literal *string
	printed *string // by its command
	// origins must all allow an origin; a nil entry stands for loopback.
	origins []*policy.Origins
	// bound is set when the call named the source, which then shares the rules of these configured credentials.
	bound        bool
	twins        []string
	twinsAreHTTP bool
	// unused is set when no call has named it.
	unused bool
}

// Allows reports whether the credential may be typed in a document of this origin.
func (r Reference) Allows(origin policy.Origin) bool {
	if r.literal != nil {
		return true
	}
	for _, allowed := range r.origins {
		if allowed == nil && !origin.IsLoopback() || allowed != nil && !allowed.Has(origin) {
			return false
		}
	}
	return len(r.origins) > 0
}

// Where names the origins that Allows accepts, to follow "may be filled only on".
func (r Reference) Where() string {
	var names []string
	for _, allowed := range r.origins {
		if allowed == nil || allowed.IsAny() {
			continue
		}
		for _, name := range allowed.Strings() {
			if origin, ok := policy.OriginOf(name); ok && r.Allows(origin) {
				names = append(names, name)
			}
		}
		if len(names) == 0 {
			return "no origin"
		}
		return strings.Join(names, ", ")
	}
	switch {
	case slices.Contains(r.origins, nil):
		return "loopback addresses"
	case r.literal == nil && len(r.origins) == 0:
		return "no origin"
	}
	return "any origin"
}

// Field says which fields may receive the credential.
func (r Reference) Field() FieldRule {
	switch {
	case r.literal != nil, r.source.AnyField:
		return AnyField
	case r.source.TOTP:
		return OneLine
	case r.source.Secret, r.source == Credential{}:
		return PasswordOnly
	}
	return AnyField
}

// IsSecret reports whether the value must be kept out of replies and pictures.
func (r Reference) IsSecret() bool {
	return r.literal != nil || r.source.Secret || r.source.TOTP
}
