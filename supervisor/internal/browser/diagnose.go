package browser

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
)

const (
	// maxTail is how many bytes of the browser's stderr are kept.
	maxTail = 16 << 10
	// maxQuote is how many characters of it an error may quote.
	maxQuote = 300
	// diagnoseWait covers the gap between the pipe closing and the process being reaped.
	diagnoseWait = time.Second
	// consoleMark is in the prefix with which the headless shell logs a page's console.
	consoleMark = ":CONSOLE"
)

// tail keeps the end of what is written to it, until a page has logged. A console message can span
// lines and pass for the browser's own, and a quote of it would reach every session of every client.
type tail struct {
	mu    sync.Mutex
	kept  []byte
	muted bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.muted {
		return len(p), nil
	}
	unsearched := max(0, len(t.kept)-len(consoleMark))
	t.kept = append(t.kept, p...)
	if bytes.Contains(t.kept[unsearched:], []byte(consoleMark)) {
		t.kept, t.muted = nil, true
	}
	if extra := len(t.kept) - maxTail; extra > 0 {
		t.kept = bytes.Clone(t.kept[extra:])
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept)
}

// Diagnose explains why the browser exited or does not answer. It never returns nil.
func (p *Process) Diagnose() *fault.Error {
	if !p.Ours {
		return unavailable("The browser at %s closed the connection or does not answer.", p.Path).
			WithHint("Check that it is still running with debugging on, then open the session again.")
	}
	const notAnswering = "is running but does not answer"
	what := notAnswering
	if p.exitsWithin(diagnoseWait) {
		what = "ended (" + p.cmd.ProcessState.String() + ")"
	}
	line, hint := diagnose(p.stderr.String())
	if p.app && what != notAnswering && p.cmd.ProcessState.Success() {
		hint = "If the app was running already, quit it first. --executable-path must be the program itself, not a launcher that returns at once."
	}
	if line == "" {
		return unavailable("The browser %s %s.", p.Path, what).WithHint("%s", hint)
	}
	return unavailable("The browser %s %s, saying %q.", p.Path, what, line).WithHint("%s", hint)
}

// diagnose picks the line of stderr that names the cause, and the cure for it.
func diagnose(stderr string) (line, hint string) {
	lines := slices.DeleteFunc(strings.Split(stderr, "\n"), func(line string) bool {
		// The bus is complained about even when all is well. An endpoint's path is its only password.
		return strings.TrimSpace(line) == "" || strings.Contains(line, "dbus") || strings.Contains(line, "DevTools listening")
	})
	for _, known := range []struct {
		signs []string
		hint  string
	}{
		{
			[]string{"error while loading shared libraries", "Library not loaded"},
			"Install the system package that has this library. Chromium's package, or on Ubuntu Google Chrome's, brings all that are needed.",
		},
		{
			[]string{"No usable sandbox", "SUID sandbox helper", "Failed to move to new namespace", "without --no-sandbox", "sandbox/linux"},
			sandboxHint(restrictionFile),
		},
		{
			[]string{"Missing X server", "cannot open display", "Failed to connect to Wayland", "platform failed to initialize"},
			"There is no display. Drop --headed, or set DISPLAY (xvfb-run provides one).",
		},
		{
			[]string{"No space left on device", "Socket path too long"},
			"Set TMPDIR to a folder with free space and a short path.",
		},
	} {
		for _, line := range lines {
			if slices.ContainsFunc(known.signs, func(sign string) bool { return strings.Contains(line, sign) }) {
				return quote(line), known.hint
			}
		}
	}
	hint = "Check that it is Chromium or Chrome and that the machine has memory free, or give another with --executable-path."
	// A crash ends in a stack trace, which says less than the line before it.
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, ":FATAL:") }); i >= 0 {
		return quote(lines[i]), hint
	}
	if len(lines) == 0 {
		return "", hint
	}
	return quote(lines[len(lines)-1]), hint
}

// quote drops Chromium's log prefix and bounds the rest.
func quote(line string) string {
	if _, message, found := strings.Cut(line, "] "); found && strings.HasPrefix(line, "[") {
		line = message
	}
	return clip.Chars(strings.ToValidUTF8(strings.TrimSpace(line), "\uFFFD"), maxQuote)
}
