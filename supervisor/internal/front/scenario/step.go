package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

const (
	firstTab = "first"
	// maxSummaryCharacters bounds a step's summary. It is cut only once it has been redacted.
	maxSummaryCharacters = 200
)

// What a name given with "as" stands for.
const (
	aTab       = "tab"
	aListing   = "listing"
	aClosedTab = "closed tab"
	inDoubt    = "in doubt" // its step is invalid, which later steps should not be blamed for
)

// step is a valid step: an action, or else the call of another tool.
type step struct {
	kind, summary string
	line          int
	onTab
	as     string
	action *protocol.Action
	tool   tools.Definition
	args   any
}

func stepTypes() []reflect.Type {
	return append([]reflect.Type{
		reflect.TypeFor[actionStep](), reflect.TypeFor[verifyStep](), reflect.TypeFor[extractStep](),
		reflect.TypeFor[dialogStep](), reflect.TypeFor[tabsStep](),
	}, toolStepTypes()...)
}

// liveKeys hold what one session has handed out, which means nothing in the next.
func liveKeys() []string {
	return []string{"ref", "target_ref", "container_ref", "snapshot_id", "cursor", "tab_id"}
}

func (p *parser) readSteps() {
	for i, raw := range p.doc.Steps {
		at := fmt.Sprint("/steps/", i)
		s := step{line: p.src.Line(at)}
		within, err := p.readStep(raw, &s)
		if p.check(at+within, err) {
			p.steps = append(p.steps, s)
		} else if s.as != "" {
			p.tabs[s.as] = inDoubt
		}
	}
}

// readStep returns, with an error, the pointer to its cause within the step.
func (p *parser) readStep(raw json.RawMessage, s *step) (string, error) {
	var members map[string]any
	if json.Unmarshal(raw, &members) != nil {
		return "", invalid("A step must be an object.").WithHint(`Write one like {"type": "click", "target": "Save"}.`)
	}
	s.as, _ = members["as"].(string)
	if within, found := findLiveKey(members); found {
		return within, invalid("%s has a meaning only in the session that gave it.", filepath.Base(within)).
			WithHint(`Name an element with target or selector, and a tab with "as" and "tab".`)
	}
	if p.options.JudgesSelectors && p.expect != fault.InvalidArgument {
		if within, err := checkSelectors(members); err != nil {
			return within, err
		}
	}
	word, _ := members["type"].(string)
	s.kind = strings.ToLower(strings.TrimSpace(word))
	i := slices.IndexFunc(stepTypes(), func(t reflect.Type) bool { return slices.Contains(typeNames(t), s.kind) })
	if i < 0 {
		return "/type", invalid("type is missing or unknown.").WithHint("%s", schema.Suggest(word, allTypeNames()))
	}
	if members["as"] != nil && s.kind != "tabs" {
		return "/as", invalid("Only a tabs step takes as.").
			WithHint(`To name a popup, add {"type": "tabs", "action": "wait_popup", "as": …} next.`)
	}
	if s.kind == "select" && members["values"] == nil {
		raw = renameKey(raw, "value", "values") // Files of version 1 may say either.
	}
	decoded := reflect.New(stepTypes()[i]).Interface()
	if pointer, err := schema.DecodeFile(raw, decoded); err != nil {
		if known := fault.AsError(err, fault.InvalidArgument); known.Reason == fault.FieldMissing {
			err = known.WithHint("Correct it.")
		}
		return string(pointer), err
	}
	s.tool = toolOf(s.kind)
	var err error
	switch d := decoded.(type) {
	case *actionStep:
		s.onTab, s.action = d.onTab, &d.Action
		if within, err := p.readAction(s.action); err != nil {
			return within, err
		}
		if s.action.Named() || s.action.Expect != nil || s.action.Text != "" {
			s.action.TimeoutMS = p.patient(s.action.TimeoutMS)
		}
		s.summary = summariseAction(s.action)
	case *verifyStep:
		d.TimeoutMS = p.patient(d.TimeoutMS)
		var checks []string
		for i := range d.Checks {
			err = cmp.Or(err, p.readCheck(&d.Checks[i]))
			checks = append(checks, summariseCheck(d.Checks[i]))
		}
		s.onTab, s.args, s.summary = d.onTab, d.VerifyArgs, "verify "+strings.Join(checks, ", ")
	case *extractStep:
		s.onTab, s.args, s.summary = d.onTab, d.ExtractArgs, tidy("extract "+d.Kind+" "+d.Selector)
	case *dialogStep:
		s.args, s.summary = d.DialogArgs, "dialog "+d.Action
	case *tabsStep:
		return p.readTabs(d, s)
	default:
		fields := reflect.ValueOf(d).Elem()
		if address := fields.FieldByName("URL"); address.IsValid() {
			address.SetString(p.move.part(address.String()))
		}
		err = s.readTool(fields)
	}
	if err != nil {
		return "", err
	}
	return "/tab", p.checkTab(s.onTab)
}

func renameKey(object json.RawMessage, from, to string) json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil || members[from] == nil {
		return object
	}
	members[to] = members[from]
	delete(members, from)
	renamed, _ := json.Marshal(members) // It was JSON a moment ago.
	return renamed
}

func findLiveKey(value any) (pointer string, found bool) {
	switch v := value.(type) {
	case []any:
		for i, item := range v {
			if pointer, found := findLiveKey(item); found {
				return fmt.Sprint("/", i, pointer), true
			}
		}
	case map[string]any:
		for _, key := range liveKeys() {
			if v[key] != nil && v[key] != "" {
				return "/" + key, true
			}
		}
		for _, key := range []string{"expect", "checks"} {
			if pointer, found := findLiveKey(v[key]); found {
				return "/" + key + pointer, true
			}
		}
	}
	return "", false
}

func (p *parser) readAction(a *protocol.Action) (_ string, err error) {
	credentials := p.settings.Grants.Credentials
	if _, known := credentials[a.Credential]; a.Credential != "" && !known {
		hint := `Add it to "credentials", as in {"password": {"env": "APP_PASSWORD"}}.`
		if len(credentials) > 0 {
			hint = schema.Suggest(a.Credential, slices.Sorted(maps.Keys(credentials)))
		}
		// The name is not repeated: someone may have put the value there.
		return "/credential", fault.Errorf(fault.CredentialUnavailable, "No credential has that name.").WithHint("%s", hint)
	}
	if a.Compose != "" && p.settings.Provider == nil {
		return "/compose", invalid("compose needs a model, and no provider is configured.").
			WithHint("Give a value, or set provider in the settings.")
	}
	if a.Key != "" && p.expect != fault.InvalidArgument {
		if _, err := keyboard.ParseChord(a.Key); err != nil {
			return "/key", err
		}
	}
	if a.URL != "" {
		if a.URL, err = p.locate(p.base, a.URL); err != nil {
			return "/url", err
		}
	}
	for i, file := range a.Files {
		if !filepath.IsAbs(file) {
			a.Files[i] = p.findUpload(file)
		}
		// A hook or a server may yet make the file.
		if _, err := filepath.EvalSymlinks(a.Files[i]); err != nil && p.setup == nil && p.reset == nil && p.server == nil && p.expect == "" {
			return fmt.Sprint("/files/", i), invalid("%q does not exist.", a.Files[i]).
				WithHint("A relative path starts at the scenario's folder, the working folder or an upload folder.")
		}
	}
	if a.Expect != nil {
		return "/expect", p.readCheck(a.Expect)
	}
	return "", nil
}

// findUpload takes the file beside the scenario. If there is none, it looks where an export's paths start.
func (p *parser) findUpload(file string) string {
	for _, dir := range slices.Concat([]string{p.src.dir, p.settings.WorkDir}, p.settings.UploadDirs) {
		if _, err := os.Lstat(filepath.Join(dir, file)); err == nil && dir != "" {
			return filepath.Join(dir, file)
		}
	}
	return filepath.Join(p.src.dir, file)
}

// patient returns a step's timeout_ms. Under step_timeout_ms, a longer --timeout-ms counts too, for a slow machine.
func (p *parser) patient(own *int) *int {
	if own != nil || p.stepTimeout == 0 {
		return own
	}
	return new(int(min(max(p.stepTimeout, p.settings.Timeout), time.Minute).Milliseconds()))
}

// readCheck resolves the path that a url check expects, which could otherwise never match, and moves its address.
func (p *parser) readCheck(c *protocol.Check) (err error) {
	switch {
	case isScreenshot(*c):
		return readScreenshot(c)
	case c.Kind != "url":
	case c.Contains != nil:
		*c.Contains = p.move.part(*c.Contains)
	case c.Value == nil:
		c.Origin = p.move.origin(c.Origin)
	case strings.HasPrefix(*c.Value, "/"):
		*c.Value, err = p.locate(p.base, *c.Value)
	default:
		*c.Value = p.move.address(*c.Value)
	}
	return err
}

func (p *parser) readTabs(d *tabsStep, s *step) (_ string, err error) {
	args := protocol.TabsArgs{Action: cmp.Or(d.Action, "list"), URL: d.URL, Query: p.move.part(d.Query)}
	switch {
	case args.Action == "switch" && d.Tab == "":
		return "", invalid("switch needs tab.").WithHint(`Give "first", or a name that an earlier step gave with "as".`)
	case args.Action != "switch" && args.Action != "close" && d.Tab != "":
		return "/tab", invalid("%s takes no tab.", args.Action).WithHint(`To name its result, use "as".`)
	case args.Action == "close" && d.As != "":
		return "/as", invalid("close leaves no tab to name.").WithHint(`To say which tab to close, use "tab".`)
	case p.tabs[d.As] == aTab:
		return "/as", invalid("%.40q already names an open tab.", d.As).WithHint("Choose another name.")
	case args.URL != "" && args.Action != "new":
		return "/url", invalid("%s takes no url.", args.Action).WithHint("Use the action new to open url in a tab.")
	case args.URL != "":
		if args.URL, err = p.locate(p.base, args.URL); err != nil {
			return "/url", err
		}
	}
	s.onTab, s.as, s.args = d.onTab, d.As, args
	if s.summary = tidy(strings.Join([]string{"tabs", args.Action, args.URL, d.Tab}, " ")); d.As != "" {
		s.summary += " as " + tidy(d.As)
	}
	err = p.checkTab(d.onTab)
	switch {
	case args.Action == "close" && p.tabs[d.Tab] == aTab:
		p.tabs[d.Tab] = aClosedTab
	case d.As != "" && args.Action == "list":
		p.tabs[d.As] = aListing
	case d.As != "":
		p.tabs[d.As] = aTab
	}
	return "/tab", err
}

func (p *parser) checkTab(on onTab) error {
	switch what := p.tabs[on.Tab]; {
	case what == inDoubt:
	case on.Index != nil && what != aListing && (what != "" || on.Tab == ""):
		return invalid("index needs a tab that names a listing.").WithHint(`Name one with {"type": "tabs", "action": "list", "as": …}.`)
	case on.Tab == "":
	case what == "":
		return invalid("No earlier step names a tab %.40q.", on.Tab).WithHint("%s", schema.Suggest(on.Tab, slices.Sorted(maps.Keys(p.tabs))))
	case what == aClosedTab:
		return invalid("An earlier step closes the tab %.40q.", on.Tab).WithHint("Use it before that.")
	case what == aListing && (on.Index == nil || *on.Index >= protocol.MaxTabs):
		return invalid("%.40q names a listing.", on.Tab).WithHint("Pick one of its tabs with index, from 0 to %d.", protocol.MaxTabs-1)
	}
	return nil
}

// summariseAction leaves out what is typed, which a careless file may hold a password in.
func summariseAction(a *protocol.Action) string {
	words := []string{a.Type, a.Key, a.URL, a.Direction}
	if a.Named() {
		words = append(words, a.String())
	}
	for _, part := range [][2]string{{"with credential", a.Credential}, {"to", a.To}, {"for", a.Text}, {"to", strings.Join(a.Values, ", ")}} {
		if part[1] != "" {
			words = append(words, fmt.Sprintf("%s %q", part[0], part[1]))
		}
	}
	if a.Repeat != nil {
		words = append(words, fmt.Sprintf("%d times", *a.Repeat))
	}
	if a.MS != nil {
		words = append(words, fmt.Sprintf("%d ms", *a.MS))
	}
	if a.Expect != nil {
		return tidy(strings.Join(words, " ")) + ", expect " + summariseCheck(*a.Expect)
	}
	return tidy(strings.Join(words, " "))
}

func summariseCheck(c protocol.Check) string {
	words := []string{c.Kind}
	if c.Not {
		words = []string{"not", c.Kind}
	}
	if c.Named() {
		words = append(words, c.String())
	}
	switch {
	case c.Kind == "value":
	case isScreenshot(c):
		words = append(words, fmt.Sprintf("is like %q", *c.Value))
	case c.Value != nil:
		words = append(words, fmt.Sprintf("is %q", *c.Value))
	case c.Contains != nil:
		words = append(words, fmt.Sprintf("contains %q", *c.Contains))
	case c.Origin != "":
		words = append(words, "on", c.Origin)
	}
	return strings.Join(words, " ")
}

// typeNames returns the values of "type", which is the first field of a step's struct.
func typeNames(t reflect.Type) []string {
	return schema.Arguments(t)[0].Enum
}

func allTypeNames() (names []string) {
	for _, t := range stepTypes() {
		names = slices.Concat(names, typeNames(t))
	}
	return names
}
