package egress

import (
	"context"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/tabrein/tabrein/policy"
)

// scripted is a connection that says its text and ignores what it is told.
type scripted struct {
	net.Conn
	text io.Reader
}

func (s scripted) Read(p []byte) (int, error)     { return s.text.Read(p) }
func (scripted) Write(p []byte) (int, error)      { return len(p), nil }
func (scripted) Close() error                     { return nil }
func (scripted) SetReadDeadline(time.Time) error  { return nil }
func (scripted) SetWriteDeadline(time.Time) error { return nil }

func FuzzNeverDialsWhatThePolicyForbids(f *testing.F) {
	for _, host := range []string{"a.test", "a.test:81", "b.test", "x.cdn.test", "in.cdn.test", privateIP, "0x7f.1", "[::1]"} {
		f.Add(ask("GET", "a.test")+ask("POST", host), okResponse)
		f.Add("CONNECT "+host+":443 HTTP/1.1\r\n\r\n\x16", "")
		f.Add("CONNECT "+host+":80 HTTP/1.1\r\n\r\nGET", "")
	}
	f.Add("PUT http://a.test HTTP/1.1\r\nHost: a.test\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n",
		"HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n")
	rules := parsePolicy(f, "http://a.test", "https://*.cdn.test")
	f.Fuzz(func(t *testing.T, fromBrowser, fromServer string) {
		p, err := newProxy(Options{
			Policy: func() policy.Policy { return rules },
			Resolve: func(_ context.Context, host string) ([]netip.Addr, error) {
				addr := publicIP
				switch {
				case host == "a.test":
					addr = privateIP
				case !strings.HasSuffix(host, ".cdn.test"):
					t.Errorf("looked up %q", host)
				case strings.HasPrefix(host, "in"):
					addr = privateIP
				}
				return []netip.Addr{netip.MustParseAddr(addr)}, nil
			},
		})
		check(t, err)
		p.admits = anyone
		p.dial = func(_ context.Context, addr netip.AddrPort) (net.Conn, error) {
			if s := addr.String(); s != privateIP+":80" && s != publicIP+":443" {
				t.Errorf("dialled %s", addr)
			}
			return scripted{text: strings.NewReader(fromServer)}, nil
		}
		p.serve(t.Context(), scripted{text: strings.NewReader(fromBrowser)})
	})
}
