package session

import (
	"sync"

	"github.com/tabrein/tabrein/internal/ipc"
)

// A script can read a field and encode it past any redaction, or wait in the page for one to be
// filled. So by default a context runs the caller's scripts or takes secrets, whichever comes first.

// exposure is which of the two a context has had. Sessions in an attached browser share one.
type exposure struct {
	mu                    sync.Mutex
	ranScript, tookSecret bool
}

// BeginScript must be called, and succeed, before the caller's JavaScript runs in the session.
func (s *Session) BeginScript() error {
	// On a blank page, the script's request would be the session's first.
	if err := s.port.SignIn(); err != nil {
		return err
	}
	s.exposure.mu.Lock()
	defer s.exposure.mu.Unlock()
	err := s.scriptObjection()
	s.exposure.ranScript = s.exposure.ranScript || err == nil
	return err
}

// MayRunScript lets a script be refused before anyone is asked about it, and commits to nothing.
func (s *Session) MayRunScript() error {
	s.exposure.mu.Lock()
	defer s.exposure.mu.Unlock()
	return s.scriptObjection()
}

func (s *Session) scriptObjection() error {
	switch rule := s.pool.settings.Script; {
	case rule == "off":
		return ipc.Errorf(ipc.PolicyDenied, "Page scripts are turned off.").WithHint("Use the other tools; the operator can change --script.")
	case rule != "always" && s.port.ShowedAppPage():
		return ipc.Errorf(ipc.PolicyDenied, "A script in an app's own page may have the app's powers over files and programs.").
			WithHint("Use the other tools; the operator can pass --script always.")
	case rule != "always" && s.exposure.tookSecret && s.inUsersContext():
		return ipc.Errorf(ipc.PolicyDenied, "This browser has been given a secret, so it runs no script.").
			WithHint("Use the other tools; the operator can pass --script always.")
	case rule != "always" && s.exposure.tookSecret:
		return ipc.Errorf(ipc.PolicyDenied, "Session %s has been given a secret, so it runs no script.", s.Name()).
			WithHint("Use the other tools or another session; the operator can pass --script always.")
	}
	return nil
}

// takeSecret must succeed before a secret goes into the session.
func (s *Session) takeSecret() error {
	s.exposure.mu.Lock()
	defer s.exposure.mu.Unlock()
	err := s.secretObjection()
	s.exposure.tookSecret = s.exposure.tookSecret || err == nil
	return err
}

// mayTakeSecret lets a batch be refused before its first action, and commits to nothing.
func (s *Session) mayTakeSecret() error {
	s.exposure.mu.Lock()
	defer s.exposure.mu.Unlock()
	return s.secretObjection()
}

func (s *Session) secretObjection() error {
	if !s.exposure.ranScript || s.pool.settings.Script == "always" {
		return nil
	}
	if s.inUsersContext() {
		return ipc.Errorf(ipc.PolicyDenied, "This browser has run a script, so it takes no secret.").
			WithHint("Let its user sign in; the operator can pass --script always.")
	}
	return ipc.Errorf(ipc.PolicyDenied, "Session %s has run a script, so it takes no secret.", s.Name()).
		WithHint("Sign in from a new session; the operator can pass --script always.")
}
