package cli

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/setup/doctor"
)

func doctorCommand() *cobra.Command {
	var flags config.Flags
	var asJSON, launch bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the browser, confinement, settings and provider",
		Long: `Check the browser, confinement, settings and provider, and say how to mend each fault.

It starts no browser unless --launch is given, contacts no model service, and shows no secret.
The exit code is 2 if a check failed; a warning leaves it 0.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			report := doctor.Run(cmd.Context(), flags, launch)
			if asJSON {
				err = printIndented(cmd.OutOrStdout(), report)
			} else {
				err = printChecks(cmd.OutOrStdout(), report.Checks)
			}
			if err == nil && !report.OK {
				return exitCode(exitUsage)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&launch, "launch", false, "open a session in each configured browser")
	flags.Register(cmd.Flags())
	return cmd
}

func printChecks(out io.Writer, checks []doctor.Check) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, c := range checks {
		fmt.Fprintf(table, "%s\t%s\t%s\n", c.Status, c.Name, printable.Escape(c.Detail))
		if c.Remedy != "" {
			fmt.Fprintf(table, "\t\t→ %s\n", printable.Escape(c.Remedy))
		}
	}
	return table.Flush()
}
