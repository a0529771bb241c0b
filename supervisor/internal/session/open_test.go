package session

import (
	"context"
	"testing"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
)

func TestAProfileIsFreeOnceItsOpeningWasCancelled(t *testing.T) {
	p, setup := newPool(t, nil), Setup{Profile: "work"}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, during(t, p, "", Open, func(turn *Turn) error {
		_, err := turn.Open(cancelled, setup, "")
		return err
	}), fault.Cancelled, "cancelled")
	must(tryOpen(t, p, "", "", setup))
}

func TestOpeningWaitsForALostSessionToFreeItsProfile(t *testing.T) {
	p, setup := newPool(t, nil), Setup{Profile: "work"}
	lost := must(tryOpen(t, p, "lost", "", setup))
	leaving, mayLeave, leave := make(chan struct{}), make(chan struct{}), lost.instance.Leave
	lost.instance.Leave = func() { close(leaving); <-mayLeave; leave() }
	p.work.Go(func() { lost.end(func() *fault.Error { return lost.endedBecause("it broke") }) })
	<-leaving

	// The profile stays held for as long as this call lasts, so it can only be refused or give up.
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	wantError(t, during(t, p, "next", Open, func(turn *Turn) error {
		_, err := turn.Open(ctx, setup, "")
		return err
	}), fault.Cancelled, "cancelled")

	close(mayLeave)
	_, err := tryOpen(t, p, "next", "", setup)
	wantNoError(t, err)
}
