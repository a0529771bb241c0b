package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// wire is a server to which a test writes lines itself.
type wire struct {
	t      *testing.T
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr lockedBuffer
}

func startWire(t *testing.T, env ...string) *wire {
	t.Helper()
	w := &wire{t: t, cmd: boundedCommand(t, binary, "mcp", "--state-dir", filepath.Join(t.TempDir(), "state"))}
	w.cmd.Env, w.cmd.Stderr = append(os.Environ(), env...), &w.stderr
	w.in, _ = w.cmd.StdinPipe()
	out, _ := w.cmd.StdoutPipe()
	w.out = bufio.NewReader(out)
	if err := w.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = w.in.Close()
		_ = w.cmd.Wait()
	})
	w.ask(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"e2e","version":"1"}}}`)
	w.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return w
}

func toolCall(id int, tool string, args any) string {
	line, _ := json.Marshal(obj{"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": obj{"name": tool, "arguments": args}})
	return string(line)
}

func (w *wire) send(line string) { fmt.Fprintln(w.in, line) }

// next returns the next line, which must be a JSON-RPC message, or reports the output's end.
func (w *wire) next() (reply, bool) {
	w.t.Helper()
	line, err := w.out.ReadString('\n')
	r := reply{t: w.t, text: line}
	if err != nil && line == "" {
		return r, false
	}
	if json.Unmarshal([]byte(line), &r.data) != nil || r.data["jsonrpc"] != "2.0" {
		w.t.Fatalf("standard output has %q", line)
	}
	r.failed = r.data["error"] != nil || strings.Contains(line, `"isError":true`)
	return r, true
}

func (w *wire) ask(line string) reply {
	w.t.Helper()
	w.send(line)
	r, ok := w.next()
	if !ok {
		w.t.Fatalf("the server has ended:\n%s", &w.stderr)
	}
	return r
}

// wait reads the rest of the output, and returns how the server ended.
func (w *wire) wait() error {
	w.t.Helper()
	for _, more := w.next(); more; _, more = w.next() {
		continue
	}
	return w.cmd.Wait()
}

func TestMalformedLinesAreAnsweredAndOnlyProtocolIsPrinted(t *testing.T) {
	t.Parallel()
	s, w := newSite(t), startWire(t)
	w.ask(toolCall(1, "tab_open", obj{"url": s.page(`Here <script>console.log('noise\n'); alert('noise\n'); throw 1</script>`)})).ok()
	for line, why := range map[string]string{
		"not JSON": "not JSON", "\xff\x00": "not JSON", `{"jsonrpc":"2.0","id":2,"method":`: "not JSON", "[]": "batches", "7": "JSON-RPC",
		`{"jsonrpc":"2.0","id":2,"method":"no/such"}`:                     "no/such",
		toolCall(2, "tab_find", obj{"text": strings.Repeat("x", 16<<20)}): "16 MiB",
		toolCall(2, "tab_snapshot", []int{1}):                             "INVALID_ARGUMENT",
		toolCall(2, "tab_snapshto", nil):                                  "tab_snapshto",
	} {
		w.ask(line).failsSaying(why)
	}
	w.ask("\r\n" + toolCall(3, "tab_snapshot", nil) + "\r").ok().has("Here")
	_ = w.in.Close()
	if err := w.wait(); err != nil || w.stderr.String() != "" {
		t.Errorf("the server ended with %v, and said %q", err, &w.stderr)
	}
}

func TestBadArgumentsAreNamedBeforeAnythingHappens(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<button onclick="saw('clicked')">Save</button>`)
	c.call("tab_open", obj{"ulr": s.URL}).fails("INVALID_ARGUMENT").has("ulr", "url")
	c.call("tab_open", obj{"url": "http://"}).fails("INVALID_ARGUMENT").has("url")
	c.call("tab_open", obj{"session_id": "../x"}).fails("INVALID_ARGUMENT").has("session_id")
	c.call("tab_open", obj{"allowed_origins": []string{s.URL + "/path"}}).fails("INVALID_ARGUMENT").has("allowed_origins", "path")
	c.call("tab_snapshot", obj{"session_id": "mian"}).fails("SESSION_NOT_FOUND").has("main")
	c.call("tab_act", obj{"actions": 7}).fails("INVALID_ARGUMENT").has("actions")
	for named, second := range map[string]obj{
		"click": {"type": "clcik", "target": "Save"}, "target": {"type": "click", "traget": "Save"}, "value": {"type": "fill", "target": "Save"},
		"key": {"type": "press", "key": "Entre"}, "selector": {"type": "click", "selector": "a[["},
	} {
		c.act(click("Save"), second).fails("INVALID_ARGUMENT").has(named)
	}
	s.saw()
	c.must("tab_list", nil).lacks("session s2")
	c.act(click("Save")).ok()
	s.saw("clicked")
}

func TestMissingBrowserSaysHowToGetOne(t *testing.T) {
	t.Parallel()
	c := start(t, "--executable-path", filepath.Join(t.TempDir(), "absent"))
	c.call("tab_open", nil).fails("BROWSER_UNAVAILABLE").has("absent", "tabrein setup")
	c.must("tab_list", nil).has("no sessions", "BROWSER_UNAVAILABLE")
}
