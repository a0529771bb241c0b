package credential

import (
	"maps"
	"slices"

	"github.com/tabrein/tabrein/policy"
)

// Declaration is a credential's source and rules, as a settings or scenario file writes them.
type Declaration struct {
	Env      string   `json:"env,omitempty"`
	File     string   `json:"file,omitempty"`
	Key      string   `json:"key,omitempty"`
	Secret   *bool    `json:"secret,omitempty"`
	TOTP     bool     `json:"totp,omitempty"`
	AnyField bool     `json:"any_field,omitempty"`
	Origins  []string `json:"origins,omitzero"`
}

// Literal returns the value, if the call gave the value itself.
func (r Reference) Literal() *string { return r.literal }

// Declaration writes out a source that a call bound, with the rules that it got. It reports false
// for a literal or a configured credential. No origins stand for loopback.
func (r Reference) Declaration() (Declaration, bool) {
	d := Declaration{Env: r.source.Env, File: r.source.File, Key: r.source.Key, TOTP: r.source.TOTP, AnyField: r.source.AnyField}
	if !r.IsSecret() {
		d.Secret = new(false)
	}
	if i := slices.IndexFunc(r.origins, func(listed *policy.Origins) bool { return listed != nil && !listed.IsAny() }); i >= 0 {
		d.Origins = slices.DeleteFunc(append([]string{}, r.origins[i].Strings()...), func(name string) bool {
			origin, ok := policy.OriginOf(name)
			return !ok || !r.Allows(origin)
		})
	} else if len(r.origins) > 0 && !slices.Contains(r.origins, nil) {
		d.Origins = r.origins[0].Strings()
	}
	return d, r.bound
}

// Configured returns where the operator's credentials come from. It reads no value.
func (v *Vault) Configured() map[string]Credential {
	all := map[string]Credential{}
	maps.Copy(all, v.grants.Credentials)
	return all
}
