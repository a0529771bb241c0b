package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/terminal"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

// command returns a command that takes no arguments.
func command(use, short string) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
}

// parent returns a command that only holds others.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := command(use, short)
	cmd.RunE = func(*cobra.Command, []string) error { return cmd.Help() }
	cmd.AddCommand(children...)
	return cmd
}

// withSettings gives cmd the settings flags, and has it run with the settings in force.
func withSettings(cmd *cobra.Command, run func(settings config.Settings, args []string) error) *cobra.Command {
	var flags config.Flags
	flags.Register(cmd.Flags())
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		settings, err := loadSettings(cmd, flags)
		if err != nil {
			return err
		}
		return run(settings, args)
	}
	return cmd
}

// loadSettings reads every layer, and tells the operator what was ignored.
func loadSettings(cmd *cobra.Command, flags config.Flags) (config.Settings, error) {
	flags.Discover = true
	settings, err := config.Load(flags)
	warn(cmd, settings.Warnings...)
	return settings, err
}

func jsonFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

func invalid(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.InvalidArgument, format, args...)
}

func warn(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "tabrein:", warning)
	}
}

func say(cmd *cobra.Command, format string, args ...any) error {
	_, err := fmt.Fprintf(cmd.OutOrStdout(), format+"\n", args...)
	return err
}

// printJSON leaves < and & readable. With no indent it writes one line.
func printJSON(out io.Writer, value any, indent string) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder.Encode(value)
}

func newTable(out io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(out, 0, 0, 2, ' ', 0) }

func talksToPerson(cmd *cobra.Command) bool {
	return terminal.Is(cmd.InOrStdin()) && terminal.Is(cmd.OutOrStdout())
}

func counted(n int, noun string) string { return english.Plural(n, noun, "") }
