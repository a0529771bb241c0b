package session

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/session/storage"
)

// A script can read a field or a site's storage and encode it past any redaction, or wait in the page for a
// field to be filled. So by default a context runs the caller's scripts or takes secrets, whichever comes first.
// Each is noted between two checks, so that of two at once neither goes unseen.

// BeginScript must be called, and succeed, before the caller's JavaScript runs in the session.
func (s *Session) BeginScript(ctx context.Context) error {
	if err := s.MayRunScript(ctx); err != nil {
		return err
	}
	// On a blank page, the script's request would be the session's first.
	if err := s.port.SignIn(); err != nil {
		return err
	}
	return cmp.Or(s.exposure.add(exposureEntry{Script: true}), s.scriptObjection())
}

// MayRunScript lets a script be refused before anyone is asked about it.
func (s *Session) MayRunScript(ctx context.Context) error {
	if err := s.scriptObjection(); err != nil {
		return err
	}
	return cmp.Or(s.searchStorage(ctx), s.scriptObjection())
}

func (s *Session) scriptObjection() error {
	_, tookSecret, err := s.exposure.read()
	switch rule := s.pool.settings.Script; {
	case rule == "off":
		return fault.Errorf(fault.PolicyDenied, "Page scripts are turned off.").WithHint("Use the other tools; the operator can change --script.")
	case rule == "always":
		return nil
	case s.port.ShowedAppPage():
		return fault.Errorf(fault.PolicyDenied, "A script in an app's own page may have the app's powers over files and programs.").
			WithHint("Use the other tools; the operator can pass --script always.")
	case err != nil || !tookSecret:
		return err
	case s.browser.isExclusive():
		return fault.Errorf(fault.PolicyDenied, "This profile has been given a secret, which a site may have stored, so it runs no script.").
			WithHint("Use the other tools or another profile; the operator can pass --script always.")
	case s.inUsersContext():
		return fault.Errorf(fault.PolicyDenied, "This browser has been given a secret, so it runs no script.").
			WithHint("Use the other tools; the operator can pass --script always.")
	}
	return fault.Errorf(fault.PolicyDenied, "Session %s has been given a secret, so it runs no script.", s.Name()).
		WithHint("Use the other tools or another session; the operator can pass --script always.")
}

// searchStorage notes a secret that got into a lasting context some other way, as when a person signed in by hand.
func (s *Session) searchStorage(ctx context.Context) error {
	origins := s.port.Origins()
	isNew := func(origin string) bool { return !slices.Contains(s.exposure.searched, origin) }
	lasts := s.browser.lendsDefaultContext() && s.options.browser.Mode != browser.ModeApp // An app can make no tab to read it in.
	if !lasts || s.pool.settings.Script == "always" || !s.pool.vault.Active() || !slices.ContainsFunc(origins, isNew) {
		return nil
	}
	state, err := s.state(ctx)
	if err != nil {
		return err
	}
	if state.holdsSecret {
		return s.exposure.add(exposureEntry{})
	}
	s.exposure.searched = origins
	return nil
}

func (s *Session) holdsSecret(state *storage.State) (bool, error) {
	data, err := (&storage.State{Cookies: state.Cookies, Origins: state.Origins}).Marshal()
	return !bytes.Equal(s.pool.vault.RedactFields(data), data), err
}

// inheritSecrets keeps a state file from carrying a secret that a site stored to where scripts may read it.
func (s *Session) inheritSecrets(state *storage.State) error {
	if state.Secrets != nil {
		s.pool.vault.HideSources(state.Secrets.Sources)
		return s.takeSecret(state.Secrets.Sources...)
	}
	holds, err := s.holdsSecret(state)
	if err != nil || !holds {
		return err
	}
	return s.takeSecret()
}

// takeSecret must succeed before a secret goes into the session. The sources are those that a call bound.
func (s *Session) takeSecret(sources ...credential.Source) error {
	if err := s.mayTakeSecret(); err != nil {
		return err
	}
	for _, source := range append([]credential.Source{{}}, sources...) {
		if err := s.exposure.add(exposureEntry{Source: source}); err != nil {
			return err
		}
	}
	return s.mayTakeSecret()
}

// mayTakeSecret lets a batch be refused before its first action, and commits to nothing.
func (s *Session) mayTakeSecret() error {
	ranScript, _, err := s.exposure.read()
	switch {
	case s.pool.settings.Script == "always":
		return nil
	case err != nil || !ranScript:
		return err
	case s.inUsersContext():
		return fault.Errorf(fault.PolicyDenied, "This browser has run a script, so it takes no secret until it is restarted.").
			WithHint("Let its user sign in; the operator can pass --script always.")
	}
	return fault.Errorf(fault.PolicyDenied, "Session %s has run a script, so it takes no secret.", s.Name()).
		WithHint("Sign in from a new session; the operator can pass --script always.")
}
