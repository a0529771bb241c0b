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
	for _, warning := range settings.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "tabrein:", warning)
	}
	return settings, err
}
