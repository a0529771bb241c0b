package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/terminal"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/mcp"
	"github.com/tabrein/tabrein/supervisor/internal/front/task"
)

func mcpCommand() *cobra.Command {
	var flags config.Flags
	var address string
	var hosts []string
	output, tools := newChoice("text", "json"), newChoice("all", "core")
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the tools to an MCP client on stdio, or over HTTP",
		Example: `  tabrein mcp --allow-origin https://app.example.com \
    --credential password=env:APP_PASSWORD@https://app.example.com
  TABREIN_HTTP_TOKEN=$(openssl rand -hex 32) tabrein mcp --http 8931`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := loadSettings(cmd, flags)
			if err != nil {
				return err
			}
			cat, err := catalog.New(settings, "", task.Offer)
			if err != nil {
				return err
			}
			defer cat.Close()
			cat.SetVia("mcp")
			options := mcp.Options{Version: version(), JSON: output.value == "json", CoreOnly: tools.value == "core"}
			options.Start = config.Server{Settings: settings, Flags: flags}
			options.Warn = func(warnings []string) { warn(cmd, warnings...) }
			if cmd.Flags().Changed("http") {
				err := serveHTTP(cmd, address, settings, cat, mcp.HTTPOptions{Options: options, Hosts: hosts})
				return errors.Join(err, cat.Close())
			}
			if terminal.Is(cmd.InOrStdin()) {
				fmt.Fprintln(cmd.ErrOrStderr(), "Waiting for an MCP client on stdin. Ctrl-C stops; `tabrein demo` shows the tools at work.")
			}
			return mcp.Serve(cmd.Context(), cat, cmd.InOrStdin(), cmd.OutOrStdout(), options)
		},
	}
	flags.Register(cmd.Flags())
	cmd.Flags().Var(output, "output", "the form of replies")
	cmd.Flags().Var(tools, "tools", "which tools to offer")
	cmd.Flags().StringVar(&address, "http", "", "serve streamable HTTP at `ADDR`: a port on loopback, or HOST:PORT")
	cmd.Flags().StringArrayVar(&hosts, "http-host", nil, "also answer to the host `NAME`, as behind a proxy (repeatable)")
	return cmd
}

// choice is a flag that takes one of a few words. The first is its default.
type choice struct {
	value string
	valid []string
}

func newChoice(valid ...string) *choice { return &choice{valid[0], valid} }

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.valid, "|") }

func (c *choice) Set(word string) error {
	if word = strings.ToLower(word); !slices.Contains(c.valid, word) {
		return fmt.Errorf("use %s", strings.Join(c.valid, " or "))
	}
	c.value = word
	return nil
}
