package browser

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/tempdir"
	"github.com/tabrein/tabrein/internal/userfile"
)

const parentFlag = "-parent-of"

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == parentFlag {
		fmt.Println(actAsParent(os.Args[2]))
		return
	}
	goleak.VerifyTestMain(m)
}

// actAsParent opens a page, prints its scratch folder and waits to be killed.
func actAsParent(executable string) error {
	scratch, err := tempdir.New()
	if err != nil {
		return err
	}
	p, err := Start(context.Background(), Options{ExecutablePath: executable, Headless: true}, Places{Scratch: scratch.Path()})
	if err != nil {
		return err
	}
	if _, err := runPage(context.Background(), cdp.Session{Conn: cdp.NewConn(p.Transport, nil)}); err != nil {
		return err
	}
	fmt.Println(scratch.Path())
	_, err = io.Copy(io.Discard, os.Stdin)
	return errors.Join(err, scratch.Close())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantUnavailable(t *testing.T, err error, mention string) {
	t.Helper()
	if !fault.HasCode(err, fault.BrowserUnavailable) || !strings.Contains(err.Error(), mention) {
		t.Errorf("got %v, want BROWSER_UNAVAILABLE mentioning %q", err, mention)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.After(30 * time.Second)
	for !holds() {
		select {
		case <-deadline:
			t.Fatalf("gave up waiting until %s", what)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func script(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "browser")
	check(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

// wrap returns a wrapper that keeps the browser on loopback and drops the flags matching a shell pattern.
func wrap(t *testing.T, executable, drop string) string {
	return script(t, fmt.Sprintf(`for arg; do shift; case "$arg" in %s) ;; *) set -- "$@" "$arg";; esac; done
exec '%s' "$@" '--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'`, drop, executable))
}

const keepAll = `""`

// headlessOf has the browsers under test. The fullbrowser tag adds one that tabrein setup does not install.
var headlessOf = map[string]bool{"shell": true}

// eachBrowser runs test with each of them.
func eachBrowser(t *testing.T, test func(t *testing.T, executable string)) {
	for name, headless := range headlessOf {
		t.Run(name, func(t *testing.T) {
			path, err := Find(Options{Headless: headless})
			check(t, err)
			test(t, path)
		})
	}
}

func started(t *testing.T, o Options) *Process { return startAt(t, o, newPlaces(t)) }

func TestEarlyExitNamesItsCure(t *testing.T) {
	for stderr, want := range map[string]string{
		"[1:1:FATAL:zygote_host_impl_linux.cc:128] No usable sandbox! Update your kernel": "--no-browser-sandbox",
		"chrome: error while loading shared libraries: libnss3.so: cannot open":           "libnss3.so",
		"[1:FATAL:x.cc:1] Check failed\n#0 0x55 frame":                                    `(exit status 3), saying "Check failed"`,
		"last words\nDevTools listening on ws://127.0.0.1:1/devtools/browser/token":       `saying "last words"`,
		strings.Repeat("x", 3*maxTail):                                                    `"` + strings.Repeat("x", maxQuote) + `…"`,
	} {
		p := started(t, Options{ExecutablePath: script(t, "echo '"+stderr+"' >&2; exit 3")})
		<-p.Exited()
		wantUnavailable(t, p.Diagnose(), want)
		if kept := len(p.stderr.String()); kept > maxTail {
			t.Errorf("%d bytes of stderr were kept", kept)
		}
	}
}

func TestNoPagesWordsAreQuoted(t *testing.T) {
	for _, logged := range []string{
		`[1:INFO:CONSOLE:1] "first` + "\n" + `private", source: https://a.test/private (1)`,
		`[1:INFO:CONSOLE(1)] "first` + "\n[1:FATAL:x.cc:1] No usable sandbox, private",
		`[1:INFO:CONSOLE:1] "` + strings.Repeat("private", maxTail/4),
	} {
		for _, size := range []int{3, len(logged)} {
			var stderr tail
			for piece := range slices.Chunk([]byte(logged), size) {
				_, _ = stderr.Write(piece)
			}
			if line, hint := diagnose(stderr.String()); line != "" || strings.Contains(hint, "sandbox") {
				t.Errorf("%.60q was quoted, with the hint %q", line, hint)
			}
		}
	}
}

func TestFileThatCannotRunIsReported(t *testing.T) {
	path, scratch := filepath.Join(t.TempDir(), "browser"), t.TempDir()
	check(t, os.WriteFile(path, []byte("not a program"), 0o700))
	_, err := Start(t.Context(), Options{ExecutablePath: path}, Places{Scratch: scratch})
	wantUnavailable(t, err, "--executable-path")
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestBrowserInheritsNoSecretOrProxy(t *testing.T) {
	t.Setenv("TABREIN_SECRET_PW", "hidden")
	t.Setenv("https_proxy", "hidden")
	t.Setenv("TZ", "Asia/Tokyo")
	p := started(t, Options{ExecutablePath: script(t, "env >&2")})
	<-p.Exited()
	env := p.stderr.String()
	if strings.Contains(env, "hidden") || !strings.Contains(env, "TZ=Asia/Tokyo") || !strings.Contains("\n"+env, "\nTMPDIR="+p.cmd.Dir) {
		t.Errorf("the environment was:\n%s", env)
	}
}

func TestSandboxAndCertificateChecksAreOnUnlessTurnedOff(t *testing.T) {
	for _, off := range []bool{false, true} {
		args := flags(Options{IgnoreHTTPSErrors: off, NoSandbox: off}, Places{})
		if slices.Contains(args, "--no-sandbox") != (off || os.Geteuid() == 0) || slices.Contains(args, "--ignore-certificate-errors") != off {
			t.Errorf("off is %v, and the flags are %v", off, args)
		}
		p := started(t, Options{ExecutablePath: script(t, ""), NoSandbox: off})
		if p.Sandboxed != (!off && os.Geteuid() != 0) {
			t.Errorf("NoSandbox is %v, and Sandboxed is %v", off, p.Sandboxed)
		}
	}
}

func TestCloseEndsABrowserThatIgnoresItsPipe(t *testing.T) {
	p := started(t, Options{ExecutablePath: script(t, `sleep 600 & printf 'started\0' >&4; wait`)})
	_, err := p.Transport.Read()
	check(t, err)

	check(t, p.Close())

	<-p.Exited()
	eventually(t, "the group is gone", func() bool { return errors.Is(syscall.Kill(-p.Pid(), 0), syscall.ESRCH) })
	if exists(p.cmd.Dir) {
		t.Error("the data folder is still there")
	}
}

func TestProbeGivesTheVersionOrTheCause(t *testing.T) {
	eachBrowser(t, func(t *testing.T, executable string) {
		version, err := Probe(t.Context(), Options{ExecutablePath: wrap(t, executable, keepAll), Headless: true})
		if err != nil || !strings.Contains(version, "Chrome/") {
			t.Errorf("got %q, %v", version, err)
		}
	})
	_, err := Probe(t.Context(), Options{ExecutablePath: script(t, "exit 0")})
	wantUnavailable(t, err, "exit status 0")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestRunningBrowserKeepsItsFolderFromASweep(t *testing.T) {
	t.Parallel()
	p := startAt(t, Options{ExecutablePath: script(t, "exec cat <&3 >/dev/null")}, newPlaces(t))
	if !userfile.IsLocked(filepath.Join(p.cmd.Dir, tempdir.BrowserLockName)) {
		t.Error("the browser's folder is not locked")
	}
}
