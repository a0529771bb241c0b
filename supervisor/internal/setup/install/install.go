// Package install gets a working browser onto the machine for `tabrein setup`. It never runs a
// command that it has not shown, never uses sudo without consent, and never replaces a browser
// but its own download.
package install

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
	// Update renews a downloaded browser, or downloads one in place of one that is too old.
	Update bool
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
	installable := in.Browser.ExecutablePath == "" && (in.Browser.Product == "" || in.Browser.Product == browser.Chromium)
	path, err := in.find(in.Browser)
	if err != nil && !installable {
		return "", err
	}
	if err != nil {
		in.say("No browser was found.")
		return in.install(ctx)
	}
	in.say("Found %s.", path)
	version, err := in.probe(ctx, path)
	switch downloaded := browser.IsDownloaded(path); {
	case ctx.Err() != nil:
	case in.Update && (downloaded || installable && browser.IsTooOld(err)):
		return in.update(ctx, version)
	case err != nil && installable && downloaded:
		in.say("It cannot be used: %s", fault.AsError(err, fault.BrowserUnavailable).Message)
		return in.replaceDownload(ctx)
	case in.Update && err == nil:
		in.say("Tabrein did not download it, so its updates come from where it did.")
	}
	return path, err
}

func (in *installer) probe(ctx context.Context, path string) (version string, err error) {
	chosen := in.Browser
	chosen.ExecutablePath = path
	if version, err = browser.Probe(ctx, chosen); err == nil {
		in.say("It starts and runs a page: %s.", version)
	}
	return version, err
}

func (in *installer) install(ctx context.Context) (string, error) {
	path, err := in.systemPackage(ctx)
	if err == nil {
		in.say("Installed %s.", path)
		_, err = in.probe(ctx, path)
		return path, err
	}
	if ctx.Err() == nil {
		in.say("No system package was installed: %v.", err)
	}
	return in.update(ctx, "")
}

// update makes the download the stable build, unless that is the version in use.
func (in *installer) update(ctx context.Context, inUse string) (string, error) {
	path, err := in.download(ctx, inUse)
	switch {
	case ctx.Err() != nil:
		return "", fault.Errorf(fault.Cancelled, "The installation was interrupted.").WithHint("Run `tabrein setup` again.")
	case fault.HasCode(err, fault.BrowserUnavailable):
		cause := fault.AsError(err, fault.BrowserUnavailable)
		return "", cause.WithMessage("The download does not work here, and was not kept. %s", cause.Message)
	case err != nil:
		return "", fault.Errorf(fault.BrowserUnavailable, "No browser could be downloaded: %v.", err).
			WithHint("Install Chromium or Chrome yourself, and give its place with --executable-path if it is not on PATH. " +
				"Behind a proxy, set HTTPS_PROXY and run `tabrein setup` again.")
	}
	if first, _ := in.find(in.Browser); !browser.IsDownloaded(first) {
		return "", fault.Errorf(fault.BrowserUnavailable, "%s is installed, but %s is found before it.", path, first).
			WithHint("Update or remove that one, or give the download's place with --executable-path.")
	}
	return path, nil
}

// replaceDownload looks for a browser as if there were no download, which would hide any other. If none
// works, the download stays: it may do for a server that has other flags.
func (in *installer) replaceDownload(ctx context.Context) (path string, err error) {
	dir, staging, err := newStaging()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	aside := filepath.Join(staging, "dead")
	if err := os.Rename(dir, aside); err != nil {
		return "", err
	}
	if path, err = in.run(ctx); err != nil {
		_ = os.Rename(aside, dir) // It fails if a new one is there.
	}
	return path, err
}

func (in *installer) say(format string, args ...any) {
	fmt.Fprintf(in.Out, format+"\n", args...)
}
