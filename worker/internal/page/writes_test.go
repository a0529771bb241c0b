package page

import (
	"testing"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
)

func TestAWriteThatWasUnderWayIsNotTheActions(t *testing.T) {
	const url = "http://127.0.0.1/poll"
	since := time.Now()
	at := func(ms time.Duration) time.Time { return since.Add(ms * time.Millisecond) }
	for name, c := range map[string]struct {
		begun    []begunWrite
		isCaused bool
	}{
		"begun just before":          {[]begunWrite{{Method: "POST", URL: url, at: at(-1)}}, false},
		"and again by the action":    {[]begunWrite{{Method: "POST", URL: url, at: at(-1)}, {URL: url, at: at(1), IsCaused: true}}, true},
		"begun long ago, never sent": {[]begunWrite{{Method: "POST", URL: url, at: at(-60_000)}}, true},
		"begun elsewhere":            {[]begunWrite{{Method: "POST", URL: url + "/other", at: at(-1)}}, true},
	} {
		w := &judgedWrite{JudgedWrite: protocol.JudgedWrite{ID: "w1", Method: "POST", URL: url, Type: "Fetch"}, at: at(2)}
		b := &Browser{writes: writeLog{begun: c.begun, judged: []*judgedWrite{w}}}
		if b.isCaused(w, since) != c.isCaused {
			t.Errorf("%s: want caused: %v", name, c.isCaused)
		}
	}
}
