package faults_test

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

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// wire is a server to which a test writes lines itself.
type wire struct {
	t      *testing.T
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr LockedBuffer
}

func startWire(t *testing.T, env ...string) *wire {
	t.Helper()
	w := &wire{t: t, cmd: BoundedCommand(t, Binary, "mcp", "--state-dir", filepath.Join(t.TempDir(), "state"))}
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
	w.ask(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":` +
		`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"e2e","version":"1"}}}`)
	w.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return w
}

func toolCall(id int, tool string, args any) string {
	line, _ := json.Marshal(Obj{"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": Obj{"name": tool, "arguments": args}})
	return string(line)
}

func (w *wire) send(line string) { fmt.Fprintln(w.in, line) }

// next returns the next line, which must be a JSON-RPC message, or reports the output's end.
func (w *wire) next() (Reply, bool) {
	w.t.Helper()
	line, err := w.out.ReadString('\n')
	r := Reply{T: w.t, Text: line}
	if err != nil && line == "" {
		return r, false
	}
	if json.Unmarshal([]byte(line), &r.Data) != nil || r.Data["jsonrpc"] != "2.0" {
		w.t.Fatalf("standard output has %q", line)
	}
	r.Failed = r.Data["error"] != nil || strings.Contains(line, `"isError":true`)
	return r, true
}

func (w *wire) ask(line string) Reply {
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
	s, w := NewSite(t), startWire(t)
	w.ask(toolCall(1, "tab_open", Obj{"url": s.Page(`Here <script>console.log('noise\n'); alert('noise\n'); throw 1</script>`)})).OK()
	for line, why := range map[string]string{
		"not JSON": "not JSON", "\xff\x00": "not JSON", `{"jsonrpc":"2.0","id":2,"method":`: "not JSON", "[]": "batches", "7": "JSON-RPC",
		`{"jsonrpc":"2.0","id":2,"method":"no/such"}`:                     "no/such",
		toolCall(2, "tab_find", Obj{"text": strings.Repeat("x", 16<<20)}): "16 MiB",
		toolCall(2, "tab_snapshot", []int{1}):                             "INVALID_ARGUMENT",
		toolCall(2, "tab_snapshto", nil):                                  "tab_snapshto",
	} {
		w.ask(line).FailsSaying(why)
	}
	w.ask("\r\n" + toolCall(3, "tab_snapshot", nil) + "\r").OK().Has("Here")
	_ = w.in.Close()
	if err := w.wait(); err != nil || w.stderr.String() != "" {
		t.Errorf("the server ended with %v, and said %q", err, &w.stderr)
	}
}

func TestBadArgumentsAreNamedBeforeAnythingHappens(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<button onclick="saw('clicked')">Save</button>`)
	c.Call("tab_open", Obj{"ulr": s.URL}).Fails("INVALID_ARGUMENT").Has("ulr", "url")
	c.Call("tab_open", Obj{"url": "http://"}).Fails("INVALID_ARGUMENT").Has("url")
	c.Call("tab_open", Obj{"session_id": "../x"}).Fails("INVALID_ARGUMENT").Has("session_id")
	c.Call("tab_open", Obj{"allowed_origins": []string{s.URL + "/path"}}).Fails("INVALID_ARGUMENT").Has("allowed_origins", "path")
	c.Call("tab_snapshot", Obj{"session_id": "mian"}).Fails("SESSION_NOT_FOUND").Has("main")
	c.Call("tab_act", Obj{"actions": 7}).Fails("INVALID_ARGUMENT").Has("actions")
	for named, second := range map[string]Obj{
		"click": {"type": "clcik", "target": "Save"}, "target": {"type": "click", "traget": "Save"}, "value": {"type": "fill", "target": "Save"},
		"key": {"type": "press", "key": "Entre"}, "selector": {"type": "click", "selector": "a[["},
	} {
		c.Act(Click("Save"), second).Fails("INVALID_ARGUMENT").Has(named)
	}
	s.Saw()
	c.Must("tab_list", nil).Lacks("session s2")
	c.Act(Click("Save")).OK()
	s.Saw("clicked")
}

func TestMissingBrowserSaysHowToGetOne(t *testing.T) {
	t.Parallel()
	c := Start(t, "--executable-path", filepath.Join(t.TempDir(), "absent"))
	c.Call("tab_open", nil).Fails("BROWSER_UNAVAILABLE").Has("absent", "tabrein setup")
	c.Must("tab_list", nil).Has("no sessions", "BROWSER_UNAVAILABLE")
}
