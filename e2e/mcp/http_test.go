package mcp_test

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

	. "github.com/tabrein/tabrein/e2e/internal/harness"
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
	stderr LockedBuffer
}

func startHTTP(t *testing.T, env []string, flags ...string) *httpServer {
	t.Helper()
	h := &httpServer{t: t}
	cmd := exec.Command(Binary, append([]string{"mcp", "--http", "0", "--state-dir", filepath.Join(t.TempDir(), "state")}, flags...)...)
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
	Eventually(t, "the server listens", func() bool {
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

func connectAs(t *testing.T, who *mcp.Client, via mcp.Transport, protocol string) *Client {
	t.Helper()
	session, err := who.Connect(t.Context(), via, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &Client{T: t, Session: session}
}

func plainClient() *mcp.Client {
	return mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, nil)
}

func (h *httpServer) transport(path string) mcp.Transport {
	return &mcp.StreamableClientTransport{Endpoint: h.url + path, HTTPClient: &http.Client{Transport: withToken{}}}
}

func (h *httpServer) connect(path, protocol string) *Client {
	h.t.Helper()
	return connectAs(h.t, plainClient(), h.transport(path), protocol)
}

func TestHTTPClientSeesNothingOfAnother(t *testing.T) {
	t.Parallel()
	s, h := NewSite(t), startHTTP(t, nil, "--credential-env", "*")
	page := s.Page(`Ada's page <input type=password aria-label=Password>`)
	for _, kind := range []struct{ first, second, asked, gets string }{
		{"", "", sessionsProtocol, sessionsProtocol},
		{"", "", statelessProtocol, sessionsProtocol},
		{"/ada", "/bob", statelessProtocol, statelessProtocol},
	} {
		first, second := h.connect(kind.first, kind.asked), h.connect(kind.second, kind.asked)
		if got := first.Session.InitializeResult().ProtocolVersion; got != kind.gets {
			t.Errorf("%+v: the protocol is %s", kind, got)
		}
		first.Open(page)
		saved := first.Must("tab_state", Obj{}).Match(`(/\S+\.json)`)

		second.Must("tab_list", Obj{}).Has("no sessions")
		second.Call("tab_snapshot", Obj{}).Fails("SESSION_NOT_FOUND")
		second.Call("tab_snapshot", Obj{"session_id": "main"}).Fails("SESSION_NOT_FOUND")
		second.Call("tab_open", Obj{"storage_state": saved}).Fails("POLICY_DENIED")
		second.Must("tab_close", Obj{"all": true})

		first.Must("tab_snapshot", Obj{}).Has("Ada's page")
		first.Call("tab_act", Obj{
			"actions": []Obj{{"type": "fill", "target": "Password", "credential": "t"}}, "credentials": Obj{"t": Obj{"env": "TABREIN_HTTP_TOKEN"}},
		}).Fails("POLICY_DENIED")
		first.Must("tab_open", Obj{"storage_state": saved, "session_id": "again"})
		first.Must("tab_close", Obj{"session_id": "again"})
		_ = first.Session.Close()
	}
	// A name outlasts a connection, whatever the protocol.
	h.connect("/ada", sessionsProtocol).Must("tab_snapshot", Obj{}).Has("Ada's page")
}

func TestHTTPClientIsNotShownASecretThatAnotherTyped(t *testing.T) {
	t.Parallel()
	const password = "c0rrect-horse"
	s, h := NewSite(t), startHTTP(t, []string{"APP_PASSWORD=" + password}, "--profile", "work", "--credential", "pw=env:APP_PASSWORD")
	page := s.Page(`<input type=password aria-label=Password oninput="localStorage.kept = value">` +
		`<script>document.write('kept: ', localStorage.kept)</script>`)
	first, second := h.connect("", sessionsProtocol), h.connect("", sessionsProtocol)
	first.Open(page)
	first.Act(Obj{"type": "fill", "target": "Password", "credential": "pw"}).OK()
	first.Must("tab_close", Obj{})
	second.Must("tab_open", Obj{"url": page}).Has("kept: «pw»").Lacks(password)
}

func TestHTTPClientsSessionsEndWithIt(t *testing.T) {
	t.Parallel()
	s, h := NewSite(t), startHTTP(t, nil)
	s.Mux.HandleFunc("/held", func(_ http.ResponseWriter, r *http.Request) {
		s.Note("page holds")
		<-r.Context().Done()
		s.Note("page ended")
	})
	c := h.connect("", sessionsProtocol)
	c.Open(s.Page(`<script>new EventSource('/held')</script>`))
	Eventually(t, "the page holds its request", func() bool { return slices.Equal(s.Take(), []string{"page holds"}) })
	_ = c.Session.Close()
	Eventually(t, "the page has ended", func() bool { return len(s.Take()) > 0 })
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
		{"Authorization", "", 401}, {"Authorization", "Bearer ", 401},
		{"Authorization", "Bearer " + httpToken + "x", 401}, {"Authorization", "Basic " + httpToken, 401},
		{"Host", "rebound.example", 403}, {"Host", "localhost.example", 403},
		{"Origin", "https://evil.example", 403}, {"Origin", "null", 403}, {"Origin", "http://127.0.0.1:1", 403},
		{"Mcp-Session-Id", "guessed", 404},
	} {
		body := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
			`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}`
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, h.url, strings.NewReader(body))
		req.Header = http.Header{
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Authorization": {"Bearer " + httpToken},
		}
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
		cmd := BoundedCommand(t, Binary, "mcp", "--http", "0", "--state-dir", t.TempDir())
		cmd.Env = append(os.Environ(), "TABREIN_HTTP_TOKEN="+token)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "TABREIN_HTTP_TOKEN") {
			t.Errorf("with the token %q: %v\n%s", token, cmd.ProcessState, out)
		}
	}
}

func TestAnIdleHTTPClientKeepsItsUnsavedInput(t *testing.T) {
	t.Parallel()
	s, h := NewSite(t), startHTTP(t, nil, "--idle-timeout-ms", IdleMS)
	page := s.Page(`<input aria-label=Draft>`)
	var clients []*Client
	for path, protocol := range map[string]string{"": sessionsProtocol, "/ada": statelessProtocol} {
		c := h.connect(path, protocol)
		c.Open(page)
		c.Act(Fill("Draft", "kept")).OK()
		clients = append(clients, c)
	}
	OutliveTheIdle(h.connect("/control", statelessProtocol))
	for _, c := range clients {
		c.Must("tab_snapshot", Obj{}).Has("kept")
	}
}
