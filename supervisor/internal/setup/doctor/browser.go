package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

func browsers(ctx context.Context, s config.Settings, launch bool) []Check {
	checks := []Check{oneBrowser(ctx, "browser", s, launch)}
	for _, name := range slices.Sorted(maps.Keys(s.Browsers)) {
		s.Browser = s.Browsers[name]
		checks = append(checks, oneBrowser(ctx, "browser "+name, s, launch))
	}
	return append(checks, download(s.Browser)...)
}

// maxDownloadAge is about two of Chromium's releases.
const maxDownloadAge = 60 * 24 * time.Hour

func download(o browser.Options) []Check {
	path, _ := browser.Find(o)
	info, err := os.Stat(path)
	if err != nil || o.IsExternal() || !browser.IsDownloaded(path) || time.Since(info.ModTime()) < maxDownloadAge {
		return nil
	}
	detail := fmt.Sprintf("The browser was downloaded on %s, and has had no security update since.", info.ModTime().Format(time.DateOnly))
	return []Check{{"download", Warning, detail, fmt.Sprintf("Run `%s setup --update`.", browser.OwnCommand())}}
}

func oneBrowser(ctx context.Context, name string, s config.Settings, launch bool) Check {
	check := fine(name, "Attaches to a running browser.")
	if s.Browser.Mode != browser.ModeAttach {
		path, err := browser.Find(s.Browser)
		// An app would take the question for a start.
		if err == nil && !launch && s.Browser.Mode == "" {
			err = browser.CheckProgram(ctx, path)
		}
		if err != nil {
			return failure(name, err)
		}
		check = fine(name, "Found %s.", path)
	}
	if !launch {
		check.Detail += " Not tried; --launch opens a session."
	} else if err := openSession(ctx, s); err != nil {
		return failure(name, err)
	} else {
		check.Detail += " A session opened."
	}
	switch {
	case s.Browser.Mode != "":
	case os.Geteuid() == 0:
		return Check{name, Warning, check.Detail + " Its sandbox is off, because it cannot run as root.", "Run Tabrein as another user."}
	case s.Browser.NoSandbox:
		return Check{name, Warning, check.Detail + " Its sandbox is off.", "Leave browser.sandbox on, unless a container stands in for it."}
	}
	return check
}

// openSession goes the way that a client's call does: browser, gate, proxy and worker.
func openSession(ctx context.Context, s config.Settings) (err error) {
	s.Provider, s.Chooser = nil, nil // they have checks of their own
	cat, err := catalog.New(s, "", nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cat.Close()) }()
	cat.SetVia("doctor")
	if failure := cat.Call(ctx, tools.Open.Name, []byte(`{"url": "about:blank"}`)).Err; failure != nil {
		return failure
	}
	return nil
}
