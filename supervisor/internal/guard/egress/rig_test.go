package egress

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/policy"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// Addresses that exist only in the rig's resolver and dialer.
const (
	publicIP  = "203.0.113.1"
	privateIP = "10.0.0.1"
)

// patience turns a hang into a failure.
const patience = 25 * time.Second

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is a proxy on a pretend network: it dials only the test's own servers,
// and notes every lookup, dial and callback.
type rig struct {
	*Proxy
	t testing.TB

	mu      sync.Mutex
	policy  policy.Policy
	names   map[string][]string // publicIP if absent
	servers map[string]string
	log     []string
}

func newRig(t testing.TB, allowed, resources string, change ...func(*Proxy)) *rig {
	t.Helper()
	r := &rig{t: t, names: map[string][]string{}, servers: map[string]string{}}
	r.allow(allowed, resources)
	var err error
	r.Proxy, err = newProxy(Options{
		Policy: func() policy.Policy {
			r.mu.Lock()
			defer r.mu.Unlock()
			return r.policy
		},
		Resolve:   r.resolve,
		OnBlocked: func(o policy.Origin, _ string) { r.note("blocked %s", o) },
		OnFailure: func(o policy.Origin, name string, sent bool) { r.note("failed %s %s sent=%v", o, name, sent) },
	})
	check(t, err)
	r.dial, r.admits = r.dialServer, anyone
	for _, f := range change {
		f(r.Proxy)
	}
	check(t, r.listen())
	t.Cleanup(func() { check(t, r.Close()) })
	return r
}

// anyone spares a test the password, which has tests of its own.
func anyone(request) bool { return true }

func parsePolicy(t testing.TB, allowed, resources string) policy.Policy {
	a, err1 := policy.ParseOrigins(strings.Fields(allowed))
	b, err2 := policy.ParseResources(strings.Fields(resources))
	check(t, errors.Join(err1, err2))
	return policy.Policy{Allowed: a, Resources: b}
}

func (r *rig) allow(allowed, resources string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.policy = parsePolicy(r.t, allowed, resources)
}

func (r *rig) name(host string, addrs ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.names[host] = addrs
}

func (r *rig) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.log = append(r.log, fmt.Sprintf(format, args...))
}

func (r *rig) resolve(_ context.Context, host string) (addrs []netip.Addr, err error) {
	r.note("resolve %s", host)
	r.mu.Lock()
	defer r.mu.Unlock()
	found, ok := r.names[host]
	if !ok {
		found = []string{publicIP}
	}
	for _, s := range found {
		addrs = append(addrs, netip.MustParseAddr(s))
	}
	return addrs, nil
}

func (r *rig) dialServer(ctx context.Context, addr netip.AddrPort) (net.Conn, error) {
	r.note("dial %s", addr)
	r.mu.Lock()
	own, ok := r.servers[addr.String()]
	r.mu.Unlock()
	if !ok {
		return nil, syscall.ECONNREFUSED
	}
	return dialTCP(ctx, netip.MustParseAddrPort(own))
}

// take returns and forgets what was noted.
func (r *rig) take() (log []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	log, r.log = r.log, nil
	return log
}

func (r *rig) want(log ...string) {
	r.t.Helper()
	if got := r.take(); !slices.Equal(got, log) {
		r.t.Errorf("got  %q\nwant %q", got, log)
	}
}

func (r *rig) wantLast(line string) {
	r.t.Helper()
	if got := r.take(); len(got) == 0 || got[len(got)-1] != line {
		r.t.Errorf("got %q, want it to end in %q", got, line)
	}
}

// place puts a listener of the test's at a pretend address.
func (r *rig) place(addr string, l net.Listener) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.servers[addr] = l.Addr().String()
}

// site is a server whose connections the test drives by hand.
type site struct {
	t testing.TB
	*net.TCPListener
}

func (r *rig) site(addr string) site {
	l, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(r.t, err)
	check(r.t, l.SetDeadline(time.Now().Add(patience)))
	r.t.Cleanup(func() { l.Close() })
	r.place(addr, l)
	return site{r.t, l}
}

func (s site) next() *wire {
	s.t.Helper()
	conn, err := s.Accept()
	check(s.t, err)
	return newWire(s.t, conn)
}

// wire is one end of a connection.
type wire struct {
	t testing.TB
	net.Conn
	in *bufio.Reader
}

func newWire(t testing.TB, conn net.Conn) *wire {
	check(t, conn.SetDeadline(time.Now().Add(patience)))
	t.Cleanup(func() { conn.Close() })
	return &wire{t, conn, bufio.NewReader(conn)}
}

func (r *rig) browser() *wire {
	conn, err := net.Dial("tcp", strings.TrimPrefix(r.URL(), "http://"))
	check(r.t, err)
	return newWire(r.t, conn)
}

func (r *rig) connectTo(hostPort string) *wire {
	r.t.Helper()
	return r.browser().send("CONNECT " + hostPort + " HTTP/1.1\r\n\r\n").want("HTTP/1.1 200 Connection established\r\n\r\n")
}

func (w *wire) send(s string) *wire {
	w.t.Helper()
	_, err := io.WriteString(w, s)
	check(w.t, err)
	return w
}

func (w *wire) want(s string) *wire {
	w.t.Helper()
	got := make([]byte, len(s))
	if n, err := io.ReadFull(w.in, got); string(got) != s {
		w.t.Fatalf("got  %.300q, %v\nwant %.300q", got[:n], err, s)
	}
	return w
}

func (w *wire) wantEnd() {
	w.t.Helper()
	if rest, err := io.ReadAll(w.in); len(rest) > 0 || err != nil {
		w.t.Fatalf("got %.300q, %v, want the end", rest, err)
	}
}

// wantNetworkError expects bytes that an HTTP client takes for no response.
func (w *wire) wantNetworkError() {
	w.t.Helper()
	res, err := http.ReadResponse(w.in, nil)
	if err == nil {
		res.Body.Close()
	}
	if err == nil || !strings.Contains(err.Error(), "multiple Content-Length") {
		w.t.Fatalf("got %+v, %v", res, err)
	}
	w.wantEnd()
}

func (w *wire) reset() {
	check(w.t, w.Conn.(*net.TCPConn).SetLinger(0))
	w.Close()
}

// ask is a request as the browser sends it, and asked as its server gets it.
func ask(method, host string) string {
	return method + " http://" + host + "/ HTTP/1.1\r\nHost: " + host + "\r\n\r\n"
}

func asked(method, host string) string {
	return method + " / HTTP/1.1\r\nHost: " + host + "\r\n\r\n"
}

const okResponse = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

// get makes one whole exchange on a new server connection.
func get(browser *wire, s site, host string) (server *wire) {
	s.t.Helper()
	browser.send(ask("GET", host))
	server = s.next().want(asked("GET", host)).send(okResponse)
	browser.want(okResponse)
	return server
}
