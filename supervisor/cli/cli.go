// Package cli is the tabrein command line, one file per command. It must never exit the process
// itself, or print anything but protocol on the standard output of `tabrein mcp`.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/printable"
)

// The exit codes.
const (
	exitFailed = 1 // the work failed
	exitUsage  = 2 // bad usage, input or set-up
	exitInput  = 3 // a run needs a person's input
)

// exitCode ends a command that has already said why.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// Main runs the command that args name, which exclude the program's own name, and returns its exit code.
func Main(args []string) int {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Listening for a hang-up would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	// With this, a write to a closed stdout is an error to clean up after, and does not kill us.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)
	return run(ctx, args, os.Stdin, os.Stdout, os.Stderr)
}

func run(ctx context.Context, args []string, in io.Reader, out, errOut io.Writer) int {
	root := rootCommand(args)
	// Cobra has accepted the command line by the time this runs.
	accepted := false
	root.PersistentPreRun = func(*cobra.Command, []string) { accepted = true }
	root.SetArgs(append([]string{}, args...))
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)

	cmd, err := root.ExecuteContextC(ctx)
	code, explained := errors.AsType[exitCode](err)
	switch {
	case err == nil, explained:
		return int(code)
	case asksForJSON(cmd, args):
		if !accepted {
			err = invalid("%s", strings.Join(strings.Fields(err.Error()), " ")).WithHint("See `%s --help`.", cmd.CommandPath())
		}
		printFailure(out, fault.AsError(err, fault.ActionFailed))
	case !accepted:
		fmt.Fprintf(errOut, "tabrein: %s\nSee `%s --help`.\n", printable.Strip(strings.TrimSpace(err.Error())), cmd.CommandPath())
		return exitUsage
	default:
		fmt.Fprintf(errOut, "tabrein: %s\n", printable.Strip(err.Error()))
	}
	return exitCodeOf(err)
}

func exitCodeOf(err error) int {
	if isSetUpFault(err, fault.LimitExceeded, fault.PolicyDenied, fault.CredentialUnavailable) {
		return exitUsage
	}
	return exitFailed
}

// isSetUpFault reports whether running the command again would not cure err. Some commands know more such codes.
func isSetUpFault(err error, more ...fault.Code) bool {
	return fault.HasCode(err, append(more, fault.InvalidArgument, fault.BrowserUnavailable, fault.ProfileInUse)...)
}

// rootCommand builds no more than args need, because commands take time to build.
func rootCommand(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:           "tabrein",
		Short:         "A browser for agents, with guards that hold",
		Long:          rootHelp,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	// Known as a switch here, it may come before the verb.
	root.Flags().Bool("json", false, "")
	_ = root.Flags().MarkHidden("json")
	addGroups(root)
	addToGroup(root, groupRun, mcpCommand())
	if len(args) > 0 && args[0] == "mcp" {
		return root // a client is waiting
	}
	addToGroup(root, groupRun, testCommand(), reportCommand(), runCommand(), watchCommand(), historyCommand())
	addToGroup(root, groupSetUp,
		demoCommand(), setupCommand(), fixturesCommand(), configCommand(), doctorCommand(), profileCommand(), pruneCommand())
	root.AddCommand(stopCommand(), backgroundCommand())
	if len(args) == 0 || !slices.ContainsFunc(root.Commands(), func(cmd *cobra.Command) bool { return cmd.Name() == args[0] }) {
		root.AddCommand(verbCommands()...)
	}
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
