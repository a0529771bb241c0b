package credential

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

// Bind finds the credential that a call means by name: among its own bindings, else among the
// configured ones. It reads no value.
func (v *Vault) Bind(name string, bindings map[string]Binding) (Reference, error) {
	binding, bound := bindings[name]
	if !bound {
		configured, ok := v.grants.Credentials[name]
		if !ok {
			return Reference{}, v.unknownName(name, bindings)
		}
		return Reference{Name: name, source: configured, origins: []*policy.Origins{v.originsOf(configured)}}, nil
	}
	if err := CheckName(name); err != nil {
		return Reference{}, err
	}
	if binding.literal != nil {
		return Reference{Name: name, literal: binding.literal}, nil
	}
	if err := binding.source.Validate(); err != nil {
		return Reference{}, err
	}
	if binding.source.Env != "" {
		return v.bindVariable(name, binding.source.Env)
	}
	return v.bindFile(name, binding.source.File, binding.source.Key)
}

func (v *Vault) unknownName(name string, bindings map[string]Binding) error {
	// The name is not repeated: a caller may have put the value there.
	err := fault.Errorf(fault.CredentialUnavailable, "No credential has that name.")
	names := append(v.Names(), slices.Sorted(maps.Keys(bindings))...)
	names = slices.DeleteFunc(names, func(name string) bool { return CheckName(name) != nil })
	if len(names) == 0 {
		return err.Because(fault.NoCredentials).
			WithHint(`Bind it in the call's "credentials", or start Tabrein with --credential NAME=env:VAR@ORIGIN.`)
	}
	return err.WithHint("%s", schema.Suggest(name, names))
}

func (v *Vault) grantsVariable(variable string) bool {
	return slices.ContainsFunc(v.grants.Env, func(pattern string) bool {
		matched, err := path.Match(pattern, variable)
		return matched && err == nil
	})
}

func (v *Vault) bindVariable(name, variable string) (Reference, error) {
	if !v.grantsVariable(variable) {
		return Reference{}, fault.Errorf(fault.PolicyDenied, "Credential %q names a variable that calls may not read.", name).
			WithHint("Calls reach variables that match credential_env (%s); the operator can change that with --credential-env.",
				listOrNone(v.grants.Env))
	}
	if slices.ContainsFunc(v.reservedSources(), func(c Credential) bool { return c.Env == variable }) {
		return Reference{}, isReserved(name)
	}
	twins := slices.DeleteFunc(v.Names(), func(other string) bool { return v.grants.Credentials[other].Env != variable })
	return v.inherit(name, Credential{Env: variable}, twins), nil
}

func (v *Vault) bindFile(name, file, key string) (Reference, error) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(v.grants.WorkDir, file)
	}
	file = filepath.Clean(file)
	dir, inside, ok := v.granted(file)
	if !ok {
		return Reference{}, v.outsideDirs(name)
	}
	// A file that is missing now is matched by its path, and again when it is read.
	info, _ := os.Stat(file)
	twins, err := v.fileTwins(name, filepath.Join(dir, inside), info, key)
	if err != nil {
		return Reference{}, err
	}
	return v.inherit(name, Credential{File: file, Key: key}, twins), nil
}

func (v *Vault) outsideDirs(name string) error {
	return fault.Errorf(fault.PolicyDenied, "Credential %q names a file that calls may not read.", name).
		WithHint("Calls reach files under credential_dirs (%s); the operator can change that with --credential-dir.", listOrNone(v.grants.Dirs))
}

// fileTwins names the configured credentials with the same file and key. A whole file and one of
// its keys overlap without being the same value, so neither may stand in for the other.
func (v *Vault) fileTwins(name, realFile string, info os.FileInfo, key string) ([]string, error) {
	for _, c := range v.reservedSources() {
		if c.File != "" && isSameFile(c.File, realFile, info) && (c.Key == "" || key == "" || strings.EqualFold(c.Key, key)) {
			return nil, isReserved(name)
		}
	}
	var twins []string
	for _, other := range v.Names() {
		c := v.grants.Credentials[other]
		switch {
		case c.File == "" || !isSameFile(c.File, realFile, info):
		case c.Key == key:
			twins = append(twins, other)
		case c.Key == "" || key == "":
			return nil, fault.Errorf(fault.PolicyDenied, "Credential %q overlaps the configured credential %q.", name, other).
				WithHint("Use %q by its name, without binding it.", other)
		}
	}
	return twins, nil
}

// inherit gives a call's source the strictest rules among the configured credentials that share it.
func (v *Vault) inherit(name string, source Credential, twins []string) Reference {
	ref := Reference{Name: name, source: source, bound: true, twins: twins}
	if len(twins) == 0 {
		ref.source.Secret = true
		ref.origins = []*policy.Origins{v.originsOf(source)}
		return ref
	}
	ref.source.AnyField, ref.twinsAreHTTP = true, true
	for _, twin := range twins {
		c := v.grants.Credentials[twin]
		ref.origins = append(ref.origins, v.originsOf(c))
		ref.source.Secret = ref.source.Secret || c.Secret
		ref.source.TOTP = ref.source.TOTP || c.TOTP
		ref.source.AnyField = ref.source.AnyField && c.AnyField
		ref.twinsAreHTTP = ref.twinsAreHTTP && c.IsHTTP()
	}
	return ref
}

// originsOf returns nil for loopback only.
func (v *Vault) originsOf(c Credential) *policy.Origins {
	if c.Origins != nil || v.grants.Allowed.IsAny() {
		return c.Origins
	}
	return &v.grants.Allowed
}

func listOrNone(list []string) string {
	if len(list) == 0 {
		return "none"
	}
	return strings.Join(list, ", ")
}
