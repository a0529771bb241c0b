package browser

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gobwas/ws"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/testport"
)

func TestCheckEndpoint(t *testing.T) {
	for text, want := range map[string]string{
		"9222": "http://127.0.0.1:9222", ":9222": "http://127.0.0.1:9222", "LocalHost:09222": "http://localhost:9222",
		"HTTP://[::1]:9222/json/version":           "http://[::1]:9222",
		"ws://127.0.0.1:1/devtools/browser/Ab?k=1": "ws://127.0.0.1:1/devtools/browser/Ab?k=1",
	} {
		if got, err := CheckEndpoint(text + "\n"); got != want {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
	for text, mention := range map[string]string{
		"": "empty", "0": "port", "65536": "port", "localhost": "port", "https://localhost:1": "scheme", "0.0.0.0:1": "not loopback",
		"ws://far.test:1/token": "not loopback", "localhost.far.test:1": "not loopback", "ws://token@localhost:1": "user info",
		"localhost:1/token": "path", "ws://localhost:1/devtools/page/token": "one tab", "ws://localhost:1/%token": "not a URL",
	} {
		_, err := CheckEndpoint(text)
		if wantError(t, err, fault.InvalidArgument, mention); strings.Contains(fmt.Sprint(err), "token") {
			t.Errorf("%v repeats the address", err)
		}
	}
}

// endpoint stands in for a browser, and counts the handshakes that it is asked for.
func endpoint(t *testing.T, version, handshake http.HandlerFunc) (address string, handshakes *atomic.Int32) {
	handshakes = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == versionPath {
			version(w, r)
			return
		}
		handshakes.Add(1)
		handshake(w, r)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), handshakes
}

func allow(w http.ResponseWriter, r *http.Request) {
	if conn, _, _, err := ws.UpgradeHTTP(r, w); err == nil {
		_ = conn.Close()
	}
}

func TestAttachSaysWhyItFailedAndAsksAtMostOnce(t *testing.T) {
	elsewhere, reached := endpoint(t, allow, allow)
	names := func(url string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"webSocketDebuggerUrl": %q}`, url) }
	}
	refuse := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }
	for mention, c := range map[string]struct {
		version, handshake http.HandlerFunc
		asks               int32
	}{
		"did not allow it": {http.NotFound, refuse, 1},
		"HTTP 404":         {http.NotFound, http.NotFound, 1},
		"does not answer":  {http.RedirectHandler("http://"+elsewhere+"/", http.StatusFound).ServeHTTP, allow, 0},
		// This address is not loopback by name, though it would stay on this machine.
		"not ws:// on loopback": {names("ws://" + strings.Replace(elsewhere, "127.0.0.1", "0.0.0.0", 1) + "/"), allow, 0},
	} {
		address, asks := endpoint(t, c.version, c.handshake)
		_, err := Start(t.Context(), Options{Mode: ModeAttach, CDPURL: address}, Places{})
		if !strings.Contains(fmt.Sprint(err), mention) || asks.Load() != c.asks || reached.Load() != 0 {
			t.Errorf("got %v after %d handshakes and %d elsewhere, want %q", err, asks.Load(), reached.Load(), mention)
		}
	}
	address, _ := endpoint(t, names("ws://"+elsewhere+"/"), refuse)
	if p := startAt(t, Options{Mode: ModeAttach, CDPURL: address}, Places{}); p.Ours || p.Pid() != 0 || reached.Load() != 1 {
		t.Errorf("an address on loopback was reached %d times", reached.Load())
	}
	_, err := Start(t.Context(), Options{Mode: ModeAttach, CDPURL: testport.Reserve(t)}, Places{})
	wantUnavailable(t, err, "--remote-debugging-port")

	ctx, cancel := context.WithCancel(t.Context())
	address, _ = endpoint(t, http.NotFound, func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() })
	if _, err := Start(ctx, Options{Mode: ModeAttach, CDPURL: address}, Places{}); !errors.Is(err, context.Canceled) {
		t.Errorf("giving up on the user's answer gave %v", err)
	}
}

func TestAttachFindsTheUsersBrowserPastADeadOnesFile(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("CHROME_CONFIG_HOME", "")
	address, asks := endpoint(t, http.NotFound, allow)
	_, port, _ := net.SplitHostPort(address)
	for name, port := range map[string]string{Chromium: testport.Reserve(t), Brave: port} {
		p, _ := productNamed(name)
		putFile(t, filepath.Join(p.dataDirs()[0], portFileName), port+"\r\n/devtools/browser/id\r\n")
	}
	_, err := Start(t.Context(), Options{Mode: ModeAttach, Product: Edge}, Places{})
	wantUnavailable(t, err, "edge://inspect/#remote-debugging")

	p := startAt(t, Options{Mode: ModeAttach}, Places{})
	check(t, p.Close())
	if <-p.Exited(); p.Path != address || asks.Load() != 1 {
		t.Errorf("attached to %s with %d handshakes", p.Path, asks.Load())
	}
}

func TestAppGetsItsArgumentsAndDesktopButNoSecret(t *testing.T) {
	t.Setenv("TABREIN_SECRET_PW", "hidden")
	t.Setenv("DISPLAY", ":77")
	p := startAt(t, Options{
		Mode: ModeApp, ExecutablePath: script(t, `echo "$@" >&2; env >&2`), Args: []string{"main.js", "--", "file"}, NoSandbox: true,
	}, Places{})
	<-p.Exited()
	said := p.stderr.String()
	if !strings.HasPrefix(said, "main.js --remote-debugging-pipe --no-sandbox -- file\n") || !strings.Contains(said, "DISPLAY=:77") ||
		strings.Contains(said, "hidden") {
		t.Errorf("the app was given:\n%s", said)
	}
	wantUnavailable(t, p.Diagnose(), "quit it first")
}

func TestAppAtAPortIsEndedOnlyByWhoeverStartedIt(t *testing.T) {
	shell, err := Find(Options{Headless: true})
	check(t, err)
	o := Options{Mode: ModeApp, ExecutablePath: wrap(t, shell, keepAll), Args: []string{"--headless"}, CDPURL: testport.Reserve(t)}
	t.Setenv("TMPDIR", newPlaces(t).Scratch)
	first, second := startAt(t, o, Places{}), startAt(t, o, Places{})
	check(t, second.Close())

	conn := cdp.NewConn(first.Transport, nil)
	defer conn.Close()
	_, err = runPage(t.Context(), cdp.Session{Conn: conn})
	check(t, err)
	check(t, first.Close())
	if !first.Ours || second.Ours || first.cmd.Process.Signal(os.Interrupt) == nil {
		t.Errorf("the first is ours: %v, the second: %v, and the app is in state %v", first.Ours, second.Ours, first.cmd.ProcessState)
	}
}

func TestOneConnectionServesEveryNameOfAnAttachedBrowser(t *testing.T) {
	const endpoint = "http://127.0.0.1:9222"
	first := Options{Mode: ModeAttach, CDPURL: endpoint, Headless: true}
	for o, want := range map[*Options]bool{
		{Mode: ModeAttach, CDPURL: endpoint, StartURL: "https://a.example/", NoSandbox: true}: true,
		{Mode: ModeAttach, CDPURL: endpoint, Isolated: true}:                                  false,
		{Mode: ModeAttach, CDPURL: "http://127.0.0.1:9223"}:                                   false,
		{Mode: ModeApp, CDPURL: endpoint, Headless: true}:                                     false,
	} {
		if first.Serves(*o) != want {
			t.Errorf("%+v: want %t", *o, want)
		}
	}
}
