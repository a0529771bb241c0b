package scenario

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

const (
	defaultTimeoutMS       = 300_000
	defaultHookTimeoutMS   = 30_000
	defaultServerTimeoutMS = 60_000
)

// scenario is one valid combination of a file. It does not change once made.
type scenario struct {
	name, file  string
	description string
	nameLine    int
	sum         [sha256.Size]byte

	settings config.Settings
	open     openArgs
	openLine int
	steps    []step

	source    *jsonfile.File
	baselines baselines

	server                *server
	setup, reset, cleanup *command // nil for none

	expect  fault.Code
	timeout time.Duration
	// stepTimeout is 0 unless the file has step_timeout_ms.
	stepTimeout time.Duration
	evidence    string
}

type openArgs struct {
	URL         string             `json:"url"`
	Viewport    *protocol.Viewport `json:"viewport"`
	Device      string             `json:"device"`
	ColorScheme string             `json:"color_scheme"`
	Dialogs     string             `json:"dialogs"`
	Goal        string             `json:"goal"`
}

// parser checks one combination of a file, and gathers what is wrong with it.
type parser struct {
	src     *source
	doc     document
	options Options
	*scenario
	errs []error

	base string // what the steps' relative addresses resolve against
	move move
	tabs map[string]string // what each name stands for so far
}

// check notes err, and reports whether there was none.
func (p *parser) check(pointer string, err error) bool {
	if err != nil {
		p.errs = append(p.errs, p.src.fault(pointer, err))
	}
	return err == nil
}

// pointerOf finds a key of the scenario, which may have come from the axis of its name.
func (p *parser) pointerOf(pointer string) string {
	if key, _, _ := strings.Cut(strings.TrimPrefix(pointer, "/"), "/"); slices.Contains(selfApplying(), key) && p.src.tree[key] == nil {
		return axisPointer(key)
	}
	return pointer
}

func parse(src *source, raw []byte, suffix string, o Options) (*scenario, []error) {
	p := &parser{src: src, options: o, tabs: map[string]string{firstTab: aTab}}
	if pointer, err := schema.DecodeFile(raw, &p.doc); !p.check(p.pointerOf(string(pointer)), err) {
		return nil, p.errs
	}
	doc := &p.doc
	if doc.BaseURL != "" {
		var err error
		if doc.BaseURL, err = baseAddress("base_url", doc.BaseURL); !p.check("/base_url", err) {
			return nil, p.errs
		}
	}
	p.move = newMove(doc, o.BaseURL)
	p.scenario = &scenario{
		name: cmp.Or(tidy(doc.Name), tidy(strings.TrimSuffix(filepath.Base(src.Path), filepath.Ext(src.Path)))) + suffix,
		file: filepath.ToSlash(src.Path), nameLine: src.Line("/name"), openLine: src.Line("/url"), sum: sha256.Sum256(raw),
		settings: o.Settings, description: doc.Description, stepTimeout: milliseconds(doc.StepTimeoutMS, 0),
		open:     openArgs{Viewport: doc.Viewport, Device: doc.Device, ColorScheme: doc.ColorScheme, Dialogs: doc.Dialogs},
		expect:   fault.Code(strings.ToUpper(strings.TrimSpace(doc.ExpectFailure))),
		timeout:  milliseconds(doc.TimeoutMS, defaultTimeoutMS),
		evidence: cmp.Or(o.Evidence, string(doc.Evidence), EvidenceOnFailure),
	}
	// A scenario that passed by a model's guess would hide the change that it is there to find.
	p.settings.Chooser = nil
	if p.expect != "" && !slices.Contains(expectable(), string(p.expect)) {
		p.check("/expect_failure", invalid("expect_failure is not a code that a step can fail with.").
			WithHint("%s", schema.Suggest(doc.ExpectFailure, expectable())))
	}
	p.check(p.pointerOf("/device"), tools.CheckDevice(doc.Device))
	p.check(p.pointerOf("/browser"), p.chooseBrowser())
	p.check("/allowed_origins", p.narrow())
	p.addCredentials()
	p.allowUploads()
	p.setup, p.reset, p.cleanup = p.hook("setup", doc.Hooks.Setup), p.hook("reset", doc.Hooks.Reset), p.hook("cleanup", doc.Hooks.Cleanup)
	if doc.Server != nil {
		p.readServer(doc.Server)
	}
	p.check("/url", p.startAddress())
	// The steps are judged by the rest, whose faults would only be echoed.
	if len(p.errs) == 0 {
		p.readSteps()
	}
	return p.scenario, p.errs
}

func milliseconds(given, otherwise int) time.Duration {
	return time.Duration(cmp.Or(given, otherwise)) * time.Millisecond
}

func (p *parser) chooseBrowser() (err error) {
	var name string
	browser := &p.settings.Browser
	switch {
	case p.doc.Browser == nil:
		return nil
	case json.Unmarshal(p.doc.Browser, &name) != nil:
		*browser, err = config.ParseBrowser(p.doc.Browser, p.src.dir)
	default:
		*browser, err = namedBrowser(name, p.settings)
	}
	if p.options.BrowserFlags != nil {
		p.options.BrowserFlags(browser)
	}
	return err
}

// namedBrowser returns the configured browser of that name, or else that product, launched as the operator's is.
func namedBrowser(name string, settings config.Settings) (config.Browser, error) {
	if configured, ok := settings.Browsers[name]; ok {
		return configured, nil
	}
	raw, _ := json.Marshal(map[string]string{"product": name})
	browser, err := config.ParseBrowser(raw, "")
	if err != nil || browser.Product == "" {
		hint := "Use a product such as chromium, chrome or edge, or add the name to browsers in the settings."
		if len(settings.Browsers) > 0 {
			hint = schema.Suggest(name, slices.Sorted(maps.Keys(settings.Browsers)))
		}
		return browser, invalid("browser %.40q is neither a configured name nor a product.", name).WithHint("%s", hint)
	}
	own := settings.Browser
	if own.Product == browser.Product {
		return own, nil
	}
	browser.Headless, browser.NoSandbox, browser.IgnoreHTTPSErrors = own.Headless, own.NoSandbox, own.IgnoreHTTPSErrors
	return browser, nil
}

func (p *parser) narrow() error {
	listed, err := config.ParseAllowedOrigins(p.doc.AllowedOrigins)
	// "*" asks for no narrowing, and so suits any operator.
	if err != nil || listed == nil || listed.IsAny() {
		return err
	}
	moved := p.move.origins(*listed)
	if _, err := p.settings.Policy.Allowed.Narrow(moved); err != nil {
		return fault.Errorf(fault.PolicyDenied, "allowed_origins: %v.", err)
	}
	p.settings.Grants.Credentials = p.move.configured(p.settings.Grants, *listed)
	p.settings.Policy.Allowed, p.settings.Grants.Allowed = moved, moved
	return nil
}

func (p *parser) addCredentials() {
	all := map[string]credential.Credential{}
	maps.Copy(all, p.settings.Grants.Credentials)
	// One at a time, so that a fault has its line.
	for _, name := range slices.Sorted(maps.Keys(p.doc.Credentials)) {
		raw, _ := json.Marshal(map[string]json.RawMessage{name: p.doc.Credentials[name]})
		one, err := config.ParseCredentials(raw, p.src.dir)
		p.check(string(jsontext.Pointer("/credentials").AppendToken(name)), err)
		for name, c := range one {
			all[name] = p.move.declared(c, p.settings.Grants.Allowed)
		}
	}
	p.settings.Grants.Credentials = all
}

// allowUploads adds the scenario's folder, unless that is or holds the home folder.
func (p *parser) allowUploads() {
	home, _ := os.UserHomeDir()
	rel, err := filepath.Rel(userfile.NearestRealPath(p.src.dir), userfile.NearestRealPath(cmp.Or(home, "/")))
	if err == nil && !filepath.IsLocal(rel) {
		p.settings.UploadDirs = append(slices.Clip(p.settings.UploadDirs), p.src.dir)
	}
}

func (p *parser) startAddress() (err error) {
	base := p.options.BaseURL
	if p.server != nil {
		base = cmp.Or(base, p.server.readyURL)
	}
	if p.open.URL = p.options.BaseURL; p.doc.URL+p.doc.BaseURL != "" {
		p.open.URL, err = p.locate(base, p.doc.URL)
	}
	p.base = cmp.Or(base, p.open.URL)
	if err != nil || p.open.URL == "" || p.expect == fault.OriginBlocked {
		return err
	}
	if decision := p.settings.Policy.MayOpen(p.open.URL); !decision.Allow {
		return fault.Errorf(fault.OriginBlocked, "url: %s.", decision.Reason).WithHint("Add its origin to allowed_origins.")
	}
	return nil
}

func (p *parser) hook(name string, spec *hookSpec) *command {
	if spec == nil {
		return nil
	}
	return p.command(name+" hook", "/hooks/"+name, spec.Argv, spec.Env, milliseconds(spec.TimeoutMS, defaultHookTimeoutMS))
}

func (p *parser) command(role, pointer string, argv []string, env variables, timeout time.Duration) *command {
	c := &command{role: role, line: p.src.Line(pointer), argv: argv, env: env, dir: p.src.dir, timeout: timeout}
	program := argv[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(c.dir, program)
	}
	var err error
	if c.path, err = exec.LookPath(program); err != nil {
		hint := "Give a program on PATH, or its path from the scenario's folder, such as ./seed.sh."
		if strings.ContainsAny(argv[0], " \t") {
			hint = `There is no shell: give each argument by itself, as in ["npm", "run", "dev"].`
		}
		p.check(pointer+"/argv", invalid("The program of the %s, %.60q, is missing or not executable.", role, strings.SplitN(argv[0], " ", 2)[0]).
			WithHint("%s", hint))
	}
	return c
}

func (p *parser) readServer(spec *serverSpec) {
	ready, err := resolve(p.options.BaseURL, spec.ReadyURL)
	origin, hasOrigin := policy.OriginOf(ready)
	if err != nil || !hasOrigin {
		p.check("/server/ready_url", invalid("server.ready_url is not a whole HTTP address.").
			WithHint("Give one like http://localhost:3000/health."))
		return
	}
	if p.options.ExternalServer && p.options.BaseURL != "" {
		return
	}
	timeout := milliseconds(spec.TimeoutMS, defaultServerTimeoutMS)
	p.server = &server{readyURL: ready, origin: origin, line: p.src.Line("/server"), timeout: timeout}
	if spec.Argv != nil && !p.options.ExternalServer {
		p.server.command = p.command("server", "/server", spec.Argv, spec.Env, timeout)
	}
}
