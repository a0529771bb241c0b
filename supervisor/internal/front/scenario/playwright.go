package scenario

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/playwright"
	"github.com/tabrein/tabrein/supervisor/internal/report"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// Playwright writes the suite as one file of tests. With replay it first runs the suite, which must pass, to see
// how Playwright finds each element. Its error is a *fault.Error.
func (s *Suite) Playwright(ctx context.Context, replay bool) (playwright.File, error) {
	tests := make([]playwright.Test, len(s.runs))
	var notes []string
	for i, r := range s.runs {
		if r.expect != "" {
			return playwright.File{}, playwright.Unsupported("expect_failure", "Playwright's errors have no codes")
		}
		tests[i], notes = r.test(), append(notes, r.exportNotes()...)
		tests[i].WillRun = replay
	}
	// What has no counterpart is refused before anything runs.
	file, err := playwright.Write(tests, tools.Lookups())
	if replay && err == nil {
		if err = s.learn(ctx, tests); err == nil {
			file, err = playwright.Write(tests, tools.Lookups())
		}
	}
	file.Notes = append(file.Notes, slices.Compact(slices.Sorted(slices.Values(notes)))...)
	return file, err
}

func (s *Suite) learn(ctx context.Context, tests []playwright.Test) error {
	result, err := s.Run(ctx, Running{ran: func(position int, steps []playwright.Step) { tests[position].Learn(steps) }})
	if err != nil {
		return err
	}
	for _, outcome := range result.Scenarios {
		if failure := cmp.Or(outcome.Error, outcome.Cleanup.Error); failure != nil {
			return fault.Errorf(failure.Code, "The replay of %q failed: %s", outcome.Name, report.OneLine(failure.Message)).
				WithHint("No file was written. `tabrein test` shows the step.")
		}
	}
	return nil
}

func (sc *scenario) exportNotes() (notes []string) {
	if sc.server != nil {
		notes = append(notes, "The test starts no server. Give it as webServer in playwright.config.ts.")
	}
	if !sc.settings.Policy.Allowed.IsAny() {
		notes = append(notes, "Playwright keeps to no list of allowed origins.")
	}
	return notes
}

func (sc *scenario) test() playwright.Test {
	t := playwright.Test{
		Name: sc.name, Description: sc.description, URL: sc.open.URL, Viewport: *cmp.Or(sc.open.Viewport, &protocol.Viewport{}),
		Device: sc.open.Device, ColorScheme: sc.open.ColorScheme, Dialogs: sc.open.Dialogs,
		Credentials: sc.settings.Grants.Credentials, Patience: max(sc.settings.Timeout, sc.stepTimeout),
		Before: programs(sc.setup, sc.reset), After: programs(sc.cleanup),
	}
	if sc.timeout != milliseconds(defaultTimeoutMS, 0) {
		t.Timeout = sc.timeout
	}
	for _, s := range sc.steps {
		t.Steps = append(t.Steps, s.forPlaywright())
	}
	return t
}

func programs(hooks ...*command) (all []playwright.Program) {
	for _, c := range hooks {
		if c != nil {
			all = append(all, playwright.Program{Argv: c.argv, Env: c.env, Dir: fromHere(c.dir), Timeout: c.timeout})
		}
	}
	return all
}

// fromHere returns a path as it is from the working folder, where Playwright will be run too.
func fromHere(path string) string {
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(userfile.NearestRealPath(here), userfile.NearestRealPath(filepath.Dir(path))); err == nil {
		return filepath.ToSlash(filepath.Join(relative, filepath.Base(path)))
	}
	return path
}

func (s step) forPlaywright() playwright.Step {
	out := playwright.Step{Action: *cmp.Or(s.action, &protocol.Action{Type: s.kind}), As: s.as, Tab: s.Tab, Index: s.Index}
	out.Files = slices.Clone(out.Files)
	for i, file := range out.Files {
		out.Files[i] = fromHere(file)
	}
	switch args := s.args.(type) {
	case protocol.VerifyArgs:
		if out.Checks, out.TimeoutMS = args.Checks, args.TimeoutMS; args.FrameID != "" {
			out.Args = map[string]any{"frame_id": args.FrameID}
		}
	case protocol.DialogArgs:
		out.Does, out.PromptText = args.Action, args.PromptText
	case protocol.TabsArgs:
		out.Does, out.URL, out.Query = args.Action, args.URL, args.Query
	case map[string]any:
		raw, _ := json.Marshal(args) // They were JSON.
		_ = json.Unmarshal(raw, &out.Args)
	}
	return out
}

func (p *player) tellSteps(ctx context.Context) *fault.Error {
	if p.ran == nil {
		return nil
	}
	steps, err := p.session.Pin("").Ran(ctx)
	p.ran(p.position, steps)
	return fault.AsError(err, fault.ActionFailed)
}
