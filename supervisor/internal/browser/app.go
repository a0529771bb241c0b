package browser

import (
	"context"
	"errors"
	"net/url"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

const (
	// appTimeout is how long an app has to open its debugging port.
	appTimeout = 30 * time.Second
	appPoll    = 50 * time.Millisecond
)

// startApp attaches to the app if it answers at o.CDPURL, and else starts it.
func startApp(ctx context.Context, o Options) (*Process, error) {
	var address *url.URL
	if o.CDPURL != "" {
		var err error
		if address, err = parseEndpoint(o.CDPURL); err != nil {
			return nil, err
		}
		if p, err := attachTo(ctx, address); !errors.Is(err, errSilent) {
			return p, err
		}
	}
	if o.ExecutablePath == "" {
		return nil, unavailable("The app is not running, and no program was named to start it.").
			WithHint("Give it with --executable-path.")
	}
	path, err := named(o.ExecutablePath)
	if err != nil {
		return nil, err
	}
	p := newProcess(path, o)
	p.app, p.grace = true, saveGrace
	ours := []string{"--remote-debugging-pipe"}
	if address != nil {
		ours, p.quit = []string{"--remote-debugging-port=" + address.Port()}, syscall.SIGTERM
	}
	// Ours go last, where a launcher passes them on, but before a "--", which ends the flags.
	end := slices.Index(slices.Concat(o.Args, []string{"--"}), "--")
	cmd := exec.Command(path, slices.Concat(o.Args[:end], ours, operatorFlags(o, Places{}), o.Args[end:])...)
	cmd.Env = inherited(true, "TMPDIR", "SHELL", "XDG_STATE_HOME", "XDG_CONFIG_DIRS")
	if err := p.start(cmd); err != nil {
		return nil, err
	}
	if address != nil {
		if err := p.awaitPort(ctx, &url.URL{Scheme: "http", Host: address.Host}); err != nil {
			_ = p.Close()
			return nil, err
		}
	}
	return p, nil
}

func (p *Process) awaitPort(ctx context.Context, address *url.URL) (err error) {
	for deadline := time.After(appTimeout); ; {
		if p.Transport, err = connect(ctx, address); !errors.Is(err, errSilent) {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-p.exited:
			return p.Diagnose()
		case <-deadline:
			return unavailable("The app %s did not listen at %s within %v.", p.Path, address.Host, appTimeout).
				WithHint("Check that it is built on Chromium and accepts --remote-debugging-port.")
		case <-time.After(appPoll):
		}
	}
}
