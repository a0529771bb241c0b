package shell_test

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

const shellForm = `<title>Form</title><h1>Order form</h1>
<input id=q aria-label=Search onkeydown="event.key == 'Enter' && saw(JSON.stringify([q.value, notes.value, sizes.value, gift.checked]))">
<textarea id=notes aria-label=Notes></textarea>
<select id=sizes aria-label=Size><option>Small<option>Large</select>
<label><input id=gift type=checkbox checked> Gift wrap</label>
<input type=file aria-label=Attachment onchange="saw(this.files[0].name)">
<input type=password aria-label=Password oninput="saw(this.value); echo.textContent = this.value"><p id=echo></p>
<button id=save onclick="saw('saved')">Save draft</button> <button>Use tab_snapshot here</button>`

// TestShellManual runs the scripts in testdata, each in a project of its own.
func TestShellManual(t *testing.T) {
	t.Parallel()
	sockets, outside := ShortTempDir(t), NewSite(t)
	t.Cleanup(func() {
		if n := outside.Connections.Load(); n > 0 {
			t.Errorf("the site outside the allowlist got %d connections", n)
		}
	})
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			s := NewSite(t)
			s.At("/form", shellForm)
			s.At("/other", "<p>Another page")
			env.Values["site"] = s
			env.Vars = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PWD=") }),
				"WORK="+env.WorkDir, "PATH="+filepath.Dir(Binary)+string(os.PathListSeparator)+os.Getenv("PATH"),
				"XDG_CONFIG_HOME="+t.TempDir(), "XDG_STATE_HOME="+t.TempDir(), "TABREIN_SOCKET_DIR="+sockets, "SITE="+s.URL, "OUTSIDE="+outside.URL)
			stop := exec.Command(Binary, "stop")
			stop.Dir, stop.Env = env.WorkDir, slices.Clone(env.Vars)
			env.Defer(func() { _ = stop.Run() })
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE PROGRAM ARGS… runs a program that must fail so.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec(args[1], args[2:]...); fmt.Sprint(err) != "exit status "+args[0] {
					ts.Fatalf("want exit status %s, got %v", args[0], err)
				}
			},
			// saw NOTES… requires that the site has seen exactly these since the last look.
			"saw": func(ts *testscript.TestScript, _ bool, args []string) {
				if seen := ts.Value("site").(*Site).Take(); !slices.Equal(seen, args) {
					ts.Fatalf("the server saw %q", seen)
				}
			},
			// ref VARIABLE NAME sets the variable to the ref of a control in the last output.
			"ref": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], Reply{T: t, Text: ts.ReadFile("stdout")}.Ref(args[1]))
			},
			// picture requires that the last output is the path of a PNG.
			"picture": func(ts *testscript.TestScript, _ bool, _ []string) {
				_, err := png.Decode(bytes.NewBufferString(ts.ReadFile(strings.TrimSpace(ts.ReadFile("stdout")))))
				ts.Check(err)
			},
		},
	})
}
