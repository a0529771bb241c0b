package credential

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
)

// secretPrefix starts the variables that are set for no other purpose than to be bound as secrets.
const secretPrefix = "TABREIN_SECRET_"

// HideConfigured redacts, from now on, every secret that the operator gave and that can be read without a command: a
// page may show one that it stored long ago. After an error, some secret is not hidden.
func (v *Vault) HideConfigured() (err error) {
	hide := func(ref Reference, unbound error) {
		if unbound == nil && ref.IsSecret() {
			if _, failed := v.Hide(ref); !fault.HasCode(failed, fault.CredentialUnavailable) {
				err = cmp.Or(err, failed)
			}
		}
	}
	for _, name := range v.Names() {
		hide(v.Bind(name, nil))
	}
	for _, variable := range os.Environ() {
		// A wide credential_env also grants what is no secret, such as APP_PORT.
		name, _, _ := strings.Cut(variable, "=")
		if v.grantsVariable(name) && (strings.HasPrefix(name, secretPrefix) || redact.NamesCredential(name)) {
			ref, unbound := v.bindVariable(name[:min(len(name), maxNameBytes)], name)
			ref.unused = true
			hide(ref, unbound)
		}
	}
	return err
}

// Source is where a call found a secret. A profile or a state file keeps it, so that a later
// server can hide what the site has stored.
type Source struct {
	Name string `json:"name"`
	Env  string `json:"env,omitempty"`
	File string `json:"file,omitempty"`
	Key  string `json:"key,omitempty"`
}

// Source is the zero value for a literal, which has none, and for a configured credential that is hidden from the start.
// Of a command it has only the name: nothing but the settings may say what is run.
func (r Reference) Source() Source {
	if r.IsCommand() {
		return Source{Name: r.Name}
	}
	if !r.bound {
		return Source{}
	}
	return Source{r.Name, r.source.Env, r.source.File, r.source.Key}
}

// HideSources redacts the values of those sources that a call could bind now.
func (v *Vault) HideSources(ctx context.Context, sources []Source) {
	for _, s := range sources {
		bindings := map[string]Binding{s.Name: {source: boundSource{s.Env, s.File, s.Key}}}
		if s == (Source{Name: s.Name}) {
			bindings = nil
		}
		ref, err := v.Bind(s.Name, bindings)
		if err == nil {
			ref, err = v.Run(ctx, ref)
		}
		if err == nil {
			_, _ = v.Hide(ref) // One that has gone cannot be hidden.
		}
	}
}
