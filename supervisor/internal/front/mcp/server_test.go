package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// wire is a client's end of a server whose browser never answers, so that a tab_open runs until it is ended.
type wire struct {
	t       *testing.T
	in      io.WriteCloser
	out     io.ReadCloser
	replies *bufio.Reader
	stop    context.CancelFunc
	served  chan error
}

func serve(t *testing.T, o Options) *wire {
	dir := t.TempDir()
	browser := filepath.Join(dir, "browser")
	scriptErr := os.WriteFile(browser, []byte("#!/bin/sh\ncat <&3 >/dev/null\n"), 0o700)
	settings, loadErr := config.Load(config.Flags{StateDir: dir, ExecutablePath: browser})
	cat, err := catalog.New(settings, "/usr/bin/false", nil)
	if err := errors.Join(scriptErr, loadErr, err); err != nil {
		t.Fatal(err)
	}
	theirIn, in := io.Pipe()
	out, theirOut := io.Pipe()
	ctx, stop := context.WithCancel(t.Context())
	w := &wire{t, in, out, bufio.NewReader(out), stop, make(chan error, 1)}
	go func() {
		w.served <- Serve(ctx, cat, theirIn, theirOut, o)
		close(w.served)
	}()
	t.Cleanup(func() {
		if err := <-w.served; err != nil {
			t.Error(err)
		}
		_, _ = in.Close(), out.Close()
	})
	return w
}

type response struct {
	ID     any
	Error  struct{ Code int }
	Result struct {
		IsError bool
		Content []struct{ Text string }
	}
}

func (w *wire) send(line string) { go fmt.Fprintln(w.in, line) }

func (w *wire) receive() (r response) {
	w.t.Helper()
	line, err := w.replies.ReadBytes('\n')
	if err = errors.Join(err, json.Unmarshal(line, &r)); err != nil {
		w.t.Fatalf("%q: %v", line, err)
	}
	return r
}

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize",` +
	`"params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

func initialised(t *testing.T) *wire {
	w := serve(t, Options{})
	w.send(initialize)
	w.receive()
	return w
}

func call(id int, name, args string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, name, args)
}

func TestSDKClientGetsTextOrJSON(t *testing.T) {
	for _, o := range []Options{{}, {JSON: true, CoreOnly: true}} {
		w := serve(t, o)
		client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(),
			&sdk.IOTransport{Reader: w.out, Writer: w.in}, nil)
		if err != nil {
			t.Fatal(err)
		}
		listed, listErr := client.ListTools(t.Context(), nil)
		result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: "tab_snapshot"})
		if err := errors.Join(listErr, err, client.Close(), <-w.served); err != nil {
			t.Fatal(err)
		}
		offered := catalog.Builtin()
		if all := len(listed.Tools) == len(offered); all == o.CoreOnly {
			t.Errorf("%+v: %d tools", o, len(listed.Tools))
		}
		text := result.Content[0].(*sdk.TextContent).Text
		if !result.IsError || !strings.Contains(text, "SESSION_NOT_FOUND") || json.Valid([]byte(text)) != o.JSON ||
			(result.StructuredContent != nil) != o.JSON {
			t.Errorf("%+v: %s, %v", o, text, result.StructuredContent)
		}
	}
}

func TestBadLinesAreAnsweredAndSurvived(t *testing.T) {
	w := initialised(t)
	padding := strings.Repeat("x", maxLine)
	for _, test := range []struct {
		line string
		id   any
		code int
	}{
		{"hello", nil, -32700},
		{"\xff\x00", nil, -32700},
		{`{"jsonrpc":"2.0","id":1,"method":`, 1.0, -32700},
		{`[{"jsonrpc":"2.0","id":2,"method":"ping"}]`, nil, -32600},
		{`{"id":"three","method":"ping"}`, "three", -32600},
		{`null`, nil, -32600},
		{call(4, "tab_open", `{"url":"`+padding+`"}`), 4.0, -32600},
		{`{"method":"tools/call","params":{"name":"` + padding + `"},"jsonrpc":"2.0","id":5}`, 5.0, -32600},
		{call(6, "no_such_tool", `{}`), 6.0, -32602},
		{`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":7}`, 7.0, -32602},
		{"\n\uFEFF" + `{"jsonrpc":"2.0","id":7,"method":"ping"}` + "\r", 7.0, 0},
	} {
		w.send(test.line)
		if got := w.receive(); got.ID != test.id || got.Error.Code != test.code {
			t.Errorf("%.60q: %+v", test.line, got)
		}
	}
}

func TestEachCallIsQueuedBeforeTheNextIsRead(t *testing.T) {
	const sessions = 40
	w := initialised(t)
	var lines []string
	for i := 1; i <= sessions; i++ {
		// The padding makes the first call of each pair the slower to decode.
		lines = append(lines, call(-i, "tab_open", fmt.Sprintf(`{"session_id":"n%d"%s}`, i, strings.Repeat(" ", 100<<10))),
			call(i, "tab_list", `{}`))
	}
	w.send(strings.Join(lines, "\n"))
	for range sessions {
		if got := w.receive(); !strings.Contains(got.Result.Content[0].Text, fmt.Sprintf("session n%v: opening", got.ID)) {
			t.Errorf("call %v overtook the one before it", got.ID)
		}
	}
}

func TestCancelledCallEndsAndIsNotAnswered(t *testing.T) {
	w := initialised(t)
	w.send(call(1, "tab_open", `{}`) + "\n" + call(1, "tab_list", `{}`))
	if got := w.receive(); got.ID != nil || got.Error.Code != -32600 {
		t.Errorf("an id in use: %+v", got)
	}
	// Its id is free once it has ended, and it gets no answer.
	fmt.Fprintln(w.in, cancelFirst)
	got := response{}
	for got.ID == nil {
		w.send(call(1, "tab_list", `{}`))
		got = w.receive()
	}
	if got.Result.IsError {
		t.Errorf("%+v", got)
	}
}

const cancelFirst = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`

func TestBatchIsAnsweredInOneLineUnderTheVersionThatHasThem(t *testing.T) {
	w := serve(t, Options{})
	w.send(strings.Replace(initialize, "2025-06-18", batchVersion, 1))
	w.receive()
	w.send(`[{"jsonrpc":"2.0","method":"notifications/initialized"}]` + "\n[" +
		strings.Join([]string{call(1, "tab_open", `{}`), `{"id":2}`, call(3, "tab_list", `{}`), cancelFirst}, ", ") + "]")
	var got []response
	line, err := w.replies.ReadBytes('\n')
	if errors.Join(err, json.Unmarshal(line, &got)) != nil || len(got) != 2 ||
		got[0].ID != 2.0 || got[0].Error.Code != -32600 || got[1].ID != 3.0 || len(got[1].Result.Content) == 0 {
		t.Errorf("%s, %v", line, err)
	}
	w.send(`[]`)
	if got := w.receive(); got.Error.Code != -32600 {
		t.Errorf("an empty batch: %+v", got)
	}
}

func TestArgumentThatGeminiCLIAddsIsDropped(t *testing.T) {
	w := initialised(t)
	for args, want := range map[string]string{
		`{"wait_for_previous": true, "text": "a"}`:         "SESSION_NOT_FOUND",
		`{"wait_for_previous": false, "wait_for_next": 1}`: "wait_for_next is not a known argument",
		`{"text": "a", "session_id": "wait_for_previous"}`: "named wait_for_previous",
	} {
		w.send(call(1, "tab_find", args))
		if got := w.receive().Result.Content[0].Text; !strings.Contains(got, want) {
			t.Errorf("%s: %s", args, got)
		}
	}
}

func TestCodexAsksOnlyAboutToolsThatActOrWriteOutASession(t *testing.T) {
	asks := map[string]bool{}
	for _, tool := range catalog.Builtin() {
		// Its rule, under which a missing hint is true.
		hints := describe(tool).Annotations
		asks[tool.Name] = *hints.DestructiveHint || !hints.ReadOnlyHint && (hints.OpenWorldHint == nil || *hints.OpenWorldHint)
	}
	if asks["tab_snapshot"] || asks["tab_capture"] || asks["tab_pdf"] || !asks["tab_act"] || !asks["tab_open"] || !asks["tab_state"] {
		t.Errorf("got %v", asks)
	}
}

func TestServerEndsWithACallRunningAndItsOutputUnread(t *testing.T) {
	for name, end := range map[string]func(*wire){"input closed": func(w *wire) { w.in.Close() }, "signal": func(w *wire) { w.stop() }} {
		w := initialised(t)
		fmt.Fprintln(w.in, call(1, "tab_open", `{}`)+"\n"+call(2, "tab_list", `{}`))
		end(w)
		if err := <-w.served; err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestToolsAreThereForACallThatComesWithTheHandshake(t *testing.T) {
	w := serve(t, Options{})
	w.send(initialize + "\n" + call(1, "tab_list", `{}`))
	w.receive()
	if got := w.receive(); got.Error.Code != 0 || !strings.Contains(got.Result.Content[0].Text, "no sessions") {
		t.Errorf("%+v", got)
	}
}
