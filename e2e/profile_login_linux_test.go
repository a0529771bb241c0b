//go:build fullbrowser

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestDesktopLoginByHandSignsAProfileIn(t *testing.T) {
	t.Parallel()
	desktop, wrapper := newDesktop(t), filepath.Join(t.TempDir(), "browser")
	const onLoopback = `#!/bin/sh
exec chromium '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' "$@"`
	plantFile(t, wrapper, onLoopback, 0o700)
	for _, ending := range []string{"window closed", "interrupted"} {
		t.Run(ending, func(t *testing.T) {
			s, c := newAccountSite(t), start(t, "--executable-path", wrapper)
			// A tab with one entry in its history may close itself, as a person would close it.
			page := s.page(`<iframe src=/in></iframe><script>when('close', () => setTimeout(close, 100));
				const look = setInterval(() => frames[0].document.body?.innerText.includes('stored') && (clearInterval(look), saw(navigator.webdriver)), 20)</script>`)
			var out lockedBuffer
			login := exec.CommandContext(t.Context(), binary, "profile", "login", "work", "--url", page, "--state-dir", c.state, "--executable-path", wrapper)
			login.Env, login.Stdout, login.Stderr = append(os.Environ(), desktop), &out, &out
			if err := login.Start(); err != nil {
				t.Fatal(err)
			}
			eventually(t, "the page has signed in, undriven", func() bool { return slices.Equal(s.take(), []string{"false"}) })
			if slices.ContainsFunc(descendants(login.Process.Pid), func(p process) bool { return strings.Contains(p.command(), "remote-debugging") }) {
				t.Error("the browser has debugging on")
			}
			c.call("tab_open", obj{"profile": "work"}).fails("PROFILE_IN_USE").has("tabrein profile login")

			if ending == "interrupted" {
				_ = login.Process.Signal(os.Interrupt)
			} else {
				close(s.signal("go close"))
			}
			if err := login.Wait(); err != nil {
				t.Fatalf("%v\n%s", err, &out)
			}

			c.recalls(s, allRecalled, obj{"profile": "work"})
			// Nor has the tab of the login come back, which would have reported again.
			c.recalls(s, allRecalled, obj{"profile": "work"})
		})
	}
}
