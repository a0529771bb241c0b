package config

import (
	"maps"
)

const (
	maxTimeoutMS     = 10 * 60 * 1000
	maxIdleTimeoutMS = 7 * 24 * 60 * 60 * 1000
	maxMaxSessions   = 4096
	maxMaxDownload   = 1 << 40
)

// kind is the form of a key's value. The scalar kinds are named as flag help shows them.
type kind string

const (
	textKind        kind = "string"
	numberKind      kind = "int"
	boolKind        kind = "bool"
	listKind        kind = "stringArray"
	viewportKind    kind = "viewport"
	credentialsKind kind = "credentials"
	groupKind       kind = "group"
)

// key is one setting, for every layer.
type key struct {
	name    string // in a file; a dot goes into an object
	kind    kind
	set     func(*draft, entry) error
	flag    string
	negated bool // the flag says the opposite of the key
	usage   string
}

func keys() []key {
	return []key{
		{
			name: "allowed_origins", kind: listKind, set: narrowOrigins,
			flag: "allow-origin", usage: "let sessions reach only this `ORIGIN` (repeatable; default all)",
		},
		{
			name: "resource_origins", kind: listKind, set: narrowResources,
			flag: "resource-origin", usage: "let pages also load from this `ORIGIN` or https://*.host (repeatable)",
		},
		{
			name: "credentials", kind: credentialsKind,
			set:  func(d *draft, e entry) error { maps.Copy(d.Grants.Credentials, e.credentials); return nil },
			flag: "credential", usage: "add a secret as `NAME=env:VAR@ORIGIN` or NAME=file:PATH[#KEY]@ORIGIN (repeatable)",
		},
		{
			name: "credential_env", kind: listKind,
			set:  func(d *draft, e entry) (err error) { d.Grants.Env, err = e.patterns(); return },
			flag: "credential-env", usage: "let calls bind variables that match `PATTERN` (repeatable; default TABREIN_SECRET_*)",
		},
		{
			name: "credential_dirs", kind: listKind,
			set:  func(d *draft, e entry) (err error) { d.Grants.Dirs, err = e.paths(); return },
			flag: "credential-dir", usage: "let calls bind files under `DIR` (repeatable; default .tabrein/secrets)",
		},
		{
			name: "upload_dirs", kind: listKind,
			set:  func(d *draft, e entry) (err error) { d.UploadDirs, err = e.paths(); return },
			flag: "upload-dir", usage: "allow uploads from `DIR` (repeatable; default the working folder)",
		},
		{
			name: "script", kind: textKind,
			set: func(d *draft, e entry) (err error) {
				d.Script, err = e.choice("off", "without-credentials", "always")
				return
			},
			flag: "script", usage: "`WHEN` callers may run JavaScript: off, without-credentials (default) or always",
		},
		{
			name: "timeout_ms", kind: numberKind,
			set:  func(d *draft, e entry) (err error) { d.Timeout, err = e.milliseconds(maxTimeoutMS); return },
			flag: "timeout-ms", usage: "wait `MS` for each action, navigation and check (default 10000)",
		},
		{
			name: "popup_policy", kind: textKind,
			set: func(d *draft, e entry) (err error) {
				d.PopupPolicy, err = e.choice("report", "follow-single")
				return
			},
			flag: "popup-policy", usage: "`POLICY` for popups: report (default) or follow-single",
		},
		{
			name: "state_dir", kind: textKind,
			set:  func(d *draft, e entry) (err error) { d.StateDir, err = absolute(e.text, e.dir); return },
			flag: "state-dir", usage: "keep downloads, pictures and evidence in `DIR`",
		},
		{
			name: "proxy", kind: textKind,
			set:  func(d *draft, e entry) (err error) { d.Proxy, err = e.proxy(); return },
			flag: "proxy", usage: "send the browser's traffic through the proxy at `URL`",
		},
		{
			name: "viewport", kind: viewportKind,
			set:  func(d *draft, e entry) (err error) { d.Viewport.Width, d.Viewport.Height, err = e.size(); return },
			flag: "viewport", usage: "page size as `WxH` (default 1280x720)",
		},
		{
			name: "capture_network", kind: boolKind,
			set:  func(d *draft, e entry) (err error) { d.CaptureNetwork, err = e.boolean(); return },
			flag: "capture-network", usage: "keep the text bodies of all requests, not only failed ones",
		},
		{
			name: "require_confinement", kind: boolKind,
			set:  func(d *draft, e entry) (err error) { d.RequireConfinement, err = e.boolean(); return },
			flag: "require-confinement", usage: "refuse to run workers without full confinement",
		},
		{
			name: "idle_timeout_ms", kind: numberKind,
			set:  func(d *draft, e entry) (err error) { d.IdleTimeout, err = e.milliseconds(maxIdleTimeoutMS); return },
			flag: "idle-timeout-ms", usage: "close what has been idle for `MS` (default 1800000)",
		},
		{
			name: "max_sessions", kind: numberKind,
			set: func(d *draft, e entry) error {
				n, err := wholeNumber(e.text, 1, maxMaxSessions)
				d.MaxSessions = int(n)
				return err
			},
			flag: "max-sessions", usage: "allow `N` open sessions (default 64)",
		},
		{
			name: "max_download_bytes", kind: numberKind,
			set: func(d *draft, e entry) (err error) {
				d.MaxDownloadBytes, err = wholeNumber(e.text, 1, maxMaxDownload)
				return
			},
			flag: "max-download-bytes", usage: "limit a download to `N` bytes (default 512 MiB)",
		},
		{
			// A file's browser object replaces a lower one whole.
			name: "browser", kind: groupKind,
			set: func(d *draft, _ entry) error { d.Browser = defaultBrowser(); return nil },
		},
		{
			name: "browser.mode", kind: textKind,
			set: func(_ *draft, e entry) (err error) { _, err = e.choice("launch"); return },
		},
		{
			name: "browser.product", kind: textKind,
			set:  func(d *draft, e entry) (err error) { d.Browser.Product, err = e.choice("chromium", "chrome"); return },
			flag: "product", usage: "launch the browser `NAME`: chromium or chrome",
		},
		{
			name: "browser.executable_path", kind: textKind,
			set:  func(d *draft, e entry) (err error) { d.Browser.ExecutablePath, err = e.executable(); return },
			flag: "executable-path", usage: "launch the browser at `PATH`",
		},
		{
			name: "browser.headless", kind: boolKind,
			set:  func(d *draft, e entry) (err error) { d.Browser.Headless, err = e.boolean(); return },
			flag: "headed", negated: true, usage: "show the browser's window",
		},
		{
			name: "browser.sandbox", kind: boolKind,
			set: func(d *draft, e entry) error {
				sandbox, err := e.boolean()
				d.Browser.NoSandbox = !sandbox
				return err
			},
			flag: "no-browser-sandbox", negated: true, usage: "turn off the browser's own sandbox",
		},
		{
			name: "browser.ignore_https_errors", kind: boolKind,
			set:  func(d *draft, e entry) (err error) { d.Browser.IgnoreHTTPSErrors, err = e.boolean(); return },
			flag: "ignore-https-errors", usage: "accept invalid TLS certificates",
		},
	}
}
