package confine

import (
	"errors"
	"testing"
)

func TestReportNeverClaimsWhatIsMissing(t *testing.T) {
	works := func() (string, error) { return "on", nil }
	fails := func() (string, error) { return "on", errors.New("too old") }
	for _, c := range []struct {
		limit, wall func() (string, error)
		want        Report
	}{
		{works, works, Report{Full, "In force: on, on."}},
		{fails, works, Report{Partial, "In force: on. Missing: limit (too old)."}},
		{works, fails, Report{None, "In force: on. Missing: wall (too old)."}},
		{fails, fails, Report{None, "Missing: limit (too old), wall (too old)."}},
	} {
		got := apply([]mechanism{{name: "limit", apply: c.limit}, {name: "wall", apply: c.wall, isolates: true}})
		if got != c.want {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
}
