package session

import (
	"context"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

// Navigate checks the address, if there is one, goes there, and records that.
func (s *Session) Navigate(ctx context.Context, args protocol.NavigateArgs) (_ protocol.Snapshot, err error) {
	if args.URL != "" {
		if args.URL, err = s.Address(args.URL); err != nil {
			return protocol.Snapshot{}, err
		}
	}
	page, err := Ask(ctx, s, protocol.OpNavigate, args)
	// A page that opens a dialog has loaded.
	if err == nil || fault.HasCode(err, fault.DialogOpen) {
		s.record.Navigation(args)
	}
	return page, err
}
