package tool

import (
	"context"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type navigateArgs struct {
	inSession
	ipc.NavigateArgs
}

var navigate = define(spec{
	Name:    "tab_navigate",
	Summary: "Go to url, or through history; returns a snapshot.",
	Effect:  browses,
}, func(ctx context.Context, s *session.Session, in navigateArgs) (_ snapshotResult, err error) {
	if in.URL != "" {
		if in.URL, err = s.Address(in.URL); err != nil {
			return snapshotResult{}, err
		}
	}
	page, err := session.Ask(ctx, s, ipc.OpNavigate, in.NavigateArgs)
	// A page that opens a dialog has loaded.
	if err == nil || ipc.HasCode(err, ipc.DialogOpen) {
		s.Recorder().Navigation(in.NavigateArgs)
	}
	return snapshotResult{page}, err
})
