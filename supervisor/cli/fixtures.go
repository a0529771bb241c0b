package cli

import (
	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/fixtures"
)

func fixturesCommand() *cobra.Command {
	cmd := command("fixtures", "Serve a small site to try the tools on")
	port := cmd.Flags().Uint16("port", 8765, "listen on this `PORT` of 127.0.0.1; 0 picks a free one")
	cmd.RunE = func(*cobra.Command, []string) error {
		site, err := fixtures.Start(*port)
		if err != nil {
			return invalid("The site cannot be served: %v.", err).WithHint("Give another --port; 0 picks a free one.")
		}
		defer site.Close()
		_ = say(cmd, "Serving %s\nSign in at %[1]s/login as %s with %s. Ctrl-C stops.", site.URL, fixtures.User, fixtures.Password)
		<-cmd.Context().Done()
		return nil
	}
	return cmd
}
