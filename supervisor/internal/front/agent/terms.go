package agent

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
)

// Terms are the settings that a checkpoint keeps. They name where secrets are, and hold none.
type Terms struct {
	Allowed     policy.Origins   `json:"allowed_origins"`
	Resources   policy.Resources `json:"resource_origins"`
	Script      string           `json:"script"`
	UploadDirs  []string         `json:"upload_dirs"`
	Writes      writes.Mode      `json:"writes,omitempty"`
	AllowWrites []string         `json:"allow_writes,omitempty"`

	Credentials map[string]source `json:"credentials,omitempty"`
	// CredentialOrigins is the operator's own allowlist, which credentials without origins follow.
	CredentialOrigins policy.Origins `json:"credential_origins"`
	CredentialEnv     []string       `json:"credential_env"`
	CredentialDirs    []string       `json:"credential_dirs"`

	Provider service `json:"provider"`
}

// source is credential.Credential under the names that a checkpoint keeps for good.
type source struct {
	Env      string          `json:"env,omitempty"`
	File     string          `json:"file,omitempty"`
	Key      string          `json:"key,omitempty"`
	Secret   bool            `json:"secret"`
	TOTP     bool            `json:"totp,omitempty"`
	AnyField bool            `json:"any_field,omitempty"`
	Origins  *policy.Origins `json:"origins,omitempty"`
	// Command is never kept: only the settings say what is run.
	Command  *credential.Command `json:"-"`
	Header   string              `json:"header,omitempty"`
	HTTPUser string              `json:"http_user,omitempty"`
}

// TermsOf needs settings that have a provider.
func TermsOf(s config.Settings) Terms {
	t := Terms{
		Allowed: s.Policy.Allowed, Resources: s.Policy.Resources, Script: s.Script, UploadDirs: s.UploadDirs,
		Credentials: map[string]source{}, CredentialOrigins: s.Grants.Allowed, CredentialEnv: s.Grants.Env, CredentialDirs: s.Grants.Dirs,
		Writes: s.Writes, AllowWrites: s.AllowWrites, Provider: serviceOf(*s.Provider),
	}
	for name, c := range s.Grants.Credentials {
		if c.Command == nil {
			t.Credentials[name] = source(c)
		}
	}
	return t
}

// Bind returns the settings of a resume: never wider than the terms, and the terms' own where s says
// nothing. What reaches further is left out, or refused if given reports that its flag asked for it.
func (t Terms) Bind(s config.Settings, given func(flag string) bool) (config.Settings, error) {
	var refusal error
	within := func(flag string, wanted, had []string, covered func(string) bool) []string {
		if !given(flag) && len(wanted) == 0 {
			return had
		}
		return slices.DeleteFunc(slices.Clone(wanted), func(entry string) bool {
			if !covered(entry) && given(flag) {
				refusal = cmp.Or(refusal, Widens("--"+flag+" "+entry))
			}
			return !covered(entry)
		})
	}
	origins := func(now, had policy.Origins) policy.Origins {
		if now.IsAny() && !given("allow-origin") {
			return had
		}
		// A part of a valid list is valid, and the zero value allows nothing.
		kept, _ := policy.ParseOrigins(within("allow-origin", now.Strings(), nil, func(entry string) bool {
			return had.IsAny() || slices.Contains(had.Strings(), entry)
		}))
		return kept
	}
	s.Policy.Allowed, s.Grants.Allowed = origins(s.Policy.Allowed, t.Allowed), origins(s.Grants.Allowed, t.CredentialOrigins)
	resources := within("resource-origin", s.Policy.Resources.Strings(), t.Resources.Strings(), func(entry string) bool {
		return t.Allowed.IsAny() || slices.Contains(t.Resources.Strings(), entry)
	})
	s.Policy.Resources, _ = policy.ParseResources(resources)

	if !s.UploadDirsGiven {
		s.UploadDirs = t.UploadDirs
	} else if len(s.UploadDirs) > 0 {
		s.UploadDirs = within("upload-dir", s.UploadDirs, nil, inside(t.UploadDirs))
	}
	if !s.CredentialDirsGiven {
		s.Grants.Dirs = t.CredentialDirs
	}
	if !s.CredentialEnvGiven {
		s.Grants.Env = t.CredentialEnv
	}
	s.Grants.Dirs = within("credential-dir", s.Grants.Dirs, nil, inside(t.CredentialDirs))
	s.Grants.Env = within("credential-env", s.Grants.Env, nil, func(pattern string) bool { return slices.Contains(t.CredentialEnv, pattern) })
	levels := []string{"off", "without-credentials", "always"}
	if !s.ScriptGiven || slices.Index(levels, s.Script) > slices.Index(levels, t.Script) {
		if given("script") {
			refusal = cmp.Or(refusal, Widens("--script "+s.Script))
		}
		s.Script = levels[max(0, slices.Index(levels, t.Script))]
	}
	// Under allow, no rule could let out more than the run had.
	if t.Writes != writes.Allow {
		s.AllowWrites = within("allow-write", s.AllowWrites, t.AllowWrites, func(rule string) bool {
			return slices.Contains(t.AllowWrites, rule)
		})
	}
	if s.Writes.IsWiderThan(t.Writes) {
		if given("writes") {
			refusal = cmp.Or(refusal, Widens("--writes "+s.Writes.String()))
		}
		s.Writes = t.Writes
	}

	// A person who is asked for a credential must be able to add it.
	credentials := map[string]credential.Credential{}
	for name, c := range t.Credentials {
		credentials[name] = credential.Credential(c)
	}
	maps.Copy(credentials, s.Grants.Credentials)
	s.Grants.Credentials = credentials
	var err error
	s.Provider, err = t.Provider.resumed(*cmp.Or(s.Provider, &config.Provider{}), given)
	return s, cmp.Or(refusal, err)
}

// Widens is the refusal of an option that asks for more than a checkpoint allows.
func Widens(option string) error {
	return fault.Errorf(fault.PolicyDenied, "%s asks for more than the checkpoint's run had.", option).
		WithHint("A resume only narrows: leave that out, or start a new run.")
}

func inside(dirs []string) func(string) bool {
	return func(path string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool {
			rel, err := filepath.Rel(dir, path)
			return err == nil && filepath.IsLocal(rel)
		})
	}
}
