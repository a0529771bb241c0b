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

func (d *draft) browserKeys() []key {
	b := &d.Browser
	return []key{
		groupKey(d, "browser", "The browser that sessions run in.", b, defaultBrowser()),
		choiceKey("browser.mode", "Launch a browser, attach to a running one, or drive a Chromium-based app.", &b.Mode,
			modeLaunch, browser.ModeAttach, browser.ModeApp).
			setBy(into(&b.Mode, entry.mode)).shownAs(func() any { return cmp.Or(b.Mode, modeLaunch) }).
			withFlag("attach", "work in your running Chrome, with its sign-ins").meaning(browser.ModeAttach, modeLaunch),
		choiceKey("browser.product", "Which browser; without it, whichever is found.", &b.Product,
			browser.Chromium, browser.Chrome, browser.Edge, browser.Brave, browser.Vivaldi).setBy(into(&b.Product, entry.product)).
			withFlag("product", "use the browser `NAME`: chromium, chrome, edge, brave or vivaldi"),
		pathKey("browser.executable_path", "The program: a path, or a name to look up in PATH.", entry.executable, &b.ExecutablePath).
			withFlag("executable-path", "launch the browser at `PATH`"),
		newKey(listKind, "browser.args", "An app's own arguments.", func(e entry) ([]string, error) { return e.list, nil }, &b.Args),
		boolKey("browser.headless", "Run without a window.", &b.Headless).
			withFlag("headed", "show the browser's window").meaning("false", "true"),
		newKey(boolKind, "browser.sandbox", "Keep the browser's own sandbox on.", entry.negated, &b.NoSandbox).
			shownAs(func() any { return !b.NoSandbox }).
			withFlag("no-browser-sandbox", "turn off the browser's own sandbox").meaning("false", "true"),
		boolKey("browser.ignore_https_errors", "Accept invalid TLS certificates.", &b.IgnoreHTTPSErrors).
			withFlag("ignore-https-errors", "accept invalid TLS certificates"),
		boolKey("browser.stealth", "Make a headless browser present as an ordinary one.", &b.Stealth).
			withFlag("stealth", "make a headless browser present as an ordinary one"),
		newKey(textKind, "browser.start_url", "What a session opens when its call names no address.", entry.address, &b.StartURL).
			withFlag("start-url", "open `URL` when no address is given"),
		newKey(textKind, "browser.profile", "A named profile, which keeps sign-ins.", entry.profile, &b.Profile).
			withFlag("profile", "keep sign-ins in the profile `NAME`"),
		pathKey("browser.user_data_dir", "A data folder of your own, in place of a named profile.", entry.path, &b.UserDataDir).
			withFlag("user-data-dir", "use `DIR` as the browser's data folder"),
		newKey(textKind, "browser.profile_directory", `A profile within user_data_dir, such as "Profile 1".`,
			entry.folderName, &b.ProfileDirectory).
			withFlag("profile-directory", "use the profile `NAME` within --user-data-dir"),
		newKey(textKind, "browser.cdp_url", "A debugging endpoint on loopback: http://, ws:// or a port.", d.cdpURL, &b.CDPURL).
			withFlag("cdp-url", "attach to the browser whose debugging endpoint is `URL` (loopback only)"),
		boolKey("browser.isolated", "In an attached browser, give each session a fresh context.", &b.Isolated).
			withFlag("isolated", "in an attached browser, work in a fresh context without its sign-ins"),
		mapKey(d, browsersKind, "browsers", "More browsers, which a call may pick by name.",
			func(e entry) map[string]Browser { return e.browsers }, &d.Browsers),
	}
}

func (e entry) mode() (mode string, err error) {
	if mode, err = e.choice(); mode == modeLaunch {
		return "", nil
	}
	return mode, err
}

func (e entry) negated() (bool, error) {
	on, err := e.boolean()
	return !on, err
}

// cdpURL implies attaching, unless the same layer says to launch, which checkBrowser refuses.
func (d *draft) cdpURL(e entry) (string, error) {
	if mode, given := d.sources["browser.mode"]; d.Browser.Mode == "" && (!given || mode.layer != d.layer.name) {
		d.Browser.Mode = browser.ModeAttach
		d.record("browser.mode", e)
	}
	return browser.CheckEndpoint(e.text)
}

func (e entry) product() (string, error) {
	name := strings.Join(strings.Fields(strings.ToLower(e.text)), "-")
	others := map[string]string{"firefox": "Firefox", "mozilla-firefox": "Firefox", "webkit": "WebKit", "safari": "Safari"}
	if engine := others[name]; engine != "" {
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
	const keepOne, onlyLaunched = "Keep one of the two.", " is for a browser that Tabrein launches"
	switch {
	case launch && b.CDPURL != "":
		return d.conflict("cdp_url", "mode", "cdp_url is for a browser that is running, but the mode is launch", keepOne)
	case launch && b.Isolated:
		return d.conflict("isolated", "mode", "isolated is for an attached browser; one that Tabrein launches isolates its sessions already",
			"Remove it, or add --attach or --cdp-url.")
	case !launch && b.Profile != "":
		return d.conflict("profile", "mode", "A named profile"+onlyLaunched, keepOne)
	case !launch && b.Stealth:
		return d.conflict("stealth", "mode", "stealth"+onlyLaunched, keepOne)
	case !launch && b.ProfileDirectory != "":
		return d.conflict("profile_directory", "mode", "profile_directory"+onlyLaunched, keepOne)
	case b.Profile != "" && b.UserDataDir != "":
		return d.conflict("profile", "user_data_dir", "profile and user_data_dir both name the data folder", keepOne)
	case b.ProfileDirectory != "" && b.UserDataDir == "":
		return d.conflict("profile_directory", "", "profile_directory names a folder within user_data_dir, which is not given",
			"Add --user-data-dir, or use --profile.")
	case attach && b.CDPURL != "" && b.UserDataDir != "":
		return d.conflict("cdp_url", "user_data_dir", "cdp_url and user_data_dir both say which browser to attach to", keepOne)
	case app && b.ExecutablePath == "":
		return d.conflict("mode", "", "An app needs executable_path", "Add it, or pass --executable-path.")
	case !app && len(b.Args) > 0:
		return d.conflict("args", "mode", "args are only for an app, since a browser's arguments could turn off the guards",
			`Remove them, or set "mode" to "app".`)
	}
	return nil
}

func (d *draft) conflict(key, other, what, hint string) error {
	if from, given := d.sources["browser."+other]; given {
		what += fmt.Sprintf(" (%s is set by %s)", other, from.place)
	}
	return at(d.sources["browser."+key].place, invalid("%s.", what).WithHint("%s", hint))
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
