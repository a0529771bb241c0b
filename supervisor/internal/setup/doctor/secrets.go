package doctor

import (
	"context"

	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

// credentials reads each source as a fill would, and drops the value.
func credentials(ctx context.Context, s config.Settings, vault *credential.Vault) []Check {
	var checks []Check
	for _, name := range vault.Names() {
		checks = append(checks, checkCredential(ctx, name, s.Grants.Credentials[name], vault))
	}
	if s.HTTPToken != nil {
		check := fine("http token", "Available.")
		if _, err := s.ReadHTTPToken(vault); err != nil {
			check = failure(check.Name, err)
		}
		checks = append(checks, check)
	}
	return checks
}

func checkCredential(ctx context.Context, name string, source credential.Credential, vault *credential.Vault) Check {
	title := "credential " + name
	ref, err := vault.Bind(name, nil)
	if err == nil {
		ref, err = vault.Run(ctx, ref)
	}
	if err != nil {
		return failure(title, err)
	}
	var warning string
	if source.IsHTTP() {
		_, err = vault.ResolveHTTP(ref)
	} else {
		_, warning, err = vault.Resolve(ref)
	}
	switch {
	case err != nil:
		check := failure(title, err)
		// The client's settings may give the server a variable that this shell lacks.
		if source.Env != "" && !vault.HasVariable(source.Env) {
			check.Status = Warning
		}
		return check
	case warning != "" && !source.TOTP: // every code is short
		return Check{title, Warning, warning, `Check its source. A value that is no secret takes "secret": false.`}
	}
	return fine(title, "Available, for %s.", ref.Where())
}

func models(s config.Settings, vault *credential.Vault) []Check {
	check := fine("provider", "None. Only `tabrein run`, tasks and composed values need one.")
	if p := s.Provider; p != nil {
		client, err := provider.New(*p, vault)
		if err == nil {
			err = client.Ready()
		}
		if check = fine("provider", "%s, model %s. Not contacted.", p.Kind, p.Model); err != nil {
			check = failure("provider", err)
		}
	}
	if s.Chooser == nil {
		return []Check{check}
	}
	chooser, err := provider.NewChooser(*s.Chooser, s.Provider, vault)
	if err == nil {
		err = chooser.Ready()
	}
	if err != nil {
		return []Check{check, failure("chooser", err)}
	}
	return []Check{check, fine("chooser", "%s. Not contacted.", s.Chooser.Kind)}
}
