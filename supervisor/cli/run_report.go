package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/terminal"
	"github.com/tabrein/tabrein/supervisor/internal/front/agent"
)

// runResult is what --format json prints.
type runResult struct {
	agent.Result
	Checkpoint string `json:"checkpoint,omitempty"`
	Export     string `json:"export,omitempty"`
}

// say writes a line to standard error, with no secret and nothing that a terminal would obey.
// What it has from a page or the model has been redacted, or is in quotes.
func (r *runner) say(format string, args ...any) {
	fmt.Fprintln(r.cmd.ErrOrStderr(), r.catalog.Filter().Sentence(fmt.Sprintf(format, args...)))
}

func (r *runner) complain(err error) { r.say("tabrein: %v", err) }

// connectTerminal shows steps as they end, and asks in place if a person is there to answer.
func (r *runner) connectTerminal(o *agent.Options) {
	watched := terminal.Is(r.cmd.ErrOrStderr())
	if watched || r.format.value == "human" {
		o.OnPlan = func(plan string) { r.say("plan: %s", strings.ReplaceAll(plan, "\n", "\n      ")) }
		o.OnStep = func(step agent.Step) { r.say("%3d %s", step.Step, step) }
	}
	if watched && terminal.Is(r.cmd.InOrStdin()) && r.format.value == "human" {
		o.Ask = r.askInPlace
	}
}

func (r *runner) askInPlace(ctx context.Context, question string) (string, error) {
	in := r.cmd.InOrStdin().(*os.File)
	// What was typed before the question is no answer to it.
	if err := terminal.DiscardTyped(in); err != nil {
		return "", err
	}
	r.say("\n%s", question)
	fmt.Fprint(r.cmd.ErrOrStderr(), "(an empty line pauses the run) > ")
	// The answer may come from the watch page. A read that was left behind would take the next question's.
	if err := terminal.AwaitLine(ctx, in); err != nil {
		fmt.Fprintln(r.cmd.ErrOrStderr())
		return "", err
	}
	line, _ := terminal.ReadLine(ctx, in)
	return line, ctx.Err()
}

// report prints the result and returns the exit code. late is what went wrong after the run.
func (r *runner) report(out runResult, late error) error {
	stdout := r.cmd.OutOrStdout()
	var err error
	switch {
	case r.format.value == "json":
		err = printJSON(stdout, out, "")
	case out.Status == agent.NeedsInput:
		_, err = fmt.Fprintln(stdout, r.catalog.Filter().Sentence(out.Question))
	case out.Answer != nil && r.state.OutputSchema != nil && out.Status == agent.Done:
		_, err = fmt.Fprintln(stdout, string(r.catalog.Filter().Answer(out.Answer)))
	case out.Answer != nil:
		_, err = fmt.Fprintln(stdout, r.catalog.Filter().Page(agent.AnswerText(out.Answer)))
	}
	if r.format.value == "human" {
		r.explain(out)
	}
	if late = cmp.Or(late, err); late != nil {
		r.complain(late)
		return exitCode(exitFailed)
	}
	switch {
	case out.Status == agent.Done:
		return nil
	case out.Status == agent.NeedsInput:
		return exitCode(exitInput)
	case isSetUpFault(out.Error, fault.PolicyDenied, fault.OriginBlocked):
		// Once the model is at work, these go to it. They end a run only as it opens its session.
		return exitCode(exitUsage)
	}
	return exitCode(exitFailed)
}

// explain says how the run ended, and how to go on.
func (r *runner) explain(out runResult) {
	used := r.state.Used
	tally := fmt.Sprintf("%s: steps %d, calls %d, %s", out.Status, used.Steps, used.Calls, used.Time.Round(100*time.Millisecond))
	if u := out.Usage; u.InputTokens != nil && u.OutputTokens != nil {
		tally += fmt.Sprintf(", tokens %d in and %d out", *u.InputTokens, *u.OutputTokens)
	}
	r.say("%s", tally)
	resume := "tabrein run --resume '" + strings.ReplaceAll(out.Checkpoint, "'", `'\''`) + "'"
	switch {
	case out.Error != nil:
		r.complain(out.Error)
	case out.Export != "":
		r.say("The scenario is in %s.", out.Export)
	case out.Status != agent.NeedsInput || out.Checkpoint == "":
	case out.Reconcile:
		r.say(`Go on with: %s --reconciled "what you checked"`, resume)
	default:
		r.say(`Go on with: %s --answer "your answer"`, resume)
	}
}

// span is a flag for a time above zero. A bare number is seconds.
type span time.Duration

func (s *span) String() string { return time.Duration(*s).String() }
func (s *span) Type() string   { return "time" }

func (s *span) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	length, err := time.ParseDuration(strings.ToLower(text))
	if err != nil || length <= 0 {
		return errors.New("give a time above zero, such as 90s or 10m")
	}
	*s = span(length)
	return nil
}
