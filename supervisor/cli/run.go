package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/agent"
	"github.com/tabrein/tabrein/supervisor/internal/front/task"
)

const (
	runSession = "run"
	// maxSchemaFileBytes leaves room for comments and UTF-16; the schema itself has a lower limit.
	maxSchemaFileBytes = 1 << 20
	maxScenarioName    = 80
)

func runCommand() *cobra.Command {
	r := &runner{approve: newChoice("ask", "all"), format: newChoice("human", "json")}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Have a model carry out a task, within your allowlist, credentials and budgets",
		Example: `  tabrein run --provider anthropic --model NAME --start-url https://app.example.com \
    --allow-origin https://app.example.com --checkpoint run.json --task "Refund order 2777"
  tabrein run --resume run.json --answer yes`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r.cmd = cmd
			return r.run(cmd.Context())
		},
	}
	set := cmd.Flags()
	set.StringVar(&r.task, "task", "", "what to do, as `TEXT`")
	set.StringVar(&r.schema, "output-schema", "", "the answer must fit the JSON Schema in `FILE`")
	set.IntVar(&r.budget.Steps, "max-steps", agent.DefaultSteps, "allow `N` turns of the model")
	set.IntVar(&r.budget.Calls, "max-calls", agent.DefaultCalls, "allow `N` tool calls")
	r.budget.Time = agent.DefaultTime
	set.Var((*span)(&r.budget.Time), "max-time", "allow this `TIME`, such as 90s or 10m; waiting for a person is not counted")
	set.Var(r.approve, "approve", "ask before an action that is hard to undo, or approve all")
	set.StringVar(&r.checkpoint, "checkpoint", "", "keep the run in `FILE`, so that it can be resumed")
	set.StringVar(&r.resume, "resume", "", "go on with the run in `FILE`")
	set.StringVar(&r.answer, "answer", "", "answer the run's question with `TEXT`")
	set.StringVar(&r.reconciled, "reconciled", "", "say in `TEXT` what came of an action whose outcome is unknown")
	set.StringVar(&r.export, "export", "", "write the finished run as a scenario to `FILE`")
	set.Var(r.format, "format", "the form of the result")
	r.flags.Register(set, config.SessionFlags, config.BrowserFlags, config.ProviderFlags)
	return cmd
}

// runner is one `tabrein run`.
type runner struct {
	cmd   *cobra.Command
	flags config.Flags

	task, schema, checkpoint, resume, answer, reconciled, export string
	budget                                                       agent.Budget
	approve, format                                              *choice

	settings config.Settings
	state    *agent.State
	file     *agent.Checkpoint // nil without one
	catalog  *catalog.Catalog
}

func (r *runner) given(flag string) bool { return r.cmd.Flags().Changed(flag) }

func (r *runner) run(ctx context.Context) (err error) {
	if err := r.checkFlags(); err != nil {
		return err
	}
	if r.settings, err = loadSettings(r.cmd, r.flags); err != nil {
		return err
	}
	defer func() {
		if r.file != nil {
			r.file.Close()
		}
	}()
	if r.state, err = r.prepare(); err != nil {
		return err
	}
	if r.catalog, err = catalog.New(r.settings, "", nil); err != nil {
		return err
	}
	r.catalog.SetVia("run")
	defer func() {
		if err := r.catalog.Close(); err != nil {
			r.complain(err)
		}
	}()
	o := agent.Options{Browser: r.catalog.Pin(runSession)}
	if o.Model, err = r.catalog.Model(); err != nil {
		// Nothing has run, so this is a fault of the set-up.
		r.complain(err)
		return exitCode(exitUsage)
	}
	save := func(s *agent.State) error { return r.file.Save(s, agent.TermsOf(r.settings), r.catalog.Filter()) }
	if r.file != nil {
		o.Save, o.Checkpoint = save, r.file.Path
	}
	r.connectTerminal(&o)
	if r.state.Stale != "" && r.state.Ending == nil {
		r.say("tabrein: The checkpoint's cookies and storage are older than its last step. %s", r.state.Stale)
	}

	onWait := func(question string) { r.say("%s\nThe run waits for your answer in `tabrein watch`.", question) }
	out := runResult{Result: task.RunWatched(ctx, r.catalog, runSession, o, r.state, onWait)}
	if out.Status == agent.NeedsInput && r.file == nil {
		// Without a checkpoint the question could never be answered.
		r.state.Keep(ctx, o.Browser)
		if r.file, err = agent.NewCheckpoint(filepath.Join(r.settings.StateDir, "runs")); err == nil {
			err = save(r.state)
		}
	}
	if r.file != nil && err == nil {
		out.Checkpoint = r.file.Path
	}
	if r.export != "" && out.Status == agent.Done {
		out.Export, err = r.writeScenario(ctx, o.Browser)
	}
	return r.report(out, err)
}

func (r *runner) checkFlags() error {
	for _, flag := range []string{"task", "answer", "reconciled", "output-schema", "checkpoint", "resume", "export"} {
		if text, _ := r.cmd.Flags().GetString(flag); r.given(flag) {
			if err := agent.CheckText("--"+flag, text); err != nil {
				return fault.AsError(err, fault.InvalidArgument).WithHint("Give it a value of at most %d KiB, or leave it out.", agent.MaxTextBytes>>10)
			}
		}
	}
	switch {
	case r.task == "" && r.resume == "":
		return invalid("There is no task.").WithHint(`Pass --task "TEXT", or --resume FILE.`)
	case r.resume == "" && r.answer+r.reconciled != "":
		return invalid("--answer and --reconciled are for a run that has begun.").WithHint("Pass --resume FILE too.")
	case r.resume != "" && r.checkpoint != "" && !namesSameFile(r.resume, r.checkpoint):
		return invalid("A resumed run stays in its file: an old copy could repeat what the run does next.").WithHint("Leave --checkpoint out.")
	case min(r.budget.Steps, r.budget.Calls) < 1:
		return invalid("--max-steps and --max-calls must be 1 or more.").WithHint("Leave them out for the defaults.")
	case r.export == "":
		return nil
	case namesSameFile(r.export, cmp.Or(r.resume, r.checkpoint)), namesSameFile(r.export, r.schema),
		namesSameFile(r.export, r.flags.ConfigFile):
		return invalid("--export names a file that the run uses.").WithHint("Give it another.")
	}
	if err := userfile.CheckPrivate(r.export); err != nil {
		return invalid("--export: %v.", err)
	}
	return nil
}

// prepare takes the checkpoint, if there is one, and returns the run to begin or go on with.
func (r *runner) prepare() (_ *agent.State, err error) {
	goal := agent.Goal{Task: r.task, StartURL: r.settings.Browser.StartURL, ApproveAll: r.approve.value == "all", Budget: r.budget}
	if r.schema != "" {
		file, err := jsonfile.Read(r.schema, maxSchemaFileBytes)
		if err != nil {
			return nil, err
		}
		if goal.OutputSchema, err = json.Marshal(json.RawMessage(file.JSON)); err != nil {
			return nil, err
		}
	}
	if r.resume != "" {
		return r.resumed(goal)
	}
	state, err := agent.NewState(goal)
	if err != nil || r.checkpoint == "" {
		return state, err
	}
	if r.file, err = agent.OpenCheckpoint(r.checkpoint); err != nil {
		return nil, err
	}
	return state, r.file.Vacant()
}

// resumed loads the run, and changes what the flags may change.
func (r *runner) resumed(asked agent.Goal) (_ *agent.State, err error) {
	if _, err := os.Lstat(r.resume); err != nil {
		return nil, invalid("--resume: %v.", err).WithHint("Name a file that --checkpoint wrote.")
	}
	if r.file, err = agent.OpenCheckpoint(r.resume); err != nil {
		return nil, err
	}
	s, terms, err := r.file.Load()
	if err != nil {
		return nil, err
	}
	if r.settings, err = terms.Bind(r.settings, r.given); err != nil {
		return nil, err
	}
	return s, s.Amend(asked, r.given, r.answer, r.reconciled)
}

// writeScenario returns the file's path.
func (r *runner) writeScenario(ctx context.Context, b catalog.Pinned) (string, error) {
	if b.Recording() == nil {
		// The run had finished before this process began.
		b.Open(ctx, catalog.Opening{URL: "about:blank"})
		if err := b.RestoreRecording(r.state.Recording); err != nil {
			return "", err
		}
	}
	scenario, err := b.Export(ctx, agent.Line(b.Page(r.state.Task), maxScenarioName))
	if err != nil {
		return "", err
	}
	if err := userfile.WritePrivate(r.export, scenario.JSON); err != nil {
		return "", fault.Errorf(fault.ActionFailed, "The run is done, but --export failed: %v.", err)
	}
	if len(scenario.Variables) > 0 {
		r.say("To replay the scenario, set %s.", strings.Join(scenario.Variables, ", "))
	}
	for _, note := range scenario.Notes {
		r.say("%s", note)
	}
	return filepath.Abs(r.export)
}
