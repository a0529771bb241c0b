package tools

import (
	"context"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type snapshotArgs struct {
	onPage
	protocol.SnapshotArgs
}

// Snapshot is tab_snapshot.
var Snapshot = Define(Spec{
	Name: "tab_snapshot", Effect: Reads, Core: true,
	Summary: "Show the page's text and controls: [ref role: name]{options}. No role: a link. ~name: guessed. cursor continues a cut one.",
	See:     []string{"snapshots.md"},
	Shell: Help{
		Usage: "[@REF]", Short: "Show the page, with a ref for each control",
		Examples: []string{"snapshot", "snapshot --mode diff", "snapshot --selector main --urls", "snapshot --cursor c17"},
	},
}, func(ctx context.Context, s *session.Session, in snapshotArgs) (snapshotResult, error) {
	page, err := session.Ask(ctx, s, protocol.OpSnapshot, in.SnapshotArgs)
	return snapshotResult{page}, err
})
