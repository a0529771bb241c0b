package session

import (
	"context"
	"testing"

	"github.com/tabrein/tabrein/internal/ipc"
)

func TestAProfileIsFreeOnceItsOpeningWasCancelled(t *testing.T) {
	p, setup := newPool(t, nil), Setup{Profile: "work"}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, during(t, p, "", Open, func(turn *Turn) error {
		_, err := turn.Open(cancelled, setup, "")
		return err
	}), ipc.Cancelled, "cancelled")
	must(tryOpen(t, p, "", "", setup))
}
