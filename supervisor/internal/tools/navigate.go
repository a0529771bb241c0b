package tools

import (
	"context"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type navigateArgs struct {
	onPage
	protocol.NavigateArgs
}

// Navigate is tab_navigate.
var Navigate = Define(Spec{
	Name: "tab_navigate", Effect: Browses, FreshRoots: true,
	Summary: "Go to url, or through history; returns a snapshot.",
	Shell: Help{
		Usage: "URL|back|forward|reload", Short: "Go to an address in the open session",
		Examples: []string{"navigate localhost:3000/orders", "navigate reload --wait-until load"},
	},
}, func(ctx context.Context, s *session.Session, in navigateArgs) (snapshotResult, error) {
	page, err := s.Navigate(ctx, in.NavigateArgs)
	return snapshotResult{page}, err
})
