package mcp_test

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

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// editor starts its servers in the home folder, and names its projects as roots.
type editor struct {
	*mcp.Client
	t      *testing.T
	home   string
	stderr LockedBuffer
}

func newEditor(t *testing.T) *editor { return &editor{Client: plainClient(), t: t, home: t.TempDir()} }

func (e *editor) env() []string {
	return []string{"XDG_CONFIG_HOME=" + e.home + "/config", "APP_PASSWORD=correct-horse-battery"}
}

func (e *editor) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(Binary, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), e.env()...), &e.stderr
	return cmd
}

// project makes a folder with those settings.
func (e *editor) project(trusted bool, format string, args ...any) (dir string) {
	dir = e.t.TempDir()
	PlantFile(e.t, filepath.Join(dir, ".tabrein", "config.json"), fmt.Sprintf(format, args...), 0o600)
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

func (e *editor) start(protocol string, flags ...string) *Client {
	cmd := e.command(e.home, append([]string{"mcp", "--state-dir", e.t.TempDir()}, flags...)...)
	return connectAs(e.t, e.Client, &mcp.CommandTransport{Command: cmd}, protocol)
}

// overEachTransport runs a test with each way that an editor can connect.
func overEachTransport(t *testing.T, test func(t *testing.T, e *editor, connect func() *Client)) {
	for _, protocol := range []string{sessionsProtocol, statelessProtocol} {
		t.Run("stdio "+protocol, func(t *testing.T) {
			t.Parallel()
			e := newEditor(t)
			test(t, e, func() *Client { return e.start(protocol) })
		})
		t.Run("HTTP "+protocol, func(t *testing.T) {
			t.Parallel()
			e := newEditor(t)
			test(t, e, func() *Client { return connectAs(t, e.Client, startHTTP(t, e.env()).transport("/ada"), protocol) })
		})
	}
}

const withPassword = `{"allowed_origins": [%q], "credentials": {"pw": {"env": "APP_PASSWORD"}}}`

func TestProjectUnderTheClientsRootsGivesTheSettings(t *testing.T) {
	t.Parallel()
	overEachTransport(t, func(t *testing.T, e *editor, connect func() *Client) {
		s, next, outside := NewSite(t), NewSite(t), NewSite(t)
		first := e.project(true, withPassword, s.URL)
		e.show(first)
		c := connect()
		c.Call("tab_open", Obj{"url": outside.URL}).Fails("ORIGIN_BLOCKED")
		c.Open(s.Page(`<input type=password aria-label=Password oninput="saw(value); after(value)">`))
		c.Act(Obj{"type": "fill", "target": "Password", "credential": "pw"}).OK().Lacks("correct-horse")
		s.Saw("correct-horse-battery")

		// A folder without settings changes nothing.
		e.show(t.TempDir())
		c.Must("tab_navigate", Obj{"url": s.Page("")})

		e.RemoveRoots("file://" + first)
		e.show(e.project(false, withPassword, next.URL))
		Eventually(t, "the change has arrived", func() bool { return c.Call("tab_navigate", Obj{"url": s.Page("")}).Failed })
		c.Call("tab_snapshot", Obj{}).Fails("POLICY_DENIED").Has("folders have changed", "tab_close")
		c.Must("tab_state", Obj{})
		c.Must("tab_close", Obj{})
		c.Call("tab_open", Obj{"url": s.URL}).Fails("ORIGIN_BLOCKED")
		c.Open(next.Page(`<input type=password aria-label=Password oninput="saw(value)">`))
		if !c.Act(Obj{"type": "fill", "target": "Password", "credential": "pw"}).Failed {
			t.Error("an untrusted project gave a credential")
		}
		next.Saw()
		outside.WantReached(false)
	})
}

func TestBrokenProjectFileUnderARootStopsEveryCallUntilItIsMended(t *testing.T) {
	t.Parallel()
	overEachTransport(t, func(t *testing.T, e *editor, connect func() *Client) {
		s := NewSite(t)
		dir := e.project(false, `{"allowed_origins": [`)
		e.AddRoots(&mcp.Root{URI: dir}) // as Cursor names it
		c := connect()
		for range 2 {
			c.Call("tab_open", Obj{"url": s.URL}).Fails("INVALID_ARGUMENT").Has("config.json")
		}
		s.WantReached(false)
		PlantFile(t, filepath.Join(dir, ".tabrein", "config.json"), fmt.Sprintf(`{"allowed_origins": [%q]}`, s.URL), 0o600)
		c.Must("tab_list", Obj{}).Has("allowed origins: " + s.URL)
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
	r := e.start(sessionsProtocol, "--output", "json").Must("tab_list", Obj{})
	r.Has(`"allowed_origins":["https://b.example","https://c.example"]`, `"script":"off"`)
	if names := r.At("credentials").([]any); len(names) != 1 {
		t.Errorf("the credentials are %v", names)
	}
	Eventually(t, "the other's are said to be ignored", func() bool { return strings.Contains(e.stderr.String(), "ignored: credentials") })
}

func TestRootCannotWidenWhatTheOperatorGave(t *testing.T) {
	t.Parallel()
	e := newEditor(t)
	e.show(e.project(true, `{"allowed_origins": ["https://a.example", "https://b.example"],
		"credentials": {"pw": {"env": "APP_PASSWORD"}}}`))
	list := func(env []string, flags ...string) Reply {
		h := startHTTP(t, append(e.env(), env...), flags...)
		return connectAs(t, e.Client, h.transport(""), sessionsProtocol).Must("tab_list", Obj{})
	}
	list([]string{"TABREIN_ALLOWED_ORIGINS=https://a.example"}).Has("a.example", "pw").Lacks("b.example")
	list(nil, "--upload-dir", t.TempDir()).Has("b.example").Lacks("credentials: pw")
}

func TestClientThatDoesNotNameItsRootsGetsNothingDone(t *testing.T) {
	t.Parallel()
	for _, silent := range []bool{true, false} {
		s, e := NewSite(t), newEditor(t)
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
		c.Call("tab_open", Obj{"url": s.URL}).Fails("POLICY_DENIED").Has("roots", "--config")
		s.WantReached(false)
		e.start(sessionsProtocol, "--config", dir+"/.tabrein/config.json").Must("tab_list", Obj{}).Has(s.URL)
		answers.Store(true)
		Eventually(t, "the client has answered", func() bool { return strings.Contains(c.Call("tab_list", Obj{}).Text, s.URL) })
	}
}

func TestProjectUnderARootGivesItsModelAndStateFolder(t *testing.T) {
	t.Parallel()
	e, s := newEditor(t), NewSite(t)
	dir := e.project(true, `{"state_dir": "state", "browser": {"profile": "work"},
		"provider": {"kind": "ollama", "model": "any", "endpoint": %q}}`, s.URL)
	via := &mcp.CommandTransport{Command: e.command(e.home, "mcp"), TerminateDuration: Patience}
	c := connectAs(t, e.show(dir).Client, via, sessionsProtocol)
	Eventually(t, "the task tools are listed", func() bool {
		listed, err := c.Session.ListTools(t.Context(), nil)
		return err == nil && slices.ContainsFunc(listed.Tools, func(tool *mcp.Tool) bool { return tool.Name == "task_start" })
	})
	c.Open(s.Page(""))
	if found, _ := filepath.Glob(dir + "/state/profiles/work*"); len(found) == 0 {
		t.Error("the profile is not in the project's state folder")
	}
}

func TestClientsRootsAreTheDefaultUploadFolders(t *testing.T) {
	t.Parallel()
	s, project, other := NewSite(t), t.TempDir(), t.TempDir()
	page := s.Page(`<input type=file aria-label=File onchange="saw(files[0].name)">`)
	for _, file := range []string{filepath.Join(project, "mine.txt"), filepath.Join(other, "theirs.txt")} {
		PlantFile(t, file, "x", 0o600)
	}
	upload := func(c *Client, file string) Reply {
		return c.Act(Obj{"type": "upload", "target": "File", "files": []string{file}})
	}
	stdio := func(flags ...string) mcp.Transport {
		cmd := exec.Command(Binary, append([]string{"mcp", "--state-dir", t.TempDir()}, flags...)...)
		cmd.Dir = other
		return &mcp.CommandTransport{Command: cmd}
	}
	rooted := func() *mcp.Client {
		who := plainClient()
		who.AddRoots(&mcp.Root{URI: "file:///"}, &mcp.Root{URI: "file://" + project})
		return who
	}
	for _, protocol := range []string{sessionsProtocol, statelessProtocol} {
		who := rooted()
		c := connectAs(t, who, stdio(), protocol)
		c.Open(page)
		upload(c, "mine.txt").OK()
		s.Saw("mine.txt")
		upload(c, filepath.Join(other, "theirs.txt")).Fails("POLICY_DENIED")
		who.RemoveRoots("file://" + project)
		Eventually(t, "the root is gone", func() bool { return strings.Contains(c.Must("tab_list", Obj{}).Text, "upload folders: none") })
	}
	connectAs(t, rooted(), stdio("--upload-dir", other), sessionsProtocol).Must("tab_list", Obj{}).Has(other).Lacks(project)
	h, moved := startHTTP(t, nil), plainClient()
	connectAs(t, rooted(), h.transport(""), sessionsProtocol).Must("tab_list", Obj{}).Has(project)
	// A name that comes back from another project leaves the first one's folders behind.
	moved.AddRoots(&mcp.Root{URI: "file://" + other})
	connectAs(t, rooted(), h.transport("/ada"), sessionsProtocol).Must("tab_list", Obj{}).Has(project)
	connectAs(t, moved, h.transport("/ada"), sessionsProtocol).Must("tab_list", Obj{}).Has(other).Lacks(project)
}
