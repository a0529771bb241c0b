package e2e

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	httpToken         = "t0ken-for-the-http-tests"
	sessionsProtocol  = "2025-11-25"
	statelessProtocol = "2026-07-28"
)

// httpServer is a `tabrein mcp --http`.
type httpServer struct {
	t      *testing.T
	url    string
	stderr lockedBuffer
}

func startHTTP(t *testing.T, env []string, flags ...string) *httpServer {
	t.Helper()
	h := &httpServer{t: t}
	cmd := exec.Command(binary, append([]string{"mcp", "--http", "0", "--state-dir", filepath.Join(t.TempDir(), "state")}, flags...)...)
	cmd.Dir, cmd.Stderr, cmd.Env = t.TempDir(), &h.stderr, append(append(os.Environ(), env...), "TABREIN_HTTP_TOKEN="+httpToken)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil || strings.Contains(h.stderr.String(), httpToken) {
			t.Errorf("the server ended with %v:\n%s", err, &h.stderr)
		}
	})
	eventually(t, "the server listens", func() bool {
		h.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+/mcp`).FindString(h.stderr.String())
		return h.url != ""
	})
	return h
}

type withToken struct{}

func (withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+httpToken)
	return http.DefaultTransport.RoundTrip(r)
}

func connectAs(t *testing.T, who *mcp.Client, via mcp.Transport, protocol string) *client {
	t.Helper()
	session, err := who.Connect(t.Context(), via, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &client{t: t, session: session}
}

func plainClient() *mcp.Client {
	return mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, nil)
}

func (h *httpServer) transport(path string) mcp.Transport {
	return &mcp.StreamableClientTransport{Endpoint: h.url + path, HTTPClient: &http.Client{Transport: withToken{}}}
}

func (h *httpServer) connect(path, protocol string) *client {
	h.t.Helper()
	return connectAs(h.t, plainClient(), h.transport(path), protocol)
}

func TestHTTPClientSeesNothingOfAnother(t *testing.T) {
	t.Parallel()
	s, h := newSite(t), startHTTP(t, nil, "--credential-env", "*")
	page := s.page(`Ada's page <input type=password aria-label=Password>`)
	for _, kind := range []struct{ first, second, asked, gets string }{
		{"", "", sessionsProtocol, sessionsProtocol},
		{"", "", statelessProtocol, sessionsProtocol},
		{"/ada", "/bob", statelessProtocol, statelessProtocol},
	} {
		first, second := h.connect(kind.first, kind.asked), h.connect(kind.second, kind.asked)
		if got := first.session.InitializeResult().ProtocolVersion; got != kind.gets {
			t.Errorf("%+v: the protocol is %s", kind, got)
		}
		first.open(page)
		saved := first.must("tab_state", obj{}).match(`(/\S+\.json)`)

		second.must("tab_list", obj{}).has("no sessions")
		second.call("tab_snapshot", obj{}).fails("SESSION_NOT_FOUND")
		second.call("tab_snapshot", obj{"session_id": "main"}).fails("SESSION_NOT_FOUND")
		second.call("tab_open", obj{"storage_state": saved}).fails("POLICY_DENIED")
		second.must("tab_close", obj{"all": true})

		first.must("tab_snapshot", obj{}).has("Ada's page")
		first.call("tab_act", obj{
			"actions": []obj{{"type": "fill", "target": "Password", "credential": "t"}}, "credentials": obj{"t": obj{"env": "TABREIN_HTTP_TOKEN"}},
		}).fails("POLICY_DENIED")
		first.must("tab_open", obj{"storage_state": saved, "session_id": "again"})
		first.must("tab_close", obj{"session_id": "again"})
		_ = first.session.Close()
	}
	// A name outlasts a connection, whatever the protocol.
	h.connect("/ada", sessionsProtocol).must("tab_snapshot", obj{}).has("Ada's page")
}

func TestHTTPClientIsNotShownASecretThatAnotherTyped(t *testing.T) {
	t.Parallel()
	const password = "c0rrect-horse"
	s, h := newSite(t), startHTTP(t, []string{"APP_PASSWORD=" + password}, "--profile", "work", "--credential", "pw=env:APP_PASSWORD")
	page := s.page(`<input type=password aria-label=Password oninput="localStorage.kept = value"><script>document.write('kept: ', localStorage.kept)</script>`)
	first, second := h.connect("", sessionsProtocol), h.connect("", sessionsProtocol)
	first.open(page)
	first.act(obj{"type": "fill", "target": "Password", "credential": "pw"}).ok()
	first.must("tab_close", obj{})
	second.must("tab_open", obj{"url": page}).has("kept: «pw»").lacks(password)
}

func TestHTTPClientsSessionsEndWithIt(t *testing.T) {
	t.Parallel()
	s, h := newSite(t), startHTTP(t, nil)
	s.mux.HandleFunc("/held", func(_ http.ResponseWriter, r *http.Request) {
		s.note("page holds")
		<-r.Context().Done()
		s.note("page ended")
	})
	c := h.connect("", sessionsProtocol)
	c.open(s.page(`<script>new EventSource('/held')</script>`))
	eventually(t, "the page holds its request", func() bool { return slices.Equal(s.take(), []string{"page holds"}) })
	_ = c.session.Close()
	eventually(t, "the page has ended", func() bool { return len(s.take()) > 0 })
}

func TestHTTPNeedsTheTokenAndAKnownHostAndOrigin(t *testing.T) {
	t.Parallel()
	h := startHTTP(t, nil, "--http-host", "tabrein.internal")
	own := strings.TrimSuffix(h.url, "/mcp")
	for _, try := range []struct {
		header, value string
		want          int
	}{
		{"Origin", own, 200}, {"Host", "localhost:1", 200}, {"Host", "Tabrein.internal", 200}, {"Authorization", "bearer " + httpToken, 200},
		{"Authorization", "", 401}, {"Authorization", "Bearer ", 401}, {"Authorization", "Bearer " + httpToken + "x", 401}, {"Authorization", "Basic " + httpToken, 401},
		{"Host", "rebound.example", 403}, {"Host", "localhost.example", 403},
		{"Origin", "https://evil.example", 403}, {"Origin", "null", 403}, {"Origin", "http://127.0.0.1:1", 403},
		{"Mcp-Session-Id", "guessed", 404},
	} {
		body := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}`
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, h.url, strings.NewReader(body))
		req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Authorization": {"Bearer " + httpToken}}
		if req.Header.Set(try.header, try.value); try.header == "Host" {
			req.Host = try.value
		}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := io.ReadAll(resp.Body)
		if _ = resp.Body.Close(); resp.StatusCode != try.want {
			t.Errorf("%s: %s gave %d, want %d: %s", try.header, try.value, resp.StatusCode, try.want, text)
		}
	}

	for _, token := range []string{"", "short"} {
		cmd := boundedCommand(t, binary, "mcp", "--http", "0", "--state-dir", t.TempDir())
		cmd.Env = append(os.Environ(), "TABREIN_HTTP_TOKEN="+token)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "TABREIN_HTTP_TOKEN") {
			t.Errorf("with the token %q: %v\n%s", token, cmd.ProcessState, out)
		}
	}
}
