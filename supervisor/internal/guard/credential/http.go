package credential

import (
	"encoding/base64"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/tabrein/tabrein/policy"
)

// Header is the name of the request header that carries the credential, if one does.
func (r Reference) Header() string { return r.source.Header }

// HTTPUser is the user with whom the credential answers Basic and Digest challenges, if it does.
func (r Reference) HTTPUser() string { return r.source.HTTPUser }

// IsHTTP reports whether the credential goes with requests. Then it goes into no field, where a page could read it.
func (c Credential) IsHTTP() bool { return c.Header != "" || c.HTTPUser != "" }

// HTTPOrigins lists those of a credential that goes with requests, which are always given one by one.
func (r Reference) HTTPOrigins() []string { return r.source.Origins.Strings() }

// HTTP returns the configured credentials that go with requests, in order.
func (v *Vault) HTTP() (refs []Reference) {
	for _, name := range v.Names() {
		if c := v.grants.Credentials[name]; c.IsHTTP() && c.Origins != nil && !c.Origins.IsAny() {
			refs = append(refs, Reference{Name: name, source: c, origins: []*policy.Origins{c.Origins}})
		}
	}
	return refs
}

// ResolveHTTP reads the value to send, which is redacted from then on if it is a secret.
func (v *Vault) ResolveHTTP(ref Reference) (string, error) {
	value, err := v.Hide(ref)
	if err != nil || ref.Header() == "" {
		return value, err
	}
	if value = strings.TrimSpace(value); value == "" || !httpguts.ValidHeaderFieldValue(value) {
		return "", unavailable(ref.Name, "its value is not one line of text, as a header's must be").
			WithHint(`Keep only the value in its source, or pick one with "key".`)
	}
	return value, nil
}

// asSent returns the form in which a server may echo the value, if that is not the value itself.
func (r Reference) asSent(value string) string {
	if r.HTTPUser() != "" {
		return base64.StdEncoding.EncodeToString([]byte(r.HTTPUser() + ":" + value))
	}
	if words := strings.Fields(value); r.Header() != "" && len(words) == 2 {
		return words[1] // the token of "Bearer token"
	}
	return ""
}
