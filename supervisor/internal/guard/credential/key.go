package credential

import (
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
)

// Key reads one of the operator's keys, such as a provider's, without the white space around it.
// From then on it is redacted, unless it is a short word or number, such as local services take in place of a key.
func (v *Vault) Key(name string, source Credential) (string, error) {
	ref := Reference{Name: name, source: source}
	value, err := v.read(ref)
	if err != nil {
		return "", err
	}
	value = strings.TrimSpace(value)
	switch {
	case value == "":
		return "", unavailable(name, "its value is empty").WithHint("Put the key in its source.")
	case len(value) > maxValueBytes || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }):
		return "", unavailable(name, "its value is not one line of at most %d KiB of ASCII", maxValueBytes>>10).
			WithHint(`Keep only the key in its source, or pick one with "key".`)
	case redact.IsShortWord(value):
		return value, nil
	}
	return value, v.remember(ref, value)
}

// HasVariable reports whether a variable is set to more than white space.
func (v *Vault) HasVariable(name string) bool {
	value, _ := v.getenv(name)
	return strings.TrimSpace(value) != ""
}

// Reserve keeps the sources of the operator's keys from calls: none can bind or upload one,
// whatever the grants say.
func (v *Vault) Reserve(sources ...Credential) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, source := range sources {
		if !slices.Contains(v.reserved, source) {
			v.reserved = append(v.reserved, source)
		}
	}
}

func (v *Vault) reservedSources() []Credential {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return slices.Clone(v.reserved)
}

func isReserved(name string) error {
	return fault.Errorf(fault.PolicyDenied, "Credential %q names the source of one of Tabrein's own keys.", name).
		WithHint("Keep the credential in another variable or file.")
}
