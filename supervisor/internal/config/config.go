// Package config turns the operator's variables, files and flags into settings. It must never let a
// higher layer widen the origins that a lower one listed, let an untrusted project file do more
// than narrow, or read a credential's value.
package config

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
)

// Settings is everything that the operator decides. Its paths are absolute.
type Settings struct {
	Policy      policy.Policy
	Grants      credential.Grants
	Browser     Browser
	Browsers    map[string]Browser // what a call may pick by name
	Provider    *Provider          // nil for none
	Chooser     *Chooser           // nil for none
	Script      string             // off, without-credentials or always
	UploadDirs  []string
	Timeout     time.Duration
	PopupPolicy string // report or follow-single
	StateDir    string
	Proxy       *url.URL // nil for none; may hold a password
	Viewport    struct{ Width, Height int }

	// UploadDirsGiven tells the operator's folders from the default, which a client's roots replace.
	UploadDirsGiven bool
	// These do the same for defaults that a resumed run replaces with its own.
	ScriptGiven, CredentialEnvGiven, CredentialDirsGiven bool
	// HTTPToken is the bearer token of `tabrein mcp --http`.
	HTTPToken *credential.Credential
	// Warnings are for the operator: settings that were ignored, and why.
	Warnings []string

	CaptureNetwork, RequireConfinement bool
	// Writes is the widest mode that a session may have. The rules of AllowWrites pass in any.
	Writes      writes.Mode `json:",omitzero"`
	AllowWrites []string    `json:",omitzero"`
	// Log is the path of the debug log, or "".
	Log string `json:",omitzero"`

	IdleTimeout      time.Duration
	MaxSessions      int
	MaxDownloadBytes int64
	WorkDir          string
}

// Browser says which browser to launch or attach to. Its ExecutablePath is absolute, or a bare name.
type Browser = browser.Options

// Provider is a model service. Its zero fields take the service's defaults.
type Provider struct {
	Kind            string // openai-compatible, anthropic, ollama or codex
	Model, Endpoint string
	APIKey          *credential.Credential
	MaxOutputTokens int
	CodexCommand    string
	ReasoningEffort string
	TextModel       string // writes composed values, in place of Model
	TextReasoning   string
}

// Chooser settles a target that plain matching cannot.
type Chooser struct {
	Kind            string // provider or jev
	Model, Endpoint string
	APIKey          *credential.Credential
}

// Fingerprint changes whenever a setting in force does. The values of credentials are not settings.
// Builds compare it across an upgrade, so a field that is added anywhere in Settings must be tagged
// omitzero and be zero by default, or be tagged "-" if it follows from others.
func (s Settings) Fingerprint() string {
	proxy := ""
	if s.Proxy != nil {
		proxy = s.Proxy.String() // its JSON would leave out the user and password
	}
	s.Warnings = nil
	sum := sha256.New()
	// Neither can fail: Settings is plain data, and a hash takes every write.
	_ = json.NewEncoder(sum).Encode([]any{s, proxy})
	return hex.EncodeToString(sum.Sum(nil))
}

func invalid(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.InvalidArgument, format, args...)
}

// at returns err with the place that caused it in front.
func at(where string, err error) error {
	cause := fault.AsError(err, fault.InvalidArgument)
	return cause.WithMessage("%s", printable.Escape(cause.Message)).At(printable.Escape(where))
}
