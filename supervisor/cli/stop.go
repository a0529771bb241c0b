package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/background"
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
			switch wasRunning, lost, failed := background.Stop(cmd.Context(), project.Root); {
			case failed != nil:
				err = failed
				fmt.Fprint(cmd.ErrOrStderr(), lossLines(lost))
			case asJSON:
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(struct {
					OK      bool           `json:"ok"`
					Stopped bool           `json:"stopped"`
					Lost    []catalog.Loss `json:"lost,omitempty"`
				}{true, wasRunning, lost})
			case wasRunning:
				_, err = fmt.Fprint(cmd.OutOrStdout(), "Stopped.\n"+lossLines(lost))
			default:
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "No background supervisor runs for %s.\n", printable.Strip(project.Root))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func lossLines(lost []catalog.Loss) (text string) {
	for _, loss := range lost {
		text += printable.Strip(loss.SessionID+": "+loss.String()) + "\n"
	}
	return text
}

func backgroundCommand() *cobra.Command {
	return &cobra.Command{
		Use:    background.Command,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(cmd *cobra.Command, _ []string) error { return background.Serve(cmd.Context(), version()) },
	}
}
