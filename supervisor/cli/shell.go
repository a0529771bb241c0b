package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tabrein/tabrein/internal/terminal"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/background"
	"github.com/tabrein/tabrein/supervisor/internal/front/shell"
)

// isShell annotates the commands that talk to the background supervisor.
const isShell = "shell"

// verbCommands returns a command for each tool and action, and call.
func verbCommands() []*cobra.Command {
	verbs := shell.All()
	var commands []*cobra.Command
	for _, v := range verbs {
		commands = append(commands, verbCommand(verbs, v))
	}
	return append(commands, callCommand(verbs))
}

func verbCommand(verbs []*shell.Verb, v *shell.Verb) *cobra.Command {
	cmd := &cobra.Command{
		Use: strings.TrimSpace(v.Name + " " + v.Usage), Aliases: v.Aliases, Short: v.Short, Long: longHelp(v), GroupID: groupOf(v),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			switch {
			case len(args) == 0:
				return v.FirstWords, cobra.ShellCompDirectiveNoFileComp
			case v.TakesFiles:
				return nil, cobra.ShellCompDirectiveDefault
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		},
	}
	if len(v.Examples) > 0 {
		cmd.Example = "  tabrein " + strings.Join(v.Examples, "\n  tabrein ")
	}
	v.Register(cmd.Flags())
	var ofFile *fileExport
	if v.Tool == "tab_export" {
		ofFile = &fileExport{}
		ofFile.register(cmd)
	}
	for flag, choices := range v.Choices() {
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
	return callsTool(cmd, verbs, v.PathField, ofFile, func(words []string, typed shell.Shell) (background.Call, error) {
		call, err := v.Call(cmd.Flags(), words, typed)
		return background.Call{Tool: call.Tool, Args: call.Args, ReuseSession: v.Tool == "tab_open" && !cmd.Flags().Changed("session")}, err
	})
}

func callCommand(verbs []*shell.Verb) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "call TOOL [JSON|-]",
		Short:   "Call any tool with JSON arguments, as an MCP client would",
		GroupID: groupSessions,
		Example: `  tabrein call tab_list
  tabrein call tab_find '{"text":"ORD-2777"}' --json
  tabrein call tab_act - < batch.json`,
		Args: cobra.MinimumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (tools []string, _ cobra.ShellCompDirective) {
			for _, v := range verbs {
				if v.Tool != "" && len(args) == 0 {
					tools = append(tools, cobra.CompletionWithDesc(v.Tool, v.Short))
				}
			}
			return tools, cobra.ShellCompDirectiveNoFileComp
		},
	}
	session := cmd.Flags().String("session", "", "the session's `NAME`, if several are open")
	return callsTool(cmd, verbs, "", nil, func(words []string, typed shell.Shell) (background.Call, error) {
		if *session == "" && cmd.Flags().Changed("session") {
			return background.Call{}, invalid("--session is empty.").WithHint("Give a name, or leave it out.")
		}
		call, err := shell.Raw(words[0], words[1:], *session, typed)
		return background.Call{Tool: call.Tool, Args: call.Args}, err
	})
}

// callReader turns a command line into a call.
type callReader func(words []string, typed shell.Shell) (background.Call, error)

// callsTool makes cmd send the call that read returns, and gives it --json and the settings flags. ofFile may be nil.
func callsTool(cmd *cobra.Command, verbs []*shell.Verb, pathField string, ofFile *fileExport, read callReader) *cobra.Command {
	var flags config.Flags
	asJSON := cmd.Flags().Bool("json", false, "print the reply, or the failure, as JSON")
	var own []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { own = append(own, f.Name) })
	flags.Register(cmd.Flags(), config.SessionFlags, config.BrowserFlags, config.ProviderFlags)
	cmd.Annotations = map[string]string{isShell: "true"}
	cmd.SetFlagErrorFunc(explainFlagError)
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		// The settings flags would bury the verb's own. They are hidden only now, so that they complete.
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			common := cmd.Name() == "open" && slices.Contains([]string{"allow-origin", "credential", "config", "headed"}, f.Name)
			f.Hidden = !common && !slices.Contains(own, f.Name)
		})
		cmd.Root().HelpFunc()(cmd, args)
		cmd.Println("\nThe settings flags of `tabrein mcp --help` work here too, and stay in force until `tabrein stop`.")
	})
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		if ofFile != nil {
			if isFile, err := ofFile.takes(cmd, words); err != nil {
				return err
			} else if isFile {
				return ofFile.run(cmd, words[0], flags, *asJSON)
			}
		}
		project, err := config.FindProject()
		if err != nil {
			return err
		}
		call, err := read(words, shell.Shell{Dir: project.WorkDir, Stdin: terminal.Interruptible(cmd.Context(), cmd.InOrStdin())})
		if err != nil {
			return err
		}
		client := &background.Client{Project: project, Version: version(), Flags: flags.Args()}
		reply, err := client.Call(cmd.Context(), call)
		out := shellOutput{cmd: cmd, verbs: verbs, client: client, asJSON: *asJSON, pathField: pathField}
		return out.print(reply, err)
	}
	return cmd
}
