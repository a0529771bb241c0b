package cli

import (
	"cmp"
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/mcp"
)

func serveHTTP(cmd *cobra.Command, address string, settings config.Settings, cat *catalog.Catalog, o mcp.HTTPOptions) error {
	o.Idle, o.Token = settings.IdleTimeout, cat.HTTPToken
	if _, err := o.Token(); err != nil {
		return fault.Errorf(fault.CredentialUnavailable, "--http needs a bearer token. %s", fault.AsError(err, fault.InvalidArgument).Message).
			WithHint("Set TABREIN_HTTP_TOKEN to one, such as from `openssl rand -hex 32`, or name its source with --http-token-env or http_token.")
	}
	o.NewClient = cat.ForClient

	host, port, err := net.SplitHostPort(address)
	if _, isPort := strconv.Atoi(address); isPort == nil {
		host, port, err = "", address, nil
	}
	var listener net.Listener
	if err == nil {
		listener, err = new(net.ListenConfig).Listen(cmd.Context(), "tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	}
	if err != nil {
		return invalid("--http cannot listen at %.100q: %v.", address, err).WithHint("Give a free PORT, or HOST:PORT.")
	}
	if host != "" && net.ParseIP(host) == nil {
		o.Hosts = append(o.Hosts, host)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Serving MCP at http://%s/mcp\n", listener.Addr())
	if bound, ok := listener.Addr().(*net.TCPAddr); ok && !bound.IP.IsLoopback() {
		warn(cmd, "this is not loopback, and the token travels unencrypted. Put a TLS proxy in front.")
	}
	return mcp.ServeHTTP(cmd.Context(), listener, o)
}
