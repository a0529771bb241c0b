//go:build fullbrowser

package profiles_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestDesktopLoginByHandSignsAProfileIn(t *testing.T) {
	t.Parallel()
	desktop, wrapper := NewDesktop(t), filepath.Join(t.TempDir(), "browser")
	const onLoopback = `#!/bin/sh
exec chromium '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' "$@"`
	PlantFile(t, wrapper, onLoopback, 0o700)
	for _, ending := range []string{"window closed", "interrupted"} {
		t.Run(ending, func(t *testing.T) {
			s, c := newAccountSite(t), Start(t, "--executable-path", wrapper)
			// A tab with one entry in its history may close itself, as a person would close it.
			page := s.Page(`<iframe src=/in></iframe><script>when('close', () => setTimeout(close, 100));
				const look = setInterval(() => frames[0].document.body?.innerText.includes('stored') && (clearInterval(look),
					saw(navigator.webdriver)), 20)</script>`)
			var out LockedBuffer
			login := exec.CommandContext(t.Context(), Binary, "profile", "login",
				"work", "--url", page, "--state-dir", c.State, "--executable-path", wrapper)
			login.Env, login.Stdout, login.Stderr = append(os.Environ(), desktop), &out, &out
			if err := login.Start(); err != nil {
				t.Fatal(err)
			}
			Eventually(t, "the page has signed in, undriven", func() bool { return slices.Equal(s.Take(), []string{"false"}) })
			if slices.ContainsFunc(Descendants(login.Process.Pid), func(p Process) bool {
				return strings.Contains(p.Command(), "remote-debugging")
			}) {
				t.Error("the browser has debugging on")
			}
			c.Call("tab_open", Obj{"profile": "work"}).Fails("PROFILE_IN_USE").Has("tabrein profile login")

			if ending == "interrupted" {
				_ = login.Process.Signal(os.Interrupt)
			} else {
				close(s.Signal("go close"))
			}
			if err := login.Wait(); err != nil {
				t.Fatalf("%v\n%s", err, &out)
			}

			recalls(c, s, allRecalled, Obj{"profile": "work"})
			// Nor has the tab of the login come back, which would have reported again.
			recalls(c, s, allRecalled, Obj{"profile": "work"})
		})
	}
}
