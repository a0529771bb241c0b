package heaptrim

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

func TestMemoryIsTrimmedOnlyAtRestAndWhenItPays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wantTrims := func(want uint32, when string) {
			t.Helper()
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			time.Sleep(2 * idleAfter)
			runtime.ReadMemStats(&after)
			if got := after.NumForcedGC - before.NumForcedGC; got != want {
				t.Errorf("%s: %d trims", when, got)
			}
		}
		var trimmer Trimmer
		first, second := trimmer.Busy(), trimmer.Busy()
		runtime.KeepAlive(make([]byte, 2*worthBytes))
		first()
		wantTrims(0, "while a call runs")
		second()
		wantTrims(1, "at rest")
		trimmer.Busy()()
		wantTrims(0, "after a call that allocated little")
	})
}
