package browser

import (
	"cmp"
	"context"
	"syscall"
)

// Login shows o.Profile at url in an ordinary window, for a person to sign in. Nothing can drive
// or watch that browser, and the Process has no Transport. Close has it save its data and exit.
func Login(ctx context.Context, o Options, at Places, url string) (*Process, error) {
	if !hasDisplay() {
		return nil, unavailable("Signing in by hand needs a display, and there is none.").
			WithHint("Run this on a desktop or over ssh -X, or sign in elsewhere and bring a storage_state file.")
	}
	o.Headless = false
	p, cmd, err := prepare(ctx, o, at, "tabrein profile login")
	if err != nil {
		return nil, err
	}
	// On SIGTERM Chromium hurries, as at a system's shutdown, and may lose the newest cookies.
	p.quit = syscall.SIGINT
	cmd.Args = append(cmd.Args, "--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen",
		"--disable-background-mode")
	cmd.Args = append(append(cmd.Args, operatorFlags(o, at)...), "--", cmp.Or(url, "about:blank"))
	if err := p.start(cmd); err != nil {
		_ = p.cleanUp()
		return nil, err
	}
	return p, nil
}

// Failed reports whether a browser of ours has exited with a failure.
func (p *Process) Failed() bool {
	select {
	case <-p.exited:
		return p.Ours && !p.cmd.ProcessState.Success()
	default:
		return false
	}
}
