package recorder

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/playwright"
)

// maxSeenBytes bounds what is kept for a Playwright export alone.
const maxSeenBytes = 4 * maxBytes

// forPlaywright is what only that export needs of a recording. It is never stored.
type forPlaywright struct {
	// scripts ran before the first step.
	scripts []string
	// gap is the first thing that was done and not recorded.
	gap       string
	seenBytes int
}

func (r *state) noteGap(what string) {
	r.gap = cmp.Or(r.gap, fmt.Sprintf("After step %d comes %s", len(r.Entries), what))
}

func (r *state) hasRoomFor(extra any) bool {
	r.seenBytes += len(encode(extra, ""))
	if r.seenBytes > maxSeenBytes {
		r.noteGap(fmt.Sprintf("more than the %d MiB of locators and scripts that are kept", maxSeenBytes>>20))
	}
	return r.seenBytes <= maxSeenBytes
}

// Script notes a call of tab_evaluate, which a scenario lacks and Playwright has.
func (r *Recorder) Script(args protocol.EvaluateArgs, failed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.noteLeftOut(scriptLeftOut)
	switch last := len(r.Entries) - 1; {
	case failed:
		r.noteLeftOut("a script that failed, but may have changed the page")
	case args.Ref+args.FrameID != "":
		r.noteGap("a tab_evaluate with a ref or frame_id")
	case !r.hasRoomFor(args.Expression):
	case last < 0:
		r.scripts = append(r.scripts, args.Expression)
	default:
		r.Entries[last].scripts = append(r.Entries[last].scripts, args.Expression)
	}
}

const scriptLeftOut = "tab_evaluate, which is no step of a scenario"

func (r *Recorder) seenIn(t protocol.Trace) *playwright.Seen {
	seen := &playwright.Seen{
		Element: t.Element.Located, Onto: t.Onto.Located, Expect: t.Expect.Located,
		Inputs: t.Inputs, Effects: t.Effects, Hovered: t.Hovered, Boxes: t.Boxes,
	}
	if at := r.findTab(r.now.tab); at >= 0 {
		seen.Tab = r.Tabs[at].Name
	}
	return seen
}

// withoutSecrets forgets the locators of a step if the page's words in them have a secret. The step's own names then serve.
func (r *Recorder) withoutSecrets(seen *playwright.Seen, vault *credential.Vault) *playwright.Seen {
	if seen == nil {
		return nil
	}
	var tree any
	_ = json.Unmarshal([]byte(encode(seen, "")), &tree)
	if r.holdsSecret(step{Action: protocol.Action{To: strings.Join(textsIn(tree), "\n")}}, vault) {
		return &playwright.Seen{Effects: seen.Effects, Tab: seen.Tab, Boxes: seen.Boxes, Checks: make([]*protocol.Located, len(seen.Checks))}
	}
	return seen
}

func (r *Recorder) playwrightStep(e entry, vault *credential.Vault) playwright.Step {
	s := e.Step
	return playwright.Step{
		Action: s.Action, Checks: s.Checks, Does: s.Does, PromptText: s.PromptText, As: s.As, Tab: s.Tab, Args: s.Args,
		Seen: r.withoutSecrets(e.seen, vault),
	}
}

// Ran returns the steps with what was seen of them, for the export of the scenario that the session has played.
func (r *Recorder) Ran(vault *credential.Vault) (steps []playwright.Step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.Entries {
		steps = append(steps, r.playwrightStep(e, vault))
	}
	return steps
}

// Test returns the recording for Playwright, with notes on how that will differ. Its error is a *fault.Error.
func (r *Recorder) Test(name string, start Start, place Place, vault *credential.Vault) (playwright.Test, []string, error) {
	s, err := r.replayable(start, vault)
	if s.Full {
		s.noteGap("more than a recording holds")
	}
	if s.gap != "" {
		err = fault.Errorf(fault.UnsupportedFlow, "%s. That cannot be exported to Playwright.", s.gap).
			WithHint("No file was written. Repeat the task in a new session without it, or export a scenario, which leaves it out.")
	}
	if err != nil {
		return playwright.Test{}, nil, err
	}
	t := playwright.Test{
		Name: vault.RedactStrong(name), URL: s.Start.URL, Viewport: s.Start.Viewport, Device: s.Start.Device, ColorScheme: s.Start.ColorScheme,
		Dialogs: s.Start.Dialogs, Credentials: vault.Configured(), Patience: time.Duration(place.patienceMS()) * time.Millisecond,
	}
	for name, source := range s.Credentials {
		if !source.Configured {
			t.Credentials[name] = credential.Credential{Env: source.Env, Key: source.Key, TOTP: source.TOTP}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	// The first has only the scripts that ran before any step.
	for i, e := range slices.Concat([]entry{{scripts: s.scripts}}, s.Entries) {
		if i > 0 {
			e.Step.Files = place.relative(e.Step.Files)
			t.Steps = append(t.Steps, r.playwrightStep(e, vault))
		}
		for _, script := range e.scripts {
			if r.holdsSecret(step{Action: protocol.Action{Text: script}}, vault) {
				return t, nil, cannotExport(len(t.Steps), "evaluate", holdsSecret)
			}
			t.Steps = append(t.Steps, playwright.Step{Action: protocol.Action{Type: "evaluate", Text: script}})
		}
	}
	notes := slices.DeleteFunc(s.Notes, func(note string) bool { return strings.Contains(note, scriptLeftOut) })
	return t, append(s.Start.notes(), notes...), nil
}
