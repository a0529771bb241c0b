package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/supervisor/internal/background"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/printable"
)

func stopCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "stop",
		Short:             "End this project's background supervisor, with its sessions and flags",
		GroupID:           groupSessions,
		Annotations:       map[string]string{isShell: "true"},
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			project, err := config.FindProject()
			if err != nil {
				return err
			}
			switch wasRunning, failed := background.Stop(cmd.Context(), project.Root); {
			case failed != nil:
				err = failed
			case asJSON:
				_, err = fmt.Fprintf(cmd.OutOrStdout(), `{"ok":true,"stopped":%t}`+"\n", wasRunning)
			case wasRunning:
				_, err = fmt.Fprintln(cmd.OutOrStdout(), "Stopped.")
			default:
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "No background supervisor runs for %s.\n", printable.Strip(project.Root))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func backgroundCommand() *cobra.Command {
	return &cobra.Command{
		Use:    background.Command,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(cmd *cobra.Command, _ []string) error { return background.Serve(cmd.Context(), version()) },
	}
}
