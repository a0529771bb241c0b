package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/setup/doctor"
)

func doctorCommand() *cobra.Command {
	cmd := command("doctor", "Check the browser, confinement, settings and provider")
	cmd.Long = cmd.Short + `, and say how to mend each fault.

It starts no browser unless --launch is given, contacts no model service, and shows no secret.
The exit code is 2 if a check failed; a warning leaves it 0.`
	asJSON := jsonFlag(cmd)
	launch := cmd.Flags().Bool("launch", false, "open a session in each configured browser")
	var flags config.Flags
	flags.Register(cmd.Flags())
	cmd.RunE = func(*cobra.Command, []string) (err error) {
		report := doctor.Run(cmd.Context(), flags, *launch)
		if *asJSON {
			err = printJSON(cmd.OutOrStdout(), report, "  ")
		} else {
			err = printChecks(cmd.OutOrStdout(), report.Checks)
		}
		if err == nil && !report.OK {
			return exitCode(exitUsage)
		}
		return err
	}
	return cmd
}

func printChecks(out io.Writer, checks []doctor.Check) error {
	table := newTable(out)
	for _, c := range checks {
		fmt.Fprintf(table, "%s\t%s\t%s\n", c.Status, c.Name, printable.Escape(c.Detail))
		if c.Remedy != "" {
			fmt.Fprintf(table, "\t\t→ %s\n", printable.Escape(c.Remedy))
		}
	}
	return table.Flush()
}
