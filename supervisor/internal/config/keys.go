package config

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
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
	sourceKind      kind = "source"
	credentialsKind kind = "credentials"
	browsersKind    kind = "browsers"
	groupKind       kind = "group"
)

// key is one setting, for every layer.
type key struct {
	name    string // in a file; a dot goes into an object
	about   string // for the schema and the form
	kind    kind
	choices []string
	max     int64
	// locate is set for a key that holds paths. It makes one absolute, unless it is a name for PATH.
	locate func(entry) (string, error)
	// harmless keys are read from a project file before it is trusted.
	harmless bool
	access

	flag, usage string
	part        Part
	// whenOn and whenOff are the key's values for a flag that is a switch with another meaning.
	whenOn, whenOff string
}

// access writes a key's value into a draft, and reads it back.
type access struct {
	set func(*draft, entry) error
	get func(*draft) any
}

// field is the access of a key that has one field to itself.
func field[T any](parse func(entry) (T, error), in func(*draft) *T) access {
	return access{
		set: func(d *draft, e entry) (err error) { *in(d), err = parse(e); return },
		get: func(d *draft) any { return *in(d) },
	}
}

// named is the access of a map, in which a higher layer replaces only the names that it gives.
func named[T any](given func(entry) map[string]T, in func(*draft) *map[string]T) access {
	return access{
		set: func(d *draft, e entry) error {
			for name, value := range given(e) {
				if *in(d) == nil {
					*in(d) = map[string]T{}
				}
				(*in(d))[name] = value
				d.record(e.key.name+"."+name, e)
			}
			return nil
		},
		get: func(d *draft) any { return *in(d) },
	}
}

// group is a key whose object replaces a lower layer's whole.
func group(name, about string, reset func(*draft)) key {
	return key{name: name, about: about, kind: groupKind, access: access{
		set: func(d *draft, _ entry) error { reset(d); d.forget(name); return nil },
	}}
}

// split returns the object that holds the key, "" for the file itself, and its name in there.
func (k key) split() (group, name string) {
	if group, name, nested := strings.Cut(k.name, "."); nested {
		return group, name
	}
	return "", k.name
}

func (k key) isSwitch() bool { return k.kind == boolKind || k.whenOn != "" }

// keys is the table of every setting. A layer's keys are applied in this order.
func keys() []key {
	return slices.Concat(in(SessionFlags, sessionKeys()), serverKeys(), in(BrowserFlags, browserKeys()), in(ProviderFlags, modelKeys()))
}

func in(part Part, keys []key) []key {
	for i := range keys {
		keys[i].part = part
	}
	return keys
}

func keysIn(group string) []key {
	return slices.DeleteFunc(keys(), func(k key) bool { holder, _ := k.split(); return holder != group })
}

func sessionKeys() []key {
	return []key{
		{
			name: "allowed_origins", about: `Where sessions may go: "*" or exact origins.`, kind: listKind, harmless: true,
			access: access{narrowOrigins, func(d *draft) any { return d.Policy.Allowed.Strings() }},
			flag:   "allow-origin", usage: "let sessions reach only this `ORIGIN` (repeatable; default all)",
		},
		{
			name: "resource_origins", about: "Where pages may also load from: origins or https://*.host.", kind: listKind,
			access: access{narrowResources, func(d *draft) any { return d.Policy.Resources.Strings() }},
			flag:   "resource-origin", usage: "let pages also load from this `ORIGIN` or https://*.host (repeatable)",
		},
		{
			name: "credentials", about: "Named values to fill, which the model never sees.", kind: credentialsKind,
			access: named(func(e entry) map[string]credential.Credential { return e.credentials },
				func(d *draft) *map[string]credential.Credential { return &d.Grants.Credentials }),
			flag: "credential", usage: "add a secret as `NAME=env:VAR@ORIGIN` or NAME=file:PATH[#KEY]@ORIGIN (repeatable)",
		},
		{
			name: "credential_env", about: "Patterns of the variables that a call may bind.", kind: listKind,
			access: field(entry.patterns, func(d *draft) *[]string { return &d.Grants.Env }),
			flag:   "credential-env", usage: "let calls bind variables that match `PATTERN` (repeatable; default TABREIN_SECRET_*)",
		},
		{
			name: "credential_dirs", about: "Folders whose files a call may bind.", kind: listKind, locate: entry.path,
			access: field(entry.paths, func(d *draft) *[]string { return &d.Grants.Dirs }),
			flag:   "credential-dir", usage: "let calls bind files under `DIR` (repeatable; default .tabrein/secrets)",
		},
		{
			name: "upload_dirs", about: "Folders whose files may be uploaded, and single files, even of keys.", kind: listKind, locate: entry.path,
			access: field(entry.paths, func(d *draft) *[]string { return &d.UploadDirs }),
			flag:   "upload-dir", usage: "allow uploads from `DIR` (repeatable; default the working folder)",
		},
		{
			name: "script", about: "When callers may run JavaScript.", kind: textKind, choices: []string{"off", "without-credentials", "always"},
			access: field(entry.choice, func(d *draft) *string { return &d.Script }),
			flag:   "script", usage: "`WHEN` callers may run JavaScript: off, without-credentials (default) or always",
		},
		{
			name: "timeout_ms", about: "How long each action, navigation and check may take.", kind: numberKind, max: maxTimeoutMS, harmless: true,
			access: field(entry.milliseconds, func(d *draft) *time.Duration { return &d.Timeout }),
			flag:   "timeout-ms", usage: "wait `MS` for each action, navigation and check (default 10000)",
		},
		{
			name: "popup_policy", about: "Whether a single popup becomes the active tab.", kind: textKind, choices: []string{"report", "follow-single"},
			access: field(entry.choice, func(d *draft) *string { return &d.PopupPolicy }),
			flag:   "popup-policy", usage: "`POLICY` for popups: report (default) or follow-single",
		},
		{
			name: "proxy", about: "An http://, https:// or socks5:// proxy for the browser's traffic.", kind: textKind,
			access: field(entry.proxy, func(d *draft) **url.URL { return &d.Proxy }),
			flag:   "proxy", usage: "send the browser's traffic through the proxy at `URL`",
		},
		{
			name: "viewport", about: "The size of a page, such as 1280x720.", kind: viewportKind, harmless: true,
			access: field(entry.size, func(d *draft) *size { return &d.Viewport }),
			flag:   "viewport", usage: "page size as `WxH` (default 1280x720)",
		},
		{
			name: "capture_network", about: "Keep the text bodies of all requests, not only failed ones.", kind: boolKind,
			access: field(entry.boolean, func(d *draft) *bool { return &d.CaptureNetwork }),
			flag:   "capture-network", usage: "keep the text bodies of all requests, not only failed ones",
		},
		{
			name: "require_confinement", about: "Refuse to run workers without full confinement.", kind: boolKind,
			access: field(entry.boolean, func(d *draft) *bool { return &d.RequireConfinement }),
			flag:   "require-confinement", usage: "refuse to run workers without full confinement",
		},
		{
			name: "idle_timeout_ms", about: "Close what has been idle this long.", kind: numberKind, max: maxIdleTimeoutMS, harmless: true,
			access: field(entry.milliseconds, func(d *draft) *time.Duration { return &d.IdleTimeout }),
			flag:   "idle-timeout-ms", usage: "close what has been idle for `MS` (default 1800000)",
		},
		{
			name: "max_sessions", about: "How many sessions may be open.", kind: numberKind, max: maxMaxSessions,
			access: field(entry.count, func(d *draft) *int { return &d.MaxSessions }),
			flag:   "max-sessions", usage: "allow `N` open sessions (default 64)",
		},
		{
			name: "max_download_bytes", about: "The size of the largest download.", kind: numberKind, max: maxMaxDownload,
			access: field(entry.number, func(d *draft) *int64 { return &d.MaxDownloadBytes }),
			flag:   "max-download-bytes", usage: "limit a download to `N` bytes (default 512 MiB)",
		},
	}
}

func serverKeys() []key {
	return []key{
		{
			name: "state_dir", about: "Where profiles, downloads, pictures and evidence go.", kind: textKind, locate: entry.path,
			access: field(entry.path, func(d *draft) *string { return &d.StateDir }),
			flag:   "state-dir", usage: "keep profiles, downloads, pictures and evidence in `DIR`",
		},
		{
			name: "http_token", about: "Where the bearer token of `tabrein mcp --http` is kept.", kind: sourceKind,
			access: field(entry.secretSource, func(d *draft) **credential.Credential { return &d.HTTPToken }),
			flag:   "http-token-env", part: HTTPFlags, usage: "with --http, require the bearer token in the variable `VAR`",
		},
	}
}

func (e entry) secretSource() (*credential.Credential, error) { return &e.source, nil }
