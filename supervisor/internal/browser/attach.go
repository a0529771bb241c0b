package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gobwas/ws"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
)

const (
	// approvalTimeout is how long the user has to allow a connection. Clients give up on a call soon after.
	approvalTimeout = 50 * time.Second
	// versionTimeout and maxVersion bound the answer from versionPath.
	versionTimeout = 10 * time.Second
	maxVersion     = 64 << 10
	// portFileName is where a browser with debugging on writes its port and path.
	portFileName = "DevToolsActivePort"
	// browserPath is served by a browser that asks its user, in place of versionPath.
	browserPath = "/devtools/browser"
)

// errSilent means that nothing listens at an address, so that nobody has been asked anything.
var errSilent = errors.New("nothing listens there")

func attach(ctx context.Context, o Options) (*Process, error) {
	if o.CDPURL == "" {
		return attachToUsers(ctx, o)
	}
	address, err := parseEndpoint(o.CDPURL)
	if err != nil {
		return nil, err
	}
	p, err := attachTo(ctx, address)
	if errors.Is(err, errSilent) {
		return nil, unavailable("No browser listens at %s.", address.Host).
			WithHint("Start one with --remote-debugging-port=%s and a --user-data-dir of its own, or correct --cdp-url.", address.Port())
	}
	return p, err
}

// attachToUsers connects to the first of the user's browsers that has debugging on. A dead browser
// leaves its file behind.
func attachToUsers(ctx context.Context, o Options) (*Process, error) {
	wanted, err := productNamed(o.Product)
	if err != nil {
		return nil, err
	}
	dirs, where := []string{o.UserDataDir}, " in "+o.UserDataDir
	if o.UserDataDir == "" {
		dirs, where = nil, ""
		for _, p := range products() {
			if wanted.name == "" || wanted.name == p.name {
				dirs = append(dirs, p.dataDirs()...)
			}
		}
	}
	for _, dir := range dirs {
		if address := readPortFile(dir); address != nil {
			if p, err := attachTo(ctx, address); !errors.Is(err, errSilent) {
				return p, err
			}
		}
	}
	return nil, unavailable("No running %s with debugging on was found%s.", cmp.Or(wanted.title, "browser"), where).
		WithHint("Ask the user to start it and switch debugging on at %s://inspect/#remote-debugging (version 144 or later), then try again.",
			cmp.Or(wanted.scheme, "chrome"))
}

// readPortFile returns nil unless dir names an endpoint.
func readPortFile(dir string) *url.URL {
	lines := strings.Fields(string(userfile.Head(filepath.Join(dir, portFileName), maxEndpoint)))
	if len(lines) != 2 || !strings.HasPrefix(lines[1], "/") {
		return nil
	}
	address, _ := parseEndpoint("ws://127.0.0.1:" + lines[0] + lines[1])
	return address
}

func attachTo(ctx context.Context, address *url.URL) (*Process, error) {
	transport, err := connect(ctx, address)
	if err != nil {
		return nil, err
	}
	p := &Process{Transport: transport, Path: address.Host, exited: make(chan struct{})}
	p.close = sync.OnceValue(func() error {
		defer close(p.exited)
		_ = transport.Close() // The browser may have hung up first.
		return nil
	})
	return p, nil
}

// connect makes one WebSocket handshake and no more, since each may ask the user.
func connect(ctx context.Context, address *url.URL) (transport cdp.Transport, err error) {
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()
	if address.Scheme == "http" {
		if address, err = discover(ctx, address); err != nil {
			return nil, err
		}
	}
	waiting, cancel := context.WithTimeout(ctx, approvalTimeout)
	defer cancel()
	conn, err := dialLoopback(waiting, "tcp", address.Host)
	if err != nil {
		return nil, err
	}
	transport, err = cdp.ClientSocket(waiting, conn, address.String())
	status, answered := errors.AsType[ws.StatusError](err)
	switch {
	case err == nil:
		return transport, nil
	case waiting.Err() != nil:
		return nil, unavailable("The browser at %s did not accept the connection within %v.", address.Host, approvalTimeout).
			WithHint("It is probably asking the user. Have them choose Allow in its window when you try again.")
	case answered && status == http.StatusForbidden:
		return nil, unavailable("The browser at %s refused the connection: the user did not allow it.", address.Host).
			WithHint("Do not try again unless the user wants it; each try asks them.")
	case answered:
		return nil, unavailable("What listens at %s has no such debugging endpoint (HTTP %d).", address.Host, int(status)).
			WithHint("A browser's ws:// address changes when it restarts. Check that debugging is on, and give --cdp-url only the port.")
	}
	return nil, errNoEndpoint(address)
}

func errNoEndpoint(address *url.URL) error {
	return unavailable("What listens at %s does not answer as a browser's debugging endpoint.", address.Host).
		WithHint("Check the port, and that the browser is running with debugging on.")
}

// discover asks an HTTP endpoint for its WebSocket address. It uses no proxy, and follows no redirect.
func discover(ctx context.Context, address *url.URL) (*url.URL, error) {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address.Host+versionPath, nil)
	if err != nil {
		return nil, errNoEndpoint(address)
	}
	direct := http.Transport{DialContext: dialLoopback, DisableKeepAlives: true, MaxResponseHeaderBytes: maxVersion}
	response, err := direct.RoundTrip(request)
	if errors.Is(err, errSilent) {
		return nil, errSilent
	}
	if err != nil {
		return nil, errNoEndpoint(address)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return &url.URL{Scheme: "ws", Host: address.Host, Path: browserPath}, nil
	}
	var version struct {
		URL string `json:"webSocketDebuggerUrl"`
	}
	err = json.NewDecoder(io.LimitReader(response.Body, maxVersion)).Decode(&version)
	if err != nil || response.StatusCode != http.StatusOK || version.URL == "" {
		return nil, errNoEndpoint(address)
	}
	named, err := parseEndpoint(version.URL)
	if err != nil || named.Scheme != "ws" {
		return nil, fault.Errorf(fault.PolicyDenied, "The endpoint at %s names an address that is not ws:// on loopback.", address.Host).
			WithHint("If the port is forwarded, give --cdp-url the ws:// address with the forwarded host and port.")
	}
	return named, nil
}

// dialLoopback never resolves a name, so no hosts file or DNS server can lead localhost elsewhere.
func dialLoopback(ctx context.Context, network, hostPort string) (net.Conn, error) {
	host, port, _ := net.SplitHostPort(hostPort)
	hosts := []string{host}
	if host == "localhost" {
		hosts = []string{"127.0.0.1", "::1"}
	}
	for _, host := range hosts {
		if conn, err := new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(host, port)); err == nil {
			return conn, nil
		}
	}
	return nil, errSilent
}
