package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/setup/configui"
)

func configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Show, change and trust settings",
		Long: `Show, change and trust settings.

Flags beat --config FILE, then the project's .tabrein/config.json, your own tabrein/config.json
and TABREIN_* variables. A list of origins can only narrow the lists below it.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(configShowCommand(), configSetCommand(), configEditCommand(), configTrustCommand())
	return cmd
}

func configShowCommand() *cobra.Command {
	var flags config.Flags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show",
		Short: "List the settings in force, and the source of each",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, report, err := config.Explain(flags)
			if err != nil {
				return err
			}
			warnOfSettings(cmd, report.Warnings)
			if asJSON {
				return printIndented(cmd.OutOrStdout(), report)
			}
			return printSettings(cmd.OutOrStdout(), report.Values, true)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	flags.Register(cmd.Flags())
	return cmd
}

// targetFlags adds the flags that say which file to change, and returns how to find it.
func targetFlags(cmd *cobra.Command) func() (config.Target, error) {
	project := cmd.Flags().Bool("project", false, "change the project's .tabrein/config.json, not your own file")
	file := cmd.Flags().String("config", "", "change `FILE`, not your own file")
	return func() (config.Target, error) {
		if cmd.Flags().Changed("config") && (*project || *file == "") {
			return config.Target{}, fault.Errorf(fault.InvalidArgument, "It is not clear which file to change.").WithHint("Give either --project, or --config with a path.")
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
			return fault.Errorf(fault.InvalidArgument, "A key needs either a value or --unset.").WithHint("Write `tabrein config set KEY VALUE`, with a space between them.")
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
		warnOfSettings(cmd, target.Caveats(args[0]))
		return nil
	}
	return cmd
}

func configEditCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "edit", Short: "Change settings in a terminal form", Args: cobra.NoArgs}
	findTarget := targetFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		target, err := findTarget()
		if err != nil {
			return err
		}
		if !talksToPerson(cmd) {
			return fault.Errorf(fault.InvalidArgument, "The form needs a terminal.").
				WithHint("Use `tabrein config set`, or open %s in an editor.", printable.Escape(target.Path))
		}
		if err := configui.Edit(cmd.Context(), target, cmd.InOrStdin(), cmd.OutOrStdout()); err != nil {
			return err
		}
		warnOfSettings(cmd, target.Caveats(""))
		return nil
	}
	return cmd
}

func configTrustCommand() *cobra.Command {
	var yes, revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let the project's file set everything, until it changes",
		Long: `Let the project's .tabrein/config.json set everything, until it changes.

A trusted file can start programs, read your variables and files as credentials, and send them to
the origins that it names. Its settings are shown first; in a terminal, you are asked.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if revoke {
				return revokeTrust(cmd.OutOrStdout())
			}
			return trustProject(cmd, yes)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "withdraw the trust")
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
		fmt.Fprintln(out, "It is trusted already.")
		return nil
	}
	if !yes && talksToPerson(cmd) && !agrees(cmd, "It may start programs and read your secrets. Trust it?") {
		fmt.Fprintln(out, "It is not trusted.")
		return exitCode(exitFailed)
	}
	if err := review.Trust(); err != nil {
		return err
	}
	fmt.Fprintln(out, "It is trusted until it changes.")
	return nil
}

func revokeTrust(out io.Writer) error {
	path, wasTrusted, err := config.Revoke()
	if err != nil {
		return err
	}
	said := "was not trusted"
	if wasTrusted {
		said = "is no longer trusted"
	}
	fmt.Fprintf(out, "%s %s.\n", printable.Escape(path), said)
	return nil
}

// printSettings lines up only the keys, since a value has no bound on its length.
func printSettings(out io.Writer, values []config.Value, withSource bool) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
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

func printIndented(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
