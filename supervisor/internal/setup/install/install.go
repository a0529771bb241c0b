// Package install gets a working browser onto the machine for `tabrein setup`. It never runs a
// command that it has not shown, never uses sudo without consent, and never replaces a browser
// that is there.
package install

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/terminal"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

// Options say which browser is wanted, and how to talk to the user.
type Options struct {
	// Browser is what must start. Only the default choice can be installed.
	Browser browser.Options
	// Yes consents to sudo in advance.
	Yes bool
	// In is asked for consent if it is a terminal.
	In  io.Reader
	Out io.Writer
}

// installer holds what Browser takes from the machine.
type installer struct {
	Options
	goos, goarch string
	root         bool
	interactive  bool
	osRelease    string
	indexURL     string
	find         func(browser.Options) (string, error)
}

// Browser keeps the browser that is there, or else installs the system's package, or else
// downloads one. It then proves that the browser runs a page, and returns its path.
func Browser(ctx context.Context, o Options) (path string, err error) {
	in := installer{
		Options:     o,
		goos:        runtime.GOOS,
		goarch:      runtime.GOARCH,
		root:        os.Geteuid() == 0,
		interactive: terminal.Is(o.In) && terminal.Is(o.Out),
		osRelease:   "/etc/os-release",
		indexURL:    indexURL,
		find:        browser.Find,
	}
	return in.run(ctx)
}

func (in *installer) run(ctx context.Context) (string, error) {
	path, err := in.find(in.Browser)
	switch {
	case err == nil:
		in.say("Found %s.", path)
	case in.Browser.ExecutablePath != "" || in.Browser.Product != "" && in.Browser.Product != browser.Chromium:
		return "", err
	default:
		in.say("No browser was found.")
		if path, err = in.install(ctx); err != nil {
			return "", err
		}
		in.say("Installed %s.", path)
	}
	chosen := in.Browser
	chosen.ExecutablePath = path
	version, err := browser.Probe(ctx, chosen)
	if err != nil {
		return "", err
	}
	in.say("It starts and runs a page: %s.", version)
	return path, nil
}

func (in *installer) install(ctx context.Context) (string, error) {
	path, err := in.systemPackage(ctx)
	if err == nil {
		return path, nil
	}
	if ctx.Err() == nil {
		in.say("No system package was installed: %v.", err)
		err = in.download(ctx)
	}
	if ctx.Err() != nil {
		return "", fault.Errorf(fault.Cancelled, "The installation was interrupted.").WithHint("Run `tabrein setup` again.")
	}
	if err != nil {
		return "", fault.Errorf(fault.BrowserUnavailable, "No browser could be downloaded: %v.", err).
			WithHint("Install Chromium or Chrome yourself, and give its place with --executable-path if it is not on PATH. " +
				"Behind a proxy, set HTTPS_PROXY and run `tabrein setup` again.")
	}
	return in.find(in.Browser)
}

func (in *installer) say(format string, args ...any) {
	fmt.Fprintf(in.Out, format+"\n", args...)
}
