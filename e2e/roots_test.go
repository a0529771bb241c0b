//nolint:staticcheck // Roots are deprecated, and clients still have nothing else.
package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// editor starts its servers in the home folder, and names its projects as roots.
type editor struct {
	*mcp.Client
	t      *testing.T
	home   string
	stderr lockedBuffer
}

func newEditor(t *testing.T) *editor { return &editor{Client: plainClient(), t: t, home: t.TempDir()} }

func (e *editor) env() []string {
	return []string{"XDG_CONFIG_HOME=" + e.home + "/config", "APP_PASSWORD=correct-horse-battery"}
}

func (e *editor) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), e.env()...), &e.stderr
	return cmd
}

// project makes a folder with those settings.
func (e *editor) project(trusted bool, format string, args ...any) (dir string) {
	dir = e.t.TempDir()
	plantFile(e.t, filepath.Join(dir, ".tabrein", "config.json"), fmt.Sprintf(format, args...), 0o600)
	if trusted {
		if err := e.command(dir, "config", "trust", "--yes").Run(); err != nil {
			e.t.Fatalf("%v: %s", err, &e.stderr)
		}
	}
	return dir
}

func (e *editor) show(dirs ...string) *editor {
	for _, dir := range dirs {
		e.AddRoots(&mcp.Root{URI: "file://" + dir})
	}
	return e
}

func (e *editor) start(protocol string, flags ...string) *client {
	cmd := e.command(e.home, append([]string{"mcp", "--state-dir", e.t.TempDir()}, flags...)...)
	return connectAs(e.t, e.Client, &mcp.CommandTransport{Command: cmd}, protocol)
}

// overEachTransport runs a test with each way that an editor can connect.
func overEachTransport(t *testing.T, test func(t *testing.T, e *editor, connect func() *client)) {
	for _, protocol := range []string{sessionsProtocol, statelessProtocol} {
		t.Run("stdio "+protocol, func(t *testing.T) {
			t.Parallel()
			e := newEditor(t)
			test(t, e, func() *client { return e.start(protocol) })
		})
		t.Run("HTTP "+protocol, func(t *testing.T) {
			t.Parallel()
			e := newEditor(t)
			test(t, e, func() *client { return connectAs(t, e.Client, startHTTP(t, e.env()).transport("/ada"), protocol) })
		})
	}
}

const withPassword = `{"allowed_origins": [%q], "credentials": {"pw": {"env": "APP_PASSWORD"}}}`

func TestProjectUnderTheClientsRootsGivesTheSettings(t *testing.T) {
	t.Parallel()
	overEachTransport(t, func(t *testing.T, e *editor, connect func() *client) {
		s, next, outside := newSite(t), newSite(t), newSite(t)
		first := e.project(true, withPassword, s.URL)
		e.show(first)
		c := connect()
		c.call("tab_open", obj{"url": outside.URL}).fails("ORIGIN_BLOCKED")
		c.open(s.page(`<input type=password aria-label=Password oninput="saw(value); after(value)">`))
		c.act(obj{"type": "fill", "target": "Password", "credential": "pw"}).ok().lacks("correct-horse")
		s.saw("correct-horse-battery")

		// A folder without settings changes nothing.
		e.show(t.TempDir())
		c.must("tab_navigate", obj{"url": s.page("")})

		e.RemoveRoots("file://" + first)
		e.show(e.project(false, withPassword, next.URL))
		eventually(t, "the change has arrived", func() bool { return c.call("tab_navigate", obj{"url": s.page("")}).failed })
		c.call("tab_snapshot", obj{}).fails("POLICY_DENIED").has("folders have changed", "tab_close")
		c.must("tab_state", obj{})
		c.must("tab_close", obj{})
		c.call("tab_open", obj{"url": s.URL}).fails("ORIGIN_BLOCKED")
		c.open(next.page(`<input type=password aria-label=Password oninput="saw(value)">`))
		if !c.act(obj{"type": "fill", "target": "Password", "credential": "pw"}).failed {
			t.Error("an untrusted project gave a credential")
		}
		next.saw()
		outside.wantReached(false)
	})
}

func TestBrokenProjectFileUnderARootStopsEveryCallUntilItIsMended(t *testing.T) {
	t.Parallel()
	overEachTransport(t, func(t *testing.T, e *editor, connect func() *client) {
		s := newSite(t)
		dir := e.project(false, `{"allowed_origins": [`)
		e.AddRoots(&mcp.Root{URI: dir}) // as Cursor names it
		c := connect()
		for range 2 {
			c.call("tab_open", obj{"url": s.URL}).fails("INVALID_ARGUMENT").has("config.json")
		}
		s.wantReached(false)
		plantFile(t, filepath.Join(dir, ".tabrein", "config.json"), fmt.Sprintf(`{"allowed_origins": [%q]}`, s.URL), 0o600)
		c.must("tab_list", obj{}).has("allowed origins: " + s.URL)
	})
}

func TestEveryRootNarrowsAndOneTrustedProjectGivesTheRest(t *testing.T) {
	t.Parallel()
	e := newEditor(t)
	e.show(
		e.project(false, `{"allowed_origins": ["https://a.example", "https://b.example", "https://c.example"]}`),
		e.project(true, `{"allowed_origins": ["https://b.example", "https://c.example", "https://d.example"],
			"credentials": {"first": {"env": "APP_PASSWORD"}}}`),
		e.project(true, `{"allowed_origins": "*", "script": "off", "credentials": {"second": {"env": "APP_PASSWORD"}}}`),
	)
	r := e.start(sessionsProtocol, "--output", "json").must("tab_list", obj{})
	r.has(`"allowed_origins":["https://b.example","https://c.example"]`, `"script":"off"`)
	if names := r.at("credentials").([]any); len(names) != 1 {
		t.Errorf("the credentials are %v", names)
	}
	eventually(t, "the other's are said to be ignored", func() bool { return strings.Contains(e.stderr.String(), "ignored: credentials") })
}

func TestRootCannotWidenWhatTheOperatorGave(t *testing.T) {
	t.Parallel()
	e := newEditor(t)
	e.show(e.project(true, `{"allowed_origins": ["https://a.example", "https://b.example"],
		"credentials": {"pw": {"env": "APP_PASSWORD"}}}`))
	list := func(env []string, flags ...string) reply {
		h := startHTTP(t, append(e.env(), env...), flags...)
		return connectAs(t, e.Client, h.transport(""), sessionsProtocol).must("tab_list", obj{})
	}
	list([]string{"TABREIN_ALLOWED_ORIGINS=https://a.example"}).has("a.example", "pw").lacks("b.example")
	list(nil, "--upload-dir", t.TempDir()).has("b.example").lacks("credentials: pw")
}

func TestClientThatDoesNotNameItsRootsGetsNothingDone(t *testing.T) {
	t.Parallel()
	for _, silent := range []bool{true, false} {
		s, e := newSite(t), newEditor(t)
		var answers atomic.Bool
		e.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
				if method != "roots/list" || answers.Load() {
					return next(ctx, method, req)
				}
				if silent {
					<-ctx.Done()
				}
				return nil, errors.New("not now")
			}
		})
		dir := e.project(false, `{"allowed_origins": [%q]}`, s.URL)
		c := e.show(dir).start(sessionsProtocol)
		c.call("tab_open", obj{"url": s.URL}).fails("POLICY_DENIED").has("roots", "--config")
		s.wantReached(false)
		e.start(sessionsProtocol, "--config", dir+"/.tabrein/config.json").must("tab_list", obj{}).has(s.URL)
		answers.Store(true)
		eventually(t, "the client has answered", func() bool { return strings.Contains(c.call("tab_list", obj{}).text, s.URL) })
	}
}

func TestProjectUnderARootGivesItsModelAndStateFolder(t *testing.T) {
	t.Parallel()
	e, s := newEditor(t), newSite(t)
	dir := e.project(true, `{"state_dir": "state", "browser": {"profile": "work"},
		"provider": {"kind": "ollama", "model": "any", "endpoint": %q}}`, s.URL)
	via := &mcp.CommandTransport{Command: e.command(e.home, "mcp"), TerminateDuration: patience}
	c := connectAs(t, e.show(dir).Client, via, sessionsProtocol)
	eventually(t, "the task tools are listed", func() bool {
		listed, err := c.session.ListTools(t.Context(), nil)
		return err == nil && slices.ContainsFunc(listed.Tools, func(tool *mcp.Tool) bool { return tool.Name == "task_start" })
	})
	c.open(s.page(""))
	if found, _ := filepath.Glob(dir + "/state/profiles/work*"); len(found) == 0 {
		t.Error("the profile is not in the project's state folder")
	}
}
