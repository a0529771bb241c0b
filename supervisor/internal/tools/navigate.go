package tools

import (
	"context"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type navigateArgs struct {
	inSession
	protocol.NavigateArgs
}

// Navigate is tab_navigate.
var Navigate = Define(Spec{
	Name:       "tab_navigate",
	Summary:    "Go to url, or through history; returns a snapshot.",
	Effect:     Browses,
	FreshRoots: true,
}, func(ctx context.Context, s *session.Session, in navigateArgs) (snapshotResult, error) {
	page, err := s.Navigate(ctx, in.NavigateArgs)
	return snapshotResult{page}, err
})
