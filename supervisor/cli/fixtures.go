package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/fixtures"
	"github.com/tabrein/tabrein/internal/fault"
)

func fixturesCommand() *cobra.Command {
	var port uint16
	cmd := &cobra.Command{
		Use:   "fixtures",
		Short: "Serve a small site to try the tools on",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			site, err := fixtures.Start(port)
			if err != nil {
				return fault.Errorf(fault.InvalidArgument, "The site cannot be served: %v.", err).WithHint("Give another --port; 0 picks a free one.")
			}
			defer site.Close()
			fmt.Fprintf(cmd.OutOrStdout(), "Serving %s\nSign in at %[1]s/login as %s with %s. Ctrl-C stops.\n", site.URL, fixtures.User, fixtures.Password)
			<-cmd.Context().Done()
			return nil
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 8765, "listen on this `PORT` of 127.0.0.1; 0 picks a free one")
	return cmd
}
