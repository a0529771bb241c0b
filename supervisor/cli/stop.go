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
	cmd := command("stop", "End this project's background supervisor, with its sessions and flags")
	cmd.GroupID, cmd.Annotations, cmd.ValidArgsFunction = groupSessions, map[string]string{isShell: "true"}, cobra.NoFileCompletions
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		project, err := config.FindProject()
		if err != nil {
			return err
		}
		wasRunning, lost, err := background.Stop(cmd.Context(), project.Root)
		switch {
		case err != nil:
			fmt.Fprint(cmd.ErrOrStderr(), lossLines(lost))
		case *asJSON:
			err = json.NewEncoder(cmd.OutOrStdout()).Encode(struct {
				OK      bool           `json:"ok"`
				Stopped bool           `json:"stopped"`
				Lost    []catalog.Loss `json:"lost,omitempty"`
			}{true, wasRunning, lost})
		case wasRunning:
			_, err = fmt.Fprint(cmd.OutOrStdout(), "Stopped.\n"+lossLines(lost))
		default:
			err = say(cmd, "No background supervisor runs for %s.", printable.Strip(project.Root))
		}
		return err
	}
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
