// Package credential decides which credentials a call may use and where, and reads them at the moment of
// use. It must never put a credential's value, or any content of its file, into an error.
package credential

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
)

const maxValueBytes = 8 << 10

// Credential is a source and its rules, as the operator configured them.
type Credential struct {
	Env, File, Key string // File is absolute
	Secret         bool
	TOTP, AnyField bool
	Origins        *policy.Origins // nil when none were given
	Command        *Command        `json:",omitzero"`
	// With one of these, the value goes with requests: in that header, or as that user's password.
	Header, HTTPUser string `json:",omitzero"`
}

// Grants is what the operator lets calls use.
type Grants struct {
	Credentials map[string]Credential
	Env         []string       // patterns of the variables that a call may bind
	Dirs        []string       // absolute folders whose files a call may bind
	WorkDir     string         // where a call's relative file starts
	Allowed     policy.Origins // the operator's allowlist
}

// Vault holds the grants, and redacts every secret that it has read. It is safe for concurrent use.
type Vault struct {
	*redact.Redactor
	grants         Grants
	getenv         func(string) (string, bool)
	now            func() time.Time
	commandTimeout time.Duration

	mu       sync.RWMutex
	reserved []Credential
}

// NewVault returns a vault that reads variables with getenv, such as os.LookupEnv.
func NewVault(g Grants, getenv func(string) (string, bool)) *Vault {
	return &Vault{Redactor: redact.New(), grants: g, getenv: getenv, now: time.Now, commandTimeout: commandTimeout}
}

// Names lists the configured credentials in order.
func (v *Vault) Names() []string {
	return slices.Sorted(maps.Keys(v.grants.Credentials))
}

// Resolve reads the value to type, which is redacted from then on if it is a secret.
func (v *Vault) Resolve(ref Reference) (value, warning string, err error) {
	if ref.source.IsHTTP() || ref.twinsAreHTTP {
		return "", "", fault.Errorf(fault.PolicyDenied, "Credential %q goes with the requests to its origins, and into no field.", ref.Name).
			WithHint("Nothing was filled. Just open the page.")
	}
	if value, err = v.Hide(ref); err != nil {
		return "", "", err
	}
	if ref.source.TOTP {
		value, _, _ = totpCode(value, v.now())
		return value, "", v.remember(ref, value)
	}
	if stray := strayCharacters(value); ref.literal == nil && stray != "" {
		warning = redact.Marker(ref.Name) + " " + stray + ", which was kept."
	}
	return value, warning, nil
}

// Hide reads a credential's source, and redacts what it holds from then on if that is a secret.
func (v *Vault) Hide(ref Reference) (value string, err error) {
	if value, err = v.read(ref); err != nil {
		return "", err
	}
	secret := value
	switch {
	case value == "":
		return "", unavailable(ref.Name, "its value is empty").WithHint("Put the value in its source.")
	case len(value) > maxValueBytes:
		return "", unavailable(ref.Name, "its value is longer than %d KiB", maxValueBytes>>10).
			WithHint(`Keep only the value in its source, or pick one with "key".`)
	case !ref.IsSecret():
		return value, nil
	case ref.source.TOTP:
		var isSeed bool
		if _, secret, isSeed = totpCode(value, v.now()); !isSeed {
			return "", unavailable(ref.Name, "its value is not a TOTP seed").
				WithHint("Store the base32 setup key or the otpauth://totp/ address, not a code.")
		}
	}
	if sent := ref.asSent(value); sent != "" {
		if err := v.remember(ref, sent); err != nil {
			return "", err
		}
	}
	return value, v.remember(ref, secret)
}

func (v *Vault) read(ref Reference) (string, error) {
	switch {
	case ref.literal != nil:
		return *ref.literal, nil
	case ref.printed != nil:
		return *ref.printed, nil
	case ref.IsCommand():
		return "", unavailable(ref.Name, "its command has not been run").WithHint("Call again.")
	case ref.source.File != "":
		return v.readFile(ref)
	}
	value, ok := v.getenv(ref.source.Env)
	if !ok {
		return "", unavailable(ref.Name, "the variable %s is not set", ref.source.Env).Because(fault.VariableUnset).
			WithHint("MCP clients withhold most variables from a server: add it to the server's env in the client's settings, or use a file.")
	}
	return value, nil
}

// strayCharacters names what copying or an editor may have added unseen, or returns "".
func strayCharacters(value string) string {
	switch {
	case value != strings.TrimSpace(value):
		return "starts or ends with white space"
	case value != strings.TrimFunc(value, redact.IsBlank), strings.ContainsFunc(value, isUnseen):
		return "holds a control character, an invisible one or a no-break space"
	}
	return ""
}

// isUnseen leaves out what people type on purpose: the wide space, and the joiners of emoji and Persian.
func isUnseen(r rune) bool {
	return redact.IsBlank(r) && !strings.ContainsRune(" \t\n\u3000\u200c\u200d", r)
}

func (v *Vault) remember(ref Reference, value string) error {
	if v.Add(redact.Secret{Name: ref.Name, Value: value, Unused: ref.unused, Literal: ref.literal != nil}) {
		return nil
	}
	return fault.Errorf(fault.LimitExceeded, "Credential %q was not used: too many different secrets are being hidden.", ref.Name).
		WithHint("Restart Tabrein.")
}

func unavailable(name, format string, args ...any) *fault.Error {
	return fault.Errorf(fault.CredentialUnavailable, "Credential %q is unavailable: %s.", name, fmt.Sprintf(format, args...))
}
