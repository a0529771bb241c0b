package session

import (
	"context"

	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
	"github.com/tabrein/tabrein/supervisor/internal/guard/screen"
)

type narrowedKey struct{}

// Narrow holds what is asked under the returned context to these origins, until restore is called. It needs
// the session's turn. A call that only looks must change nothing, so the pages then load what they did before.
func (s *Session) Narrow(ctx context.Context, to policy.Origins, onlyLooks bool) (_ context.Context, restore func(), err error) {
	reach, err := screen.Narrow(s.conn.Policy(), &to)
	if err != nil {
		return nil, nil, err
	}
	s.conn.Narrow(&gate.Narrowing{Allowed: reach.Allowed, OnlyReading: onlyLooks})
	return context.WithValue(ctx, narrowedKey{}, reach.Allowed), func() { s.conn.Narrow(nil) }, nil
}
