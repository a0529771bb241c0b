package stopwatch

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestALimitStandsStillOnlyWhileItsWatchIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		late, start := errors.New("late"), time.Now()
		ctx, watch := Attach(t.Context())
		ctx, cancel := WithTimeout(ctx, 10*time.Second, late)
		defer cancel()

		time.Sleep(4 * time.Second)
		resume, resumeInner := watch.Stop(), watch.Stop()
		resumeInner()
		time.Sleep(time.Hour)
		resume()
		<-ctx.Done()

		if took := time.Since(start); took != time.Hour+10*time.Second || !errors.Is(context.Cause(ctx), late) {
			t.Errorf("it ended after %s with %v", took, context.Cause(ctx))
		}
	})
}
