package browser

import "reflect"

// The values of Options.Mode, beside the empty one, which launches.
const (
	// ModeAttach connects to a browser that is running: at CDPURL, or else the user's own.
	ModeAttach = "attach"
	// ModeApp starts a Chromium-based program with debugging, unless it answers at CDPURL already.
	ModeApp = "app"
)

// The values of Options.Product.
const (
	Chromium = "chromium"
	Chrome   = "chrome"
	Edge     = "edge"
	Brave    = "brave"
	Vivaldi  = "vivaldi"
)

// Options say which browser sessions run in.
type Options struct {
	Mode string
	// ExecutablePath is a path, or a name on PATH. It takes precedence over Product.
	ExecutablePath string
	// Product is empty for any.
	Product string
	// Args are an app's own arguments.
	Args []string

	Headless, NoSandbox, IgnoreHTTPSErrors, Stealth bool
	// StartURL is what a session opens when its call names no address.
	StartURL string

	// Profile names a managed profile. UserDataDir is the operator's own folder in its place, or, when
	// attaching, where DevToolsActivePort is. ProfileDirectory is a profile within UserDataDir.
	Profile, UserDataDir, ProfileDirectory string

	// CDPURL is a debugging endpoint on loopback.
	CDPURL string
	// Isolated gives each session a fresh context in an attached browser.
	Isolated bool

	// Enclosed says that the browser is for sessions with a write barrier. It follows from their settings.
	Enclosed bool `json:"-"`
}

// IsExternal reports whether the browser's tabs and flags are not ours to decide.
func (o Options) IsExternal() bool { return o.Mode != "" }

// SharesUsersContext reports whether sessions run among the user's own tabs and sign-ins.
func (o Options) SharesUsersContext() bool { return o.IsExternal() && !o.Isolated }

// KeepsProfile reports whether we launch the browser on a lasting data folder.
func (o Options) KeepsProfile() bool {
	return !o.IsExternal() && (o.Profile != "" || o.UserDataDir != "")
}

// Serves reports whether a session with the other options belongs in the same browser. A second
// connection to an external browser would ask its user again, and know nothing of the first one's tabs.
func (o Options) Serves(other Options) bool {
	other.StartURL = o.StartURL
	if o.Mode == ModeAttach {
		other.ExecutablePath, other.Headless = o.ExecutablePath, o.Headless
		other.NoSandbox, other.IgnoreHTTPSErrors = o.NoSandbox, o.IgnoreHTTPSErrors
	}
	return reflect.DeepEqual(o, other)
}

// Places are what Start takes from its caller's surroundings.
type Places struct {
	// Scratch takes temporary files. StateDir holds the managed profiles.
	Scratch, StateDir string
	// Proxy is a proxy server's URL for the whole of a browser that we launch, or empty.
	Proxy string
	// ProxyLoopback sends it requests for loopback too, which otherwise go direct.
	ProxyLoopback bool
	// ProxyKey is the hash of a key whose certificate an enclosed browser accepts.
	ProxyKey string
}
