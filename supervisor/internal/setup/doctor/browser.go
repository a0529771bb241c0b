package doctor

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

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
	return checks
}

func oneBrowser(ctx context.Context, name string, s config.Settings, launch bool) Check {
	check := fine(name, "Attaches to a running browser.")
	if s.Browser.Mode != browser.ModeAttach {
		path, err := browser.Find(s.Browser)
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
