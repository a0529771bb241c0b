package policy

import (
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// Origin is a normalised HTTP(S) origin, so == compares as a browser does.
// Get one from ParseOrigin or OriginOf.
type Origin struct {
	Scheme string // "http" or "https"
	Host   string // lower-case ASCII; an IPv6 address has no brackets
	Port   int    // set even when it is the scheme's default
}

// String is what a browser's self.origin gives: "null" for the zero value.
func (o Origin) String() string {
	if o.Host == "" {
		return "null"
	}
	s := o.Scheme + "://" + o.HostPort()
	if o.Port == defaultPort(o.Scheme) {
		return s[:strings.LastIndexByte(s, ':')]
	}
	return s
}

// HostPort is the origin's address in the form that net.Dial takes.
func (o Origin) HostPort() string { return net.JoinHostPort(o.Host, strconv.Itoa(o.Port)) }

// Addr returns the host as an IP address, if it is a literal one.
func (o Origin) Addr() (netip.Addr, bool) {
	addr, err := netip.ParseAddr(o.Host)
	return addr, err == nil
}

// IsLoopback reports whether the host is a loopback address, localhost or a
// name under it.
func (o Origin) IsLoopback() bool {
	if addr, ok := o.Addr(); ok {
		return addr.IsLoopback()
	}
	name := strings.TrimSuffix(o.Host, ".")
	return name == "localhost" || strings.HasSuffix(name, ".localhost")
}

// ParseOrigin reads one entry of a list of origins.
func ParseOrigin(s string) (Origin, error) {
	s = trim(s)
	o, err := parseEntry(s, "")
	if err != nil {
		return Origin{}, err.after(describe(s, "an entry") + " is not an origin")
	}
	return o, nil
}

// parseEntry is told of a wildcard label that was cut from the host, to put it back in its advice.
func parseEntry(s, wildcard string) (Origin, *Error) {
	scheme, rest := cutScheme(s)
	rest, slashes := strings.CutPrefix(rest, "//")
	authority, tail := cutAuthority(rest)
	switch {
	case s == "":
		return Origin{}, &Error{"it is empty", "write one like https://app.example.com"}
	case strings.Contains(authority, "@"):
		return Origin{}, &Error{"it has user info", "remove everything up to the @"}
	case strings.Contains(authority, "*"):
		return Origin{}, &Error{`it has a wildcard`, "list each origin exactly, or put https://*.host in resource_origins"}
	case scheme != "" && !isWebScheme(scheme) && !startsWithHost(s):
		return Origin{}, &Error{"its scheme is not http or https", "write one like https://app.example.com"}
	case scheme == "" || !slashes:
		fix := "one like https://app.example.com"
		if o, _, err := parseAddress(s); err == nil && !strings.Contains(s, "@") {
			fix = o.String()
		}
		return Origin{}, &Error{"it does not start with the scheme http:// or https://", "write " + fix}
	}
	o, err := newOrigin(scheme, authority)
	if err != nil || tail == "" || tail == "/" {
		return o, err
	}
	part, fix := "path", strings.Replace(o.String(), "://", "://"+wildcard, 1)
	switch extra := strings.TrimPrefix(tail, "/"); extra[0] {
	case '?':
		part = "query"
	case '#':
		part = "fragment"
	}
	if strings.Contains(tail, "@") { // what looks like the host may be a user's name
		fix = "only the scheme, host and port"
	}
	return Origin{}, &Error{"it has a " + part + ", and a list cannot limit part of a site", "write " + fix}
}

// IsPlainLoopback reports whether a lower-case host is a loopback address or localhost itself. Unlike
// Origin.IsLoopback it takes no name under localhost, which only a browser is sure to keep from DNS.
func IsPlainLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && addr.IsLoopback() && addr.Zone() == ""
}

// OriginOf returns the origin of a URL as the browser reports it. WebSocket
// URLs count as HTTP(S), and blob: and filesystem: URLs as their inner URL. It
// returns false for an opaque origin or an invalid host.
func OriginOf(url string) (Origin, bool) {
	scheme, rest := cutScheme(url)
	switch scheme {
	case "blob", "filesystem":
		scheme, rest = cutScheme(rest)
	case "ws":
		scheme = "http"
	case "wss":
		scheme = "https"
	}
	rest, slashes := strings.CutPrefix(rest, "//")
	if !isWebScheme(scheme) || !slashes {
		return Origin{}, false
	}
	authority, _ := cutAuthority(rest)
	authority, _, _ = strings.Cut(authority, `\`) // a slash, to a browser
	o, err := newOrigin(scheme, authority[strings.LastIndexByte(authority, '@')+1:])
	return o, err == nil
}

// NamesHost reports whether a URL, as the browser writes it, has an origin of its own. OriginOf
// may still be unable to read that: the browser takes host names that it does not.
func NamesHost(url string) bool {
	url = strings.TrimPrefix(strings.TrimPrefix(url, "blob:"), "filesystem:")
	return strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://")
}

// newOrigin reads host[:port]. Its errors repeat none of the input.
func newOrigin(scheme, hostPort string) (Origin, *Error) {
	host, digits := hostPort, ""
	if i := strings.LastIndexByte(hostPort, ':'); i > strings.LastIndexByte(hostPort, ']') {
		host, digits = hostPort[:i], hostPort[i+1:]
	}
	host, err := normalHost(host)
	if err != nil {
		return Origin{}, err
	}
	o := Origin{Scheme: scheme, Host: host, Port: defaultPort(scheme)}
	if digits != "" {
		port, err := strconv.ParseUint(digits, 10, 16)
		if err != nil || port == 0 {
			return Origin{}, &Error{"its port is not valid", "use a number from 1 to 65535"}
		}
		o.Port = int(port)
	}
	return o, nil
}

func defaultPort(scheme string) int {
	if scheme == "https" {
		return 443
	}
	return 80
}

func isWebScheme(scheme string) bool { return scheme == "http" || scheme == "https" }

// cutScheme returns the lower-case scheme and what follows its colon, or ""
// and all of s.
func cutScheme(s string) (scheme, rest string) {
	for i, c := range []byte(s) {
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
		case i > 0 && ('0' <= c && c <= '9' || c == '+' || c == '-' || c == '.'):
		case i > 0 && c == ':':
			return strings.ToLower(s[:i]), s[i+1:]
		default:
			return "", s
		}
	}
	return "", s
}

func cutAuthority(s string) (authority, tail string) {
	if i := strings.IndexAny(s, "/?#"); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}
