package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Client is an MCP client with a tabrein of its own.
type Client struct {
	T       *testing.T
	Session *mcp.ClientSession
	Cmd     *exec.Cmd
	// Dir is the server's working folder, and state its --state-dir.
	Dir, State string
	Stderr     LockedBuffer
	// Transcript holds every reply so far, and progress every progress notification.
	Transcript LockedBuffer
	Progress   chan *mcp.ProgressNotificationParams
}

type LockedBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (l *LockedBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.Write(p)
}

func (l *LockedBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.String()
}

// Start runs `tabrein mcp` with text replies. An argument such as "env:NAME=value" sets a
// variable; the others are flags.
func Start(t *testing.T, args ...string) *Client {
	t.Helper()
	c := &Client{T: t, Dir: t.TempDir(), State: filepath.Join(t.TempDir(), "state")}
	c.Cmd = exec.Command(Binary, "mcp", "--state-dir", c.State)
	c.Cmd.Dir, c.Cmd.Env = c.Dir, os.Environ()
	for _, arg := range args {
		if variable, ok := strings.CutPrefix(arg, "env:"); ok {
			c.Cmd.Env = append(c.Cmd.Env, variable)
		} else {
			c.Cmd.Args = append(c.Cmd.Args, arg)
		}
	}
	return c.Launch()
}

// Launch starts c.cmd and connects to it.
func (c *Client) Launch() *Client {
	t := c.T
	t.Helper()
	c.Cmd.Stderr, c.Progress = &c.Stderr, make(chan *mcp.ProgressNotificationParams, 100)
	options := &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { c.Progress <- req.Params },
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, options).
		Connect(t.Context(), &mcp.CommandTransport{Command: c.Cmd, TerminateDuration: Patience}, nil)
	if err != nil {
		t.Fatalf("starting tabrein: %v\n%s", err, &c.Stderr)
	}
	c.Session = session
	t.Cleanup(func() {
		_ = session.Close()
		if log := c.Stderr.String(); strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
			t.Errorf("tabrein's standard error:\n%s", log)
		}
	})
	return c
}

// StartJSON is start with --output json.
func StartJSON(t *testing.T, args ...string) *Client {
	t.Helper()
	return Start(t, append(args, "--output", "json")...)
}

// Try calls a tool, and reports a broken connection or ended context as an error.
func (c *Client) Try(ctx context.Context, params *mcp.CallToolParams) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	result, err := c.Session.CallTool(ctx, params)
	if err != nil {
		return Reply{}, err
	}
	r := Reply{T: c.T, Failed: result.IsError}
	for _, part := range result.Content {
		switch part := part.(type) {
		case *mcp.TextContent:
			r.Text += part.Text
		case *mcp.ImageContent:
			r.Images = append(r.Images, part.Data)
		}
	}
	if result.StructuredContent != nil {
		raw, _ := json.Marshal(result.StructuredContent)
		_ = json.Unmarshal(raw, &r.Data)
	}
	fmt.Fprintln(&c.Transcript, r.Text)
	return r, nil
}

// Call calls a tool, which may fail.
func (c *Client) Call(tool string, args Obj) Reply {
	c.T.Helper()
	r, err := c.Try(c.T.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		c.T.Fatalf("%s: %v\n%s", tool, err, &c.Stderr)
	}
	return r
}

// Must calls a tool that has to succeed.
func (c *Client) Must(tool string, args Obj) Reply {
	c.T.Helper()
	return c.Call(tool, args).OK()
}

// Open opens the session "main" at url, or sends it there.
func (c *Client) Open(url string) Reply {
	c.T.Helper()
	return c.Must("tab_open", Obj{"session_id": "main", "url": url})
}

// Act runs a batch, which may fail, in the only session.
func (c *Client) Act(actions ...Obj) Reply {
	c.T.Helper()
	return c.Call("tab_act", Obj{"actions": actions})
}
