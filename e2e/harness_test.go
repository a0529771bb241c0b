// Package e2e tests the real binary, through a real MCP client, against real Chromium.
package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// binary is the tabrein that TestMain built.
var binary string

// patience bounds a wait in these tests. It detects a hang; it measures nothing.
const patience = 90 * time.Second

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "tabrein-e2e-")
	if err == nil {
		binary = filepath.Join(dir, "tabrein")
		err = build()
	}
	if err == nil {
		err = isolate(dir)
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, "building tabrein:", err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// isolate keeps the tests from the settings, state and proxy of whoever runs them. Through a proxy,
// a browser would get past the rules that hold it on loopback.
func isolate(dir string) error {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "TABREIN_") || strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			_ = os.Unsetenv(name)
		}
	}
	// Tests also run go, whose own settings are in the folder that is about to be hidden.
	goSettings, err := exec.Command("go", "env", "GOENV").Output()
	return errors.Join(err, os.Setenv("GOENV", strings.TrimSpace(string(goSettings))), os.Setenv("GOPROXY", "off"),
		os.Setenv("XDG_CONFIG_HOME", filepath.Join(dir, "config")), os.Setenv("XDG_STATE_HOME", filepath.Join(dir, "state")))
}

// build makes the binary as it ships, or with the race detector if the tests have it.
func build() error {
	cmd := exec.Command("go", "build", "-o", binary, "../cmd/tabrein")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		cmd = exec.Command("go", "build", "-race", "-o", binary, "../cmd/tabrein")
	}
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// boundedCommand is killed when patience runs out. It also works in a test's cleanup.
func boundedCommand(t *testing.T, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, program, args...)
}

// obj is a JSON object.
type obj = map[string]any

// client is an MCP client with a tabrein of its own.
type client struct {
	t       *testing.T
	session *mcp.ClientSession
	cmd     *exec.Cmd
	// dir is the server's working folder, and state its --state-dir.
	dir, state string
	stderr     lockedBuffer
	// transcript holds every reply so far, and progress every progress notification.
	transcript lockedBuffer
	progress   chan *mcp.ProgressNotificationParams
}

type lockedBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (l *lockedBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.Write(p)
}

func (l *lockedBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.String()
}

// start runs `tabrein mcp` with text replies. An argument such as "env:NAME=value" sets a
// variable; the others are flags.
func start(t *testing.T, args ...string) *client {
	t.Helper()
	c := &client{t: t, dir: t.TempDir(), state: filepath.Join(t.TempDir(), "state")}
	c.cmd = exec.Command(binary, "mcp", "--state-dir", c.state)
	c.cmd.Dir, c.cmd.Env = c.dir, os.Environ()
	for _, arg := range args {
		if variable, ok := strings.CutPrefix(arg, "env:"); ok {
			c.cmd.Env = append(c.cmd.Env, variable)
		} else {
			c.cmd.Args = append(c.cmd.Args, arg)
		}
	}
	return c.launch()
}

// launch starts c.cmd and connects to it.
func (c *client) launch() *client {
	t := c.t
	t.Helper()
	c.cmd.Stderr, c.progress = &c.stderr, make(chan *mcp.ProgressNotificationParams, 100)
	options := &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { c.progress <- req.Params }}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, options).Connect(t.Context(), &mcp.CommandTransport{Command: c.cmd, TerminateDuration: patience}, nil)
	if err != nil {
		t.Fatalf("starting tabrein: %v\n%s", err, &c.stderr)
	}
	c.session = session
	t.Cleanup(func() {
		_ = session.Close()
		if log := c.stderr.String(); strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
			t.Errorf("tabrein's standard error:\n%s", log)
		}
	})
	return c
}

// startJSON is start with --output json.
func startJSON(t *testing.T, args ...string) *client {
	t.Helper()
	return start(t, append(args, "--output", "json")...)
}

// reply is a tool's answer.
type reply struct {
	t      *testing.T
	text   string
	failed bool
	data   obj // with --output json
	images [][]byte
}

// try calls a tool, and reports a broken connection or ended context as an error.
func (c *client) try(ctx context.Context, params *mcp.CallToolParams) (reply, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	result, err := c.session.CallTool(ctx, params)
	if err != nil {
		return reply{}, err
	}
	r := reply{t: c.t, failed: result.IsError}
	for _, part := range result.Content {
		switch part := part.(type) {
		case *mcp.TextContent:
			r.text += part.Text
		case *mcp.ImageContent:
			r.images = append(r.images, part.Data)
		}
	}
	if result.StructuredContent != nil {
		raw, _ := json.Marshal(result.StructuredContent)
		_ = json.Unmarshal(raw, &r.data)
	}
	fmt.Fprintln(&c.transcript, r.text)
	return r, nil
}

// call calls a tool, which may fail.
func (c *client) call(tool string, args obj) reply {
	c.t.Helper()
	r, err := c.try(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", tool, err, &c.stderr)
	}
	return r
}

// must calls a tool that has to succeed.
func (c *client) must(tool string, args obj) reply {
	c.t.Helper()
	return c.call(tool, args).ok()
}

// open opens the session "main" at url, or sends it there.
func (c *client) open(url string) reply {
	c.t.Helper()
	return c.must("tab_open", obj{"session_id": "main", "url": url})
}

// act runs a batch, which may fail, in the only session.
func (c *client) act(actions ...obj) reply {
	c.t.Helper()
	return c.call("tab_act", obj{"actions": actions})
}

func click(target string) obj       { return obj{"type": "click", "target": target} }
func clickRef(ref string) obj       { return obj{"type": "click", "ref": ref} }
func fill(target, value string) obj { return obj{"type": "fill", "target": target, "value": value} }

// with returns the action with one more field.
func with(action obj, key string, value any) obj {
	action[key] = value
	return action
}

// briefly shortens the wait of an action that is expected to fail.
func briefly(action obj) obj { return with(action, "timeout_ms", 300) }

func (r reply) ok() reply {
	r.t.Helper()
	if r.failed {
		r.t.Fatalf("the call failed:\n%s", r.text)
	}
	return r
}

// codeInText finds where a text reply or a command states its error.
var codeInText = regexp.MustCompile(`(?m)^(?:tabrein: |step \d+ \w+ failed \(mutation \w+\): )?([A-Z_]+): `)

// code is the code of the reply's own error, if it has one.
func (r reply) code() string {
	if !r.failed {
		return ""
	}
	if r.data != nil {
		return fmt.Sprint(r.at("error", "code"))
	}
	if found := codeInText.FindStringSubmatch(r.text); found != nil {
		return found[1]
	}
	return "no code"
}

// fails requires exactly this error code.
func (r reply) fails(code string) reply {
	r.t.Helper()
	if got := r.code(); got != code {
		r.t.Fatalf("want %s, got %q:\n%s", code, got, r.text)
	}
	return r
}

// failsSaying requires a failure of any kind that has the words.
func (r reply) failsSaying(words string) reply {
	r.t.Helper()
	if !r.failed {
		r.t.Fatalf("want a failure that says %q, got:\n%s", words, r.text)
	}
	return r.has(words)
}

func (r reply) has(parts ...string) reply {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.text, part) {
			r.t.Fatalf("the reply lacks %q:\n%s", part, r.text)
		}
	}
	return r
}

func (r reply) lacks(parts ...string) reply {
	r.t.Helper()
	for _, part := range parts {
		if strings.Contains(r.text, part) {
			r.t.Fatalf("the reply has %q:\n%s", part, r.text)
		}
	}
	return r
}

const replyLimit = 8 << 10

func (r reply) fitsOneReply() reply {
	r.t.Helper()
	if len(r.text) >= replyLimit {
		r.t.Fatalf("the reply has %d bytes, want under %d", len(r.text), replyLimit)
	}
	return r
}

// match returns the pattern's last group.
func (r reply) match(pattern string) string {
	r.t.Helper()
	found := regexp.MustCompile(pattern).FindStringSubmatch(r.text)
	if found == nil {
		r.t.Fatalf("nothing in the reply matches %s:\n%s", pattern, r.text)
	}
	return found[len(found)-1]
}

// ref returns the ref of the first control whose name starts so.
func (r reply) ref(name string) string {
	r.t.Helper()
	return r.match(`\[(\d+)[^:\]]*: ` + regexp.QuoteMeta(name))
}

// at returns the value at a path of keys and indexes in a JSON reply.
func (r reply) at(path ...any) any {
	r.t.Helper()
	var value any = r.data
	for _, step := range path {
		object, _ := value.(obj)
		list, _ := value.([]any)
		if index, isIndex := step.(int); isIndex && index < len(list) {
			value = list[index]
		} else if value = object[fmt.Sprint(step)]; value == nil {
			r.t.Fatalf("the reply has no %v:\n%s", path, r.text)
		}
	}
	return value
}

// eventually polls until holds is true.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for tick := time.Tick(10 * time.Millisecond); !holds(); <-tick {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}
