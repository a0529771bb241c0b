package session

import (
	"context"

	"github.com/tabrein/tabrein/internal/ipc"
)

// Navigate checks the address, if there is one, goes there, and records that.
func (s *Session) Navigate(ctx context.Context, args ipc.NavigateArgs) (_ ipc.Snapshot, err error) {
	if args.URL != "" {
		if args.URL, err = s.Address(args.URL); err != nil {
			return ipc.Snapshot{}, err
		}
	}
	page, err := Ask(ctx, s, ipc.OpNavigate, args)
	// A page that opens a dialog has loaded.
	if err == nil || ipc.HasCode(err, ipc.DialogOpen) {
		s.record.Navigation(args)
	}
	return page, err
}
