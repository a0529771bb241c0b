package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/net/proxy"

	"github.com/tabrein/tabrein/policy"
)

// upstream is the user's own proxy.
type upstream struct {
	at    policy.Origin
	socks bool
	auth  *proxy.Auth
}

func parseUpstream(u *url.URL) (*upstream, error) {
	if u == nil {
		return nil, nil
	}
	up := &upstream{socks: u.Scheme == "socks5" || u.Scheme == "socks5h"}
	address := u.Scheme + "://" + u.Host
	if up.socks {
		address = "http://" + net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "1080"))
	}
	var err error
	if up.at, err = policy.ParseOrigin(address); err != nil {
		// A malformed URL may hold its password anywhere, so none of it is shown.
		return nil, errors.New("the proxy's address is not valid; write http://HOST:PORT, https://HOST:PORT or socks5://HOST:PORT")
	}
	if u.User != nil {
		password, _ := u.User.Password()
		up.auth = &proxy.Auth{User: u.User.Username(), Password: password}
	}
	return up, nil
}

// authHeader is a whole header line, or "".
func (u *upstream) authHeader() string {
	if u.auth == nil {
		return ""
	}
	return "Proxy-Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(u.auth.User+":"+u.auth.Password)) + "\r\n"
}

// delegates reports whether plain requests go to the upstream as they are.
// Many proxies refuse CONNECT to port 80, so a tunnel is used only to pin an address.
func (p *Proxy) delegates(r route) bool { return p.chains(r) && !p.upstream.socks && !r.publicOnly }

func (p *Proxy) dialUpstream(ctx context.Context) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	at := p.upstream.at
	addrs, err := p.addresses(ctx, route{origin: at})
	if err != nil {
		return nil, errProxyConnection
	}
	conn, err := race(ctx, addrs, p.dial)
	if err != nil {
		return nil, errProxyConnection
	}
	if at.Scheme != "https" {
		return conn, nil
	}
	secure := tls.Client(conn, &tls.Config{ServerName: at.Host, RootCAs: p.roots})
	if err := secure.HandshakeContext(ctx); err != nil {
		conn.Close()
		if errors.As(err, new(*tls.CertificateVerificationError)) {
			return nil, errProxyCert
		}
		return nil, errProxyConnection
	}
	return secure, nil
}

// tunnelUpstream has the user's proxy open a stream to hostPort.
func (p *Proxy) tunnelUpstream(ctx context.Context, hostPort string) (net.Conn, error) {
	conn, err := p.dialUpstream(ctx)
	if err != nil {
		return nil, err
	}
	handshake := p.upstream.connectHTTP
	if p.upstream.socks {
		handshake = p.upstream.connectSOCKS
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	err = handshake(conn, hostPort)
	if !stop() {
		err = errTimedOut
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func (u *upstream) connectHTTP(conn net.Conn, hostPort string) error {
	if _, err := fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n%s\r\n", hostPort, u.authHeader()); err != nil {
		return errTunnel
	}
	// In TLS and HTTP the client speaks first, so nothing may follow the head.
	in := bufio.NewReader(conn)
	res, err := readResponse(in)
	switch {
	case err == nil && res.status == http.StatusProxyAuthRequired:
		return errProxyAuth
	case err != nil || res.status/100 != 2 || in.Buffered() > 0:
		return errTunnel
	}
	return nil
}

func (u *upstream) connectSOCKS(conn net.Conn, hostPort string) error {
	dialer, err := proxy.SOCKS5("tcp", u.at.HostPort(), u.auth, connected{conn})
	if err == nil {
		_, err = dialer.Dial("tcp", hostPort)
	}
	if err != nil {
		return errSOCKS
	}
	return nil
}

// connected gives the SOCKS client a connection that is already open.
type connected struct{ conn net.Conn }

func (c connected) Dial(_, _ string) (net.Conn, error) { return c.conn, nil }
