package supervisor

import (
	"context"

	"github.com/tabrein/tabrein/supervisor/internal/front/agent"
)

// SaveSession returns a session's tabs, cookies, localStorage and IndexedDB as versioned JSON. It holds
// the sign-ins unredacted, so keep it as private as a password. An empty id means the only session.
func (s *Supervisor) SaveSession(ctx context.Context, sessionID string) ([]byte, error) {
	saved, err := agent.SaveSession(ctx, s.catalogOf(sessionID).Pin(sessionID))
	if err != nil {
		return nil, public(err)
	}
	return saved, nil
}

// RestoreSession opens a new session from what SaveSession returned, within this supervisor's allowlist, and
// replies with its active tab's page. Tabs are loaded by GET. If one fails, that is the error, and the session
// stays open with the others.
func (s *Supervisor) RestoreSession(ctx context.Context, sessionID string, saved []byte) (Reply, error) {
	got, err := agent.RestoreSession(ctx, s.catalog.Pin(sessionID), saved)
	if err != nil {
		return replyOf(got), public(err)
	}
	return replyOf(got), nil
}
