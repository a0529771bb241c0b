package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/internal/terminal"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/setup/configui"
)

func configCommand() *cobra.Command {
	cmd := parent("config", "Show, change and trust settings",
		configShowCommand(), configSetCommand(), configEditCommand(), configTrustCommand())
	cmd.Long = cmd.Short + `.

Flags beat --config FILE, then the project's .tabrein/config.json, your own tabrein/config.json
and TABREIN_* variables. A list of origins can only narrow the lists below it.`
	return cmd
}

func configShowCommand() *cobra.Command {
	cmd := command("show", "List the settings in force, and the source of each")
	asJSON := jsonFlag(cmd)
	var flags config.Flags
	flags.Register(cmd.Flags())
	cmd.RunE = func(*cobra.Command, []string) error {
		_, report, err := config.Explain(flags)
		if err != nil {
			return err
		}
		if warn(cmd, report.Warnings...); *asJSON {
			return printJSON(cmd.OutOrStdout(), report, "  ")
		}
		return printSettings(cmd.OutOrStdout(), report.Values, true)
	}
	return cmd
}

// targetFlags adds the flags that say which file to change, and returns how to find it.
func targetFlags(cmd *cobra.Command) func() (config.Target, error) {
	project := cmd.Flags().Bool("project", false, "change the project's .tabrein/config.json, not your own file")
	file := cmd.Flags().String("config", "", "change `FILE`, not your own file")
	return func() (config.Target, error) {
		if cmd.Flags().Changed("config") && (*project || *file == "") {
			return config.Target{}, invalid("It is not clear which file to change.").WithHint("Give either --project, or --config with a path.")
		}
		return config.FindTarget(*project, *file)
	}
}

func configSetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set KEY VALUE...",
		Short: "Change one setting in a file, and keep the rest as it is",
		Example: `  tabrein config set timeout_ms 20000
  tabrein config set allowed_origins https://app.example.com http://localhost:3000
  tabrein config set credentials.password env:APP_PASSWORD@https://app.example.com
  tabrein config set --project browser.headless false
  tabrein config set --unset browser.profile`,
		Args: cobra.MinimumNArgs(1),
	}
	findTarget := targetFlags(cmd)
	unset := cmd.Flags().Bool("unset", false, "remove the key")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *unset != (len(args) == 1) {
			return invalid("A key needs either a value or --unset.").WithHint("Write `tabrein config set KEY VALUE`, with a space between them.")
		}
		target, err := findTarget()
		if err != nil {
			return err
		}
		changed, err := target.Save(config.Change{Key: args[0], Words: args[1:]})
		if err != nil {
			return err
		}
		said := "Set %s in %s."
		switch {
		case !changed:
			said = "%s is so already in %s."
		case *unset:
			said = "Removed %s from %s."
		}
		fmt.Fprintln(cmd.OutOrStdout(), printable.Escape(fmt.Sprintf(said, args[0], target.Path)))
		warn(cmd, target.Caveats(args[0])...)
		return nil
	}
	return cmd
}

func configEditCommand() *cobra.Command {
	cmd := command("edit", "Change settings in a terminal form")
	findTarget := targetFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		target, err := findTarget()
		if err != nil {
			return err
		}
		if !talksToPerson(cmd) {
			return invalid("The form needs a terminal.").
				WithHint("Use `tabrein config set`, or open %s in an editor.", printable.Escape(target.Path))
		}
		if err := configui.Edit(cmd.Context(), target, cmd.InOrStdin(), cmd.OutOrStdout()); err != nil {
			return err
		}
		warn(cmd, target.Caveats("")...)
		return nil
	}
	return cmd
}

func configTrustCommand() *cobra.Command {
	cmd := command("trust", "Let the project's file set everything, until it changes")
	cmd.Long = `Let the project's .tabrein/config.json set everything, until it changes.

A trusted file can start programs, read your variables and files as credentials, and send them to
the origins that it names. Its settings are shown first; in a terminal, you are asked.`
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	revoke := cmd.Flags().Bool("revoke", false, "withdraw the trust")
	cmd.RunE = func(*cobra.Command, []string) error {
		if *revoke {
			return revokeTrust(cmd)
		}
		return trustProject(cmd, *yes)
	}
	return cmd
}

func trustProject(cmd *cobra.Command, yes bool) error {
	review, err := config.ReviewProject()
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "%s sets:\n", printable.Escape(review.Path))
	if err := printSettings(out, review.Values, false); err != nil {
		return err
	}
	if review.Trusted {
		return say(cmd, "It is trusted already.")
	}
	const question = "It may start programs and read your secrets. Trust it?"
	if !yes && talksToPerson(cmd) && !terminal.Agrees(cmd.Context(), cmd.InOrStdin(), out, question) {
		fmt.Fprintln(out, "It is not trusted.")
		return exitCode(exitFailed)
	}
	if err := review.Trust(); err != nil {
		return err
	}
	return say(cmd, "It is trusted until it changes.")
}

func revokeTrust(cmd *cobra.Command) error {
	path, wasTrusted, err := config.Revoke()
	switch {
	case err != nil:
		return err
	case wasTrusted:
		return say(cmd, "%s is no longer trusted.", printable.Escape(path))
	}
	return say(cmd, "%s was not trusted.", printable.Escape(path))
}

// printSettings lines up only the keys, since a value has no bound on its length.
func printSettings(out io.Writer, values []config.Value, withSource bool) error {
	table := newTable(out)
	for _, v := range values {
		value := printable.Escape(string(v.Value))
		if withSource {
			fmt.Fprintf(table, "%s\t%s  (%s)\n", v.Key, value, printable.Escape(v.Source))
		} else {
			fmt.Fprintf(table, "  %s\t%s\n", v.Key, value)
		}
	}
	return table.Flush()
}
