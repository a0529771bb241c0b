package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/supervisor/internal/config"
)

// loadSettings reads every layer, and tells the operator what was ignored.
func loadSettings(cmd *cobra.Command, flags config.Flags) (config.Settings, error) {
	flags.Ambient = true
	settings, err := config.Load(flags)
	warnOfSettings(cmd, settings.Warnings)
	return settings, err
}

func warnOfSettings(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "tabrein:", warning)
	}
}
