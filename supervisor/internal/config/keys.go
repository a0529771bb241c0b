package config

import (
	"slices"

	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const (
	maxTimeoutMS     = 10 * 60 * 1000
	maxIdleTimeoutMS = 7 * 24 * 60 * 60 * 1000
	maxMaxSessions   = 4096
	maxMaxDownload   = 1 << 40
)

// table lists every setting. A layer's keys are applied in this order.
func (d *draft) table() []key {
	return slices.Concat(
		in(SessionFlags, d.sessionKeys()...), d.serverKeys(), in(BrowserFlags, d.browserKeys()...), in(ProviderFlags, d.modelKeys()...))
}

// keys is the table for those who only read what the keys are.
func keys() []key { return new(draft).table() }

func in(part Part, keys ...key) []key {
	for i := range keys {
		keys[i].part = part
	}
	return keys
}

func keysIn(group string) []key {
	return slices.DeleteFunc(keys(), func(k key) bool { holder, _ := k.split(); return holder != group })
}

func indexOf(table []key, name string) int {
	return slices.IndexFunc(table, func(k key) bool { return k.name == name })
}

func (d *draft) sessionKeys() []key {
	return []key{
		key{name: "allowed_origins", about: `Where sessions may go: "*" or exact origins.`, kind: listKind}.asHarmless().
			setBy(d.narrowOrigins).shownAs(func() any { return d.Policy.Allowed.Strings() }).
			withFlag("allow-origin", "let sessions reach only this `ORIGIN` (repeatable; default all)"),
		key{name: "resource_origins", about: "Where pages may also load from: origins or https://*.host.", kind: listKind}.
			setBy(d.narrowResources).shownAs(func() any { return d.Policy.Resources.Strings() }).
			withFlag("resource-origin", "let pages also load from this `ORIGIN` or https://*.host (repeatable)"),
		key{name: "writes", about: "Whether pages may change anything.", kind: textKind, choices: []string{"allow", "ask", "deny"}}.
			asHarmless().setBy(d.narrowWrites).shownAs(func() any { return d.Writes.String() }).
			withFlag("writes", "`MODE` for requests that may change something: allow (default), ask or deny"),
		newKey(listKind, "allow_writes", "Writes that always pass: a method or WS, and a glob.", entry.writeRules, &d.AllowWrites).
			withFlag("allow-write", "always let this `WRITE` pass, as in 'POST https://app.example.com/login' (repeatable)"),
		mapKey(d, credentialsKind, "credentials", "Named values to fill, which the model never sees.",
			func(e entry) map[string]credential.Credential { return e.credentials }, &d.Grants.Credentials).
			withFlag("credential", "add a secret as `NAME=env:VAR@ORIGIN` or NAME=file:PATH[#KEY]@ORIGIN (repeatable)"),
		newKey(listKind, "credential_env", "Patterns of the variables that a call may bind.", entry.patterns, &d.Grants.Env).
			withFlag("credential-env", "let calls bind variables that match `PATTERN` (repeatable; default TABREIN_SECRET_*)"),
		pathsKey("credential_dirs", "Folders whose files a call may bind.", &d.Grants.Dirs).
			withFlag("credential-dir", "let calls bind files under `DIR` (repeatable; default .tabrein/secrets)"),
		pathsKey("upload_dirs", "Folders whose files may be uploaded, and single files, even of keys.", &d.UploadDirs).
			withFlag("upload-dir", "allow uploads from `DIR` (repeatable; default the working folder)"),
		choiceKey("script", "When callers may run JavaScript.", &d.Script, "off", "without-credentials", "always").
			withFlag("script", "`WHEN` callers may run JavaScript: off, without-credentials (default) or always"),
		numberKey("timeout_ms", "How long each action, navigation and check may take.", entry.milliseconds, &d.Timeout, maxTimeoutMS).
			asHarmless().withFlag("timeout-ms", "wait `MS` for each action, navigation and check (default 10000)"),
		choiceKey("popup_policy", "Whether a single popup becomes the active tab.", &d.PopupPolicy, "report", "follow-single").
			withFlag("popup-policy", "`POLICY` for popups: report (default) or follow-single"),
		newKey(textKind, "proxy", "An http://, https:// or socks5:// proxy for the browser's traffic.", entry.proxy, &d.Proxy).
			withFlag("proxy", "send the browser's traffic through the proxy at `URL`"),
		newKey(viewportKind, "viewport", "The size of a page, such as 1280x720.", entry.size, &d.Viewport).
			asHarmless().withFlag("viewport", "page size as `WxH` (default 1280x720)"),
		boolKey("capture_network", "Keep the text bodies of documents, scripts and styles too.", &d.CaptureNetwork).
			withFlag("capture-network", "keep the text bodies of documents, scripts and styles too"),
		boolKey("require_confinement", "Refuse to run workers without full confinement.", &d.RequireConfinement).
			withFlag("require-confinement", "refuse to run workers without full confinement"),
		numberKey("idle_timeout_ms", "Close what has been idle this long.", entry.milliseconds, &d.IdleTimeout, maxIdleTimeoutMS).
			asHarmless().withFlag("idle-timeout-ms", "close what has been idle for `MS` (default 1800000)"),
		numberKey("max_sessions", "How many sessions may be open.", entry.count, &d.MaxSessions, maxMaxSessions).
			withFlag("max-sessions", "allow `N` open sessions (default 64)"),
		numberKey("max_download_bytes", "The size of the largest download.", entry.number, &d.MaxDownloadBytes, maxMaxDownload).
			withFlag("max-download-bytes", "limit a download to `N` bytes (default 512 MiB)"),
	}
}

func (d *draft) serverKeys() []key {
	return append([]key{
		pathKey("state_dir", "Where profiles, downloads, pictures and evidence go.", entry.path, &d.StateDir).
			withFlag("state-dir", "keep profiles, downloads, pictures and evidence in `DIR`"),
		pathKey("log", "A file for a redacted debug log of calls and CDP traffic.", entry.path, &d.Log).
			withFlag("log", "add a redacted debug log of calls and CDP traffic to `FILE`"),
	}, in(HTTPFlags,
		sourceKey("http_token", "Where the bearer token of `tabrein mcp --http` is kept.", &d.HTTPToken).
			withFlag("http-token-env", "with --http, require the bearer token in the variable `VAR`"),
	)...)
}
