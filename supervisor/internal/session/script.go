package session

import "github.com/tabrein/tabrein/internal/ipc"

// A script can read a field and encode it past any redaction, or wait in the page for one to be
// filled. So by default a context runs the caller's scripts or takes secrets, whichever comes first.

// BeginScript must be called, and succeed, before the caller's JavaScript runs in the session.
func (s *Session) BeginScript() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch rule := s.pool.settings.Script; {
	case rule == "off":
		return ipc.Errorf(ipc.PolicyDenied, "Page scripts are turned off.").WithHint("Use the other tools; the operator can change --script.")
	case rule != "always" && s.tookSecret:
		return ipc.Errorf(ipc.PolicyDenied, "Session %s has been given a secret, so it runs no script.", s.Name()).
			WithHint("Use the other tools or another session; the operator can pass --script always.")
	}
	s.ranScript = true
	return nil
}

// takeSecret must succeed before a secret goes into the session.
func (s *Session) takeSecret() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.secretObjection()
	s.tookSecret = s.tookSecret || err == nil
	return err
}

// mayTakeSecret lets a batch be refused before its first action, and commits to nothing.
func (s *Session) mayTakeSecret() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.secretObjection()
}

func (s *Session) secretObjection() error {
	if !s.ranScript || s.pool.settings.Script == "always" {
		return nil
	}
	return ipc.Errorf(ipc.PolicyDenied, "Session %s has run a script, so it takes no secret.", s.Name()).
		WithHint("Sign in from a new session; the operator can pass --script always.")
}
