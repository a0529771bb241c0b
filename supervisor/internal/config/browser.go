package config

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

const (
	modeLaunch          = "launch"
	maxBrowserNameBytes = 64
)

func browserKeys() []key {
	return []key{
		group("browser", "The browser that sessions run in.", func(d *draft) { d.Browser = defaultBrowser() }),
		{
			name: "browser.mode", about: "Launch a browser, attach to a running one, or drive a Chromium-based app.",
			kind: textKind, choices: []string{modeLaunch, browser.ModeAttach, browser.ModeApp},
			access: access{setMode, func(d *draft) any { return cmp.Or(d.Browser.Mode, modeLaunch) }},
			flag:   "attach", whenOn: browser.ModeAttach, whenOff: modeLaunch, usage: "work in your running Chrome, with its sign-ins",
		},
		{
			name: "browser.product", about: "Which browser; without it, whichever is found.",
			kind: textKind, choices: []string{browser.Chromium, browser.Chrome, browser.Edge, browser.Brave, browser.Vivaldi},
			access: field(entry.product, func(d *draft) *string { return &d.Browser.Product }),
			flag:   "product", usage: "use the browser `NAME`: chromium, chrome, edge, brave or vivaldi",
		},
		{
			name: "browser.executable_path", about: "The program: a path, or a name to look up in PATH.", kind: textKind, locate: entry.executable,
			access: field(entry.executable, func(d *draft) *string { return &d.Browser.ExecutablePath }),
			flag:   "executable-path", usage: "launch the browser at `PATH`",
		},
		{
			name: "browser.args", about: "An app's own arguments.", kind: listKind,
			access: field(func(e entry) ([]string, error) { return e.list, nil }, func(d *draft) *[]string { return &d.Browser.Args }),
		},
		{
			name: "browser.headless", about: "Run without a window.", kind: boolKind,
			access: field(entry.boolean, func(d *draft) *bool { return &d.Browser.Headless }),
			flag:   "headed", whenOn: "false", whenOff: "true", usage: "show the browser's window",
		},
		{
			name: "browser.sandbox", about: "Keep the browser's own sandbox on.", kind: boolKind,
			access: access{setSandbox, func(d *draft) any { return !d.Browser.NoSandbox }},
			flag:   "no-browser-sandbox", whenOn: "false", whenOff: "true", usage: "turn off the browser's own sandbox",
		},
		{
			name: "browser.ignore_https_errors", about: "Accept invalid TLS certificates.", kind: boolKind,
			access: field(entry.boolean, func(d *draft) *bool { return &d.Browser.IgnoreHTTPSErrors }),
			flag:   "ignore-https-errors", usage: "accept invalid TLS certificates",
		},
		{
			name: "browser.stealth", about: "Make a headless browser present as an ordinary one.", kind: boolKind,
			access: field(entry.boolean, func(d *draft) *bool { return &d.Browser.Stealth }),
			flag:   "stealth", usage: "make a headless browser present as an ordinary one",
		},
		{
			name: "browser.start_url", about: "What a session opens when its call names no address.", kind: textKind,
			access: field(entry.address, func(d *draft) *string { return &d.Browser.StartURL }),
			flag:   "start-url", usage: "open `URL` when no address is given",
		},
		{
			name: "browser.profile", about: "A named profile, which keeps sign-ins.", kind: textKind,
			access: field(entry.profile, func(d *draft) *string { return &d.Browser.Profile }),
			flag:   "profile", usage: "keep sign-ins in the profile `NAME`",
		},
		{
			name: "browser.user_data_dir", about: "A data folder of your own, in place of a named profile.", kind: textKind, locate: entry.path,
			access: field(entry.path, func(d *draft) *string { return &d.Browser.UserDataDir }),
			flag:   "user-data-dir", usage: "use `DIR` as the browser's data folder",
		},
		{
			name: "browser.profile_directory", about: `A profile within user_data_dir, such as "Profile 1".`, kind: textKind,
			access: field(entry.folderName, func(d *draft) *string { return &d.Browser.ProfileDirectory }),
			flag:   "profile-directory", usage: "use the profile `NAME` within --user-data-dir",
		},
		{
			name: "browser.cdp_url", about: "A debugging endpoint on loopback: http://, ws:// or a port.", kind: textKind,
			access: access{setEndpoint, func(d *draft) any { return d.Browser.CDPURL }},
			flag:   "cdp-url", usage: "attach to the browser whose debugging endpoint is `URL` (loopback only)",
		},
		{
			name: "browser.isolated", about: "In an attached browser, give each session a fresh context.", kind: boolKind,
			access: field(entry.boolean, func(d *draft) *bool { return &d.Browser.Isolated }),
			flag:   "isolated", usage: "in an attached browser, work in a fresh context without its sign-ins",
		},
		{
			name: "browsers", about: "More browsers, which a call may pick by name.", kind: browsersKind,
			access: named(func(e entry) map[string]Browser { return e.browsers }, func(d *draft) *map[string]Browser { return &d.Browsers }),
		},
	}
}

func setMode(d *draft, e entry) (err error) {
	if d.Browser.Mode, err = e.choice(); d.Browser.Mode == modeLaunch {
		d.Browser.Mode = ""
	}
	return err
}

func setSandbox(d *draft, e entry) error {
	sandbox, err := e.boolean()
	d.Browser.NoSandbox = !sandbox
	return err
}

// setEndpoint implies attaching, unless the same layer says to launch, which checkBrowser refuses.
func setEndpoint(d *draft, e entry) (err error) {
	if mode, given := d.sources["browser.mode"]; d.Browser.Mode == "" && (!given || mode.layer != d.layer.name) {
		d.Browser.Mode = browser.ModeAttach
		d.record("browser.mode", e)
	}
	d.Browser.CDPURL, err = browser.CheckEndpoint(strings.TrimSpace(e.text))
	return err
}

func (e entry) product() (string, error) {
	name := strings.Join(strings.Fields(strings.ToLower(e.text)), "-")
	if engine := map[string]string{"firefox": "Firefox", "mozilla-firefox": "Firefox", "webkit": "WebKit", "safari": "Safari"}[name]; engine != "" {
		return "", invalid("%s is not supported: Tabrein drives only Chromium-based browsers.", engine).
			WithHint("Use one of: %s.", strings.Join(e.key.choices, ", "))
	}
	aliases := map[string]string{
		"chromium-browser": browser.Chromium, "google-chrome": browser.Chrome, "google-chrome-stable": browser.Chrome,
		"msedge": browser.Edge, "microsoft-edge": browser.Edge, "microsoft-edge-stable": browser.Edge,
		"brave-browser": browser.Brave, "vivaldi-stable": browser.Vivaldi,
	}
	e.text = cmp.Or(aliases[name], e.text)
	return e.choice()
}

func (e entry) address() (string, error) {
	address, err := policy.Address(e.text)
	if err != nil {
		return "", fault.AsError(err, fault.InvalidArgument).WithHint("Give an address such as https://app.example.com/login.")
	}
	return address, nil
}

func (e entry) profile() (string, error) {
	name := strings.TrimSpace(e.text)
	return name, browser.CheckProfileName(name)
}

func (e entry) folderName() (string, error) {
	name, err := e.word()
	if err == nil && (name == "." || name == ".." || strings.ContainsAny(name, `/\`)) {
		err = invalid("This must be a folder's name, not a path.").WithHint(`Give one such as "Default" or "Profile 1".`)
	}
	return name, err
}

// checkBrowser refuses keys that contradict each other, once every layer has had its say.
func (d *draft) checkBrowser() error {
	b := d.Browser
	launch, attach, app := b.Mode == "", b.Mode == browser.ModeAttach, b.Mode == browser.ModeApp
	for _, rule := range []struct {
		broken     bool
		key, other string
		what, hint string
	}{
		{launch && b.CDPURL != "", "cdp_url", "mode", "cdp_url is for a browser that is running, but the mode is launch", "Keep one of the two."},
		{launch && b.Isolated, "isolated", "mode", "isolated is for an attached browser; one that Tabrein launches isolates its sessions already", "Remove it, or add --attach or --cdp-url."},
		{!launch && b.Profile != "", "profile", "mode", "A named profile is for a browser that Tabrein launches", "Keep one of the two."},
		{!launch && b.Stealth, "stealth", "mode", "stealth is for a browser that Tabrein launches", "Keep one of the two."},
		{!launch && b.ProfileDirectory != "", "profile_directory", "mode", "profile_directory is for a browser that Tabrein launches", "Keep one of the two."},
		{b.Profile != "" && b.UserDataDir != "", "profile", "user_data_dir", "profile and user_data_dir both name the data folder", "Keep one of the two."},
		{b.ProfileDirectory != "" && b.UserDataDir == "", "profile_directory", "", "profile_directory names a folder within user_data_dir, which is not given", "Add --user-data-dir, or use --profile."},
		{attach && b.CDPURL != "" && b.UserDataDir != "", "cdp_url", "user_data_dir", "cdp_url and user_data_dir both say which browser to attach to", "Keep one of the two."},
		{app && b.ExecutablePath == "", "mode", "", "An app needs executable_path", "Add it, or pass --executable-path."},
		{!app && len(b.Args) > 0, "args", "mode", "args are only for an app, since a browser's arguments could turn off the guards", `Remove them, or set "mode" to "app".`},
	} {
		if !rule.broken {
			continue
		}
		what := rule.what
		if other, given := d.sources["browser."+rule.other]; given {
			what += fmt.Sprintf(" (%s is set by %s)", rule.other, other.place)
		}
		return at(d.sources["browser."+rule.key].place, invalid("%s.", what).WithHint("%s", rule.hint))
	}
	return nil
}

// browser reads one whole browser object.
func (m member) browser() (Browser, error) {
	entries, _, err := m.entries("browser", everyKey)
	if err != nil {
		return Browser{}, err
	}
	d := newDraft(Settings{Browser: defaultBrowser()})
	if err := d.apply(layer{name: FromConfig, entries: entries}); err != nil {
		return Browser{}, err
	}
	return d.Browser, d.checkBrowser()
}

func (m member) namedBrowser() (Browser, error) {
	if m.name == "" || len(m.name) > maxBrowserNameBytes || strings.ContainsFunc(m.name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-. ", r)
	}) {
		return Browser{}, at(m.where(), invalid("The browser's name is not valid.").
			WithHint("Use 1 to %d letters, digits, spaces, dots, dashes or underscores.", maxBrowserNameBytes))
	}
	return m.browser()
}
