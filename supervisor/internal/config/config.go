// Package config turns the operator's file and flags into settings. It must never let a higher
// layer widen the origins that a lower one listed, and never read a credential's value.
package config

import (
	"net/url"
	"os"
	"time"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/internal/policy"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/secret"
)

// Settings is everything that the operator decides. Its paths are absolute.
type Settings struct {
	Policy      policy.Policy
	Grants      secret.Grants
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
	// HTTPToken is the bearer token of `tabrein mcp --http`.
	HTTPToken *secret.Credential
	// Warnings are for the operator: settings that were ignored, and why.
	Warnings []string

	CaptureNetwork, RequireConfinement bool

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
	APIKey          *secret.Credential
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
	APIKey          *secret.Credential
}

// layer is what one source says, in order.
type layer []entry

// entry gives one key a value.
type entry struct {
	key   key
	where string // the flag, or the file, line and key, for errors
	dir   string // where relative paths start

	text        string
	list        []string
	credentials map[string]secret.Credential
}

// draft is the settings while layers are applied.
type draft struct {
	Settings
	resourcesListed bool
}

// Load returns the defaults, overridden by the file that f names and then by f.
// The error is an *ipc.Error.
func Load(f Flags) (Settings, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return Settings{}, ipc.Errorf(ipc.InvalidArgument, "The working folder cannot be found: %v.", err).
			WithHint("Start Tabrein in a folder that exists.")
	}
	layers, err := readLayers(f, workDir)
	if err != nil {
		return Settings{}, err
	}
	d := draft{Settings: defaults(workDir)}
	for _, l := range layers {
		for _, e := range l {
			if err := e.key.set(&d, e); err != nil {
				return Settings{}, at(e.where, err)
			}
		}
	}
	if d.StateDir == "" {
		return Settings{}, invalid("There is no home folder to keep state in.").WithHint("Set HOME, or pass --state-dir.")
	}
	d.Grants.Allowed = d.Policy.Allowed
	return d.Settings, nil
}

// readLayers returns the sources from the lowest to the highest.
func readLayers(f Flags, workDir string) ([]layer, error) {
	var layers []layer
	if f.ConfigFile != "" {
		path, err := absolute(f.ConfigFile, workDir)
		if err != nil {
			return nil, at("--config", err)
		}
		file, err := readFile(path)
		if err != nil {
			return nil, err
		}
		layers = append(layers, file)
	}
	flags, err := f.layer(workDir)
	return append(layers, flags), err
}

func invalid(format string, args ...any) *ipc.Error {
	return ipc.Errorf(ipc.InvalidArgument, format, args...)
}

// at returns err with the place that caused it in front.
func at(where string, err error) error {
	cause := ipc.AsError(err, ipc.InvalidArgument)
	return &ipc.Error{Code: cause.Code, Message: where + ": " + cause.Message, Hint: cause.Hint}
}
