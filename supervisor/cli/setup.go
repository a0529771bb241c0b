package cli

import (
	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/install"
)

func setupCommand() *cobra.Command {
	options := install.Options{Browser: browser.Options{Headless: true}}
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Find a browser or install one",
		Long: `Find a browser or install one, then start it to prove that it works.

A browser that is already there is kept. Otherwise the system's package is installed with
apt-get, dnf or brew; each command is shown first, and sudo is used only if you agree. Failing
that, Chrome for Testing's headless shell is downloaded to your cache folder.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.In, options.Out = cmd.InOrStdin(), cmd.OutOrStdout()
			_, err := install.Browser(cmd.Context(), options)
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&options.Yes, "yes", "y", false, "use sudo for the system's package without asking")
	flags.StringVar(&options.Browser.ExecutablePath, "executable-path", "", "check the browser at this `path`, and install nothing")
	flags.BoolVar(&options.Browser.NoSandbox, "no-browser-sandbox", false, "start the browser without Chromium's sandbox")
	return cmd
}
