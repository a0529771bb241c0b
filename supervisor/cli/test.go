package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/scenario"
	"github.com/tabrein/tabrein/supervisor/internal/report"
)

// testFlags are the flags of `tabrein test`.
type testFlags struct {
	settings config.Flags
	outputs  reportOutputs
	options  scenario.Options
	evidence *choice
	check    bool
	video    bool
	update   bool
	jobs     int
	shard    string
}

func testCommand() *cobra.Command {
	f := &testFlags{evidence: newChoice(scenario.EvidenceOnFailure, scenario.EvidenceAlways, scenario.EvidenceOff)}
	cmd := &cobra.Command{
		Use:   "test PATH...",
		Short: "Replay scenarios, with no model",
		Long: "Replay the scenarios in files and folders.\n\n" +
			"Exits with 0 if all passed, 1 if a scenario or a cleanup failed, and 2 for bad usage, files or set-up.",
		Example: `  tabrein test scenarios/ --base-url http://localhost:3000 --jobs 4 --html report.html
  tabrein test scenarios/ --check
  tabrein test scenarios/ --shard 2/3 --report shard-2.json`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	set := cmd.Flags()
	set.BoolVar(&f.check, "check", false, "validate everything, and start nothing")
	set.StringVar(&f.options.BaseURL, "base-url", "", "run the scenarios at `URL`, in place of their own origin")
	set.BoolVar(&f.options.ExternalServer, "external-server", false, "start no scenario's server; use the one that is running")
	set.IntVarP(&f.jobs, "jobs", "j", 1, "run `N` scenarios at once")
	set.IntVar(&f.options.Repeat, "repeat", 1, "run each scenario `N` times")
	set.StringVar(&f.shard, "shard", "", "run only part `I/N`, from 1; auto/N takes I from a Kubernetes Indexed Job")
	set.Var(f.evidence, "evidence", "when to save a screenshot and diagnostics, whatever a scenario says")
	set.BoolVar(&f.video, "video", false, "record each scenario, and keep the videos of those that fail")
	set.BoolVar(&f.update, "update", false, "mend renamed targets and renew screenshot baselines, where the scenario then passes")
	f.outputs.register(set)
	f.settings.Register(set)
	return cmd
}

func (f *testFlags) run(cmd *cobra.Command, paths []string) error {
	how, err := f.running(cmd)
	if err != nil {
		return err
	}
	suite, err := f.load(cmd, paths)
	if err != nil {
		return err
	}
	if err := f.outputs.check(cmd, suite.Reads); err != nil {
		return err
	}
	if f.check {
		return say(cmd, "valid: %s in %s", counted(suite.Len(how.Shard), "scenario"), counted(len(suite.Files), "file"))
	}
	// A shard's report carries its pictures to the merged one.
	f.outputs.holdsPictures, how.OnlyFailures = how.Shard != nil && f.outputs.writesJSON(), f.outputs.html == ""
	if f.outputs.html != "" || f.outputs.holdsPictures {
		if how.Pictures, err = newPictures(); err != nil {
			return err
		}
		defer how.Pictures.Close()
	}

	// Standard output holds one thing: these lines, or the report in another format.
	lines := cmd.ErrOrStderr()
	if f.outputs.format.value == "human" {
		lines = cmd.OutOrStdout()
	}
	progress := newTestProgress(cmd.Context(), lines, cmd.ErrOrStderr(), suite.Len(how.Shard))
	how.Began, how.Ended = progress.began, progress.ended
	result, err := suite.Run(cmd.Context(), how)
	progress.close()
	if err != nil {
		return err
	}
	fmt.Fprint(lines, result.Summary())
	if err := f.outputs.write(cmd, result, how.Pictures); err != nil {
		return err
	}
	return verdictOf(result)
}

func (f *testFlags) running(cmd *cobra.Command) (how scenario.Running, err error) {
	switch {
	case f.jobs < 1 || f.jobs > scenario.MaxJobs:
		err = invalid("--jobs must be from 1 to %d.", scenario.MaxJobs).WithHint("For more, use --shard on several machines.")
	case f.options.Repeat < 1 || f.options.Repeat > scenario.MaxRepeat:
		err = invalid("--repeat must be from 1 to %d.", scenario.MaxRepeat).WithHint("Leave it out to run each scenario once.")
	case cmd.Flags().Changed("shard"):
		how.Shard, err = scenario.ParseShard(f.shard, os.Getenv)
	}
	how.Jobs, how.Video, how.Update = f.jobs, f.video, f.update
	return how, err
}

func (f *testFlags) load(cmd *cobra.Command, paths []string) (*scenario.Suite, error) {
	settings, err := loadSettings(cmd, f.settings)
	if err != nil {
		return nil, err
	}
	given := cmd.Flags().Changed
	if given("base-url") && f.options.BaseURL == "" {
		return nil, invalid("--base-url is empty.").WithHint("Check the variable that it came from.")
	}
	if given("evidence") {
		f.options.Evidence = f.evidence.value
	}
	f.options.Settings, f.options.JudgesSelectors = settings, f.check
	f.options.BrowserFlags = func(b *config.Browser) {
		if given("headed") {
			b.Headless = settings.Browser.Headless
		}
		if given("no-browser-sandbox") {
			b.NoSandbox = settings.Browser.NoSandbox
		}
		if given("ignore-https-errors") {
			b.IgnoreHTTPSErrors = settings.Browser.IgnoreHTTPSErrors
		}
	}
	suite, err := scenario.Load(paths, f.options)
	if problems, ok := errors.AsType[scenario.Problems](err); ok {
		fmt.Fprintf(cmd.ErrOrStderr(), "%v\ntabrein: %s; nothing was run.\n", problems, counted(len(problems), "problem"))
		return nil, exitCode(exitUsage)
	} else if err != nil {
		return nil, err
	}
	for _, path := range suite.Ignored {
		warn(cmd, report.OneLine(path)+" has no steps, so it is not taken for a scenario.")
	}
	return suite, nil
}

// verdictOf tells a broken set-up, which running again would not cure, from work that failed.
func verdictOf(r *report.Report) error {
	switch {
	case r.OK():
		return nil
	case slices.ContainsFunc(r.Scenarios, func(s report.Scenario) bool { return isSetUpFault(s.Error, fault.CredentialUnavailable) }):
		return exitCode(exitUsage)
	}
	return exitCode(exitFailed)
}
