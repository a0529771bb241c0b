package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/front/shell"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

const rootHelp = `Tabrein gives agents a real Chromium, over MCP or from a shell, with guards that hold.

  tabrein open localhost:3000      shows the page; [12 button: Save] is a control
  tabrein fill Email ada@example.com
  tabrein fill Password --use env:TABREIN_SECRET_PASSWORD
  tabrein click button Sign in     or by its ref: tabrein click @12
  tabrein verify --text Welcome
  tabrein stop

The first of these starts a background supervisor for this project, which keeps the sessions.
Each takes --json and --session NAME. Exit codes: 0 success, 1 the work failed, 2 bad usage or set-up.`

const targetHelp = `A TARGET is a ref from a snapshot (@12), the words a person would use (Password, button Save,
Refund in ORD-2777, 'Drop files*'), or --selector CSS.`

// The groups of the root's help.
const (
	groupSessions = "sessions"
	groupLook     = "look"
	groupAct      = "act"
	groupRun      = "run"
	groupSetUp    = "set-up"
)

func addGroups(root *cobra.Command) {
	root.AddGroup(
		&cobra.Group{ID: groupSessions, Title: "Sessions and tabs:"},
		&cobra.Group{ID: groupLook, Title: "Look at the page:"},
		&cobra.Group{ID: groupAct, Title: "Act on it:"},
		&cobra.Group{ID: groupRun, Title: "Serve, test and run:"},
		&cobra.Group{ID: groupSetUp, Title: "Set up:"},
	)
	root.SetHelpCommandGroupID(groupSetUp)
	root.SetCompletionCommandGroupID(groupSetUp)
}

func addToGroup(root *cobra.Command, group string, commands ...*cobra.Command) {
	for _, cmd := range commands {
		cmd.GroupID = group
	}
	root.AddCommand(commands...)
}

func groupOf(v *shell.Verb) string {
	tool, action := v.Traits, protocol.TypeOf(v.Action)
	switch {
	case strings.HasPrefix(v.Tool, "task_"), v.Tool == tools.Export.Name:
		return groupRun
	case tool.Effect == tools.Browses, tool.WindsUp, action.Has(protocol.Navigates):
		return groupSessions
	case !tool.Looks() && !action.Has(protocol.OnlyReads):
		return groupAct
	}
	return groupLook
}

func longHelp(v *shell.Verb) string {
	parts := []string{v.Short + "."}
	// These take code or JSON in the tool's own terms, which its description teaches.
	if strings.Contains(v.Usage, "JAVASCRIPT") || v.Name == "act" {
		parts = []string{v.Description}
	}
	if strings.Contains(v.Usage, "TARGET") {
		parts = append(parts, targetHelp)
	}
	if strings.Contains(v.Usage, "|-") {
		parts = append(parts, "A lone - reads that argument from standard input.")
	}
	return strings.Join(parts, "\n\n")
}

// explainFlagError offers the nearest flag. It does not repeat -5 or the like, which is most likely a value.
func explainFlagError(cmd *cobra.Command, err error) error {
	const dashes = "put -- before an argument that starts with a dash"
	unknown, is := errors.AsType[*pflag.NotExistError](err)
	switch {
	case !is:
		return err
	case unknown.GetSpecifiedShortnames() != "":
		return errors.New("there is no such short flag; " + dashes)
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if near := schema.Nearest(unknown.GetSpecifiedName(), names); near != "" {
		return fmt.Errorf("%w; did you mean --%s?", err, near)
	}
	return fmt.Errorf("%w; %s", err, dashes)
}
