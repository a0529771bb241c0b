package browser

import (
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/policy"
)

// maxEndpoint is the length in bytes of the longest debugging address.
const maxEndpoint = 2048

// CheckEndpoint reads a debugging address on loopback: a port, host:port, or an http:// or ws://
// URL. It returns http://host:port, or ws://host:port/path. Its errors never repeat a path, which
// is the endpoint's only password.
func CheckEndpoint(text string) (normalURL string, err error) {
	address, err := parseEndpoint(text)
	if err != nil {
		return "", err
	}
	return address.String(), nil
}

func parseEndpoint(text string) (*url.URL, error) {
	refuse := func(format string, args ...any) (*url.URL, error) {
		return nil, invalid("The debugging address "+format+".", args...).
			WithHint("Give --cdp-url a port (9222), http://127.0.0.1:9222, or the ws:// address that the browser printed.")
	}
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return refuse("is empty")
	case len(text) > maxEndpoint:
		return refuse("is longer than %d bytes", maxEndpoint)
	case strings.Trim(strings.TrimPrefix(text, ":"), "0123456789") == "":
		text = "http://127.0.0.1:" + strings.TrimPrefix(text, ":")
	case !strings.Contains(text, "://"):
		text = "http://" + text
	}
	address, err := url.Parse(text)
	if err != nil {
		return refuse("is not a URL")
	}
	host := strings.ToLower(address.Hostname())
	port, err := strconv.ParseUint(address.Port(), 10, 16)
	switch {
	case address.Scheme != "http" && address.Scheme != "ws":
		return refuse("has the scheme %.20q, and only http and ws are supported", address.Scheme)
	case address.User != nil:
		return refuse("holds user info")
	case !policy.IsPlainLoopback(host):
		return nil, invalid("The debugging address names the host %.80q, which is not loopback.", host).
			WithHint("Use 127.0.0.1, [::1] or localhost. For a browser elsewhere, forward its port: ssh -L 9222:127.0.0.1:9222 HOST.")
	case err != nil || port == 0:
		return refuse("needs a port from 1 to 65535")
	}
	normal := &url.URL{Scheme: address.Scheme, Host: net.JoinHostPort(host, strconv.FormatUint(port, 10))}
	path := strings.TrimRight(address.Path, "/")
	switch {
	case address.Scheme == "http" && (address.RawQuery != "" || path != "" && path != "/json" && path != versionPath):
		return refuse("has a path or query, which only a ws:// address may have")
	case strings.HasPrefix(path, "/devtools/page/"):
		return refuse("is that of one tab, not of the browser")
	case address.Scheme == "ws":
		normal.Path, normal.RawPath, normal.RawQuery = address.Path, address.RawPath, address.RawQuery
	}
	return normal, nil
}

// versionPath is where a browser names its WebSocket address.
const versionPath = "/json/version"
