package actions_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestAFailedStepStopsTheBatchAndSaysWhatWasDone(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	url := s.Page(`<button onclick="saw('a')">A</button>`)
	batch := []Obj{Click("A"), Click("A"), Click("A"), Briefly(Click("B")), Click("A")}
	text := Start(t)
	text.Open(url)
	text.Act(batch...).Fails("NOT_FOUND").Has("3 of 5 done, 1 skipped\nstep 4 click failed (mutation none)")
	s.Saw("a", "a", "a")

	c := StartJSON(t)
	c.Open(url)
	r := c.Act(batch...)
	got := fmt.Sprintln(r.At("ok"), r.At("completed"), r.At("batch_complete"), r.At("partial"), r.At("error", "code"),
		r.At("results", 2, "mutation"), r.At("results", 3, "status"), r.At("results", 3, "mutation"), r.At("results", 4, "status"))
	if want := "false 3 false true NOT_FOUND done failed none skipped\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestABatchThatRunsOutOfTimeSendsNoMoreInput(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<button id=b disabled onclick="saw('clicked')">Go</button><script>when('enable', () => b.disabled = false)</script>`)
	c.Call("tab_act", Obj{"timeout_ms": 1000, "actions": []Obj{Click("Go")}}).Fails("BATCH_TIMEOUT")
	s.Trigger("enable")
	c.Must("tab_snapshot", nil)
	s.Saw()
	c.Act(Click("Go")).OK()
	s.Saw("clicked")
}

func TestACancelledClickNeverLandsAndProgressIsReported(t *testing.T) {
	t.Parallel()
	for _, cancelled := range []bool{true, false} {
		s, c, _ := Show(t, `<button disabled onclick="saw('clicked')">Pay</button>
			<script>when('enable', () => document.querySelector('button').disabled = false)</script>`)
		params := &mcp.CallToolParams{
			Name: "tab_act", Arguments: Obj{"actions": []Obj{{"type": "wait", "ms": 0}, With(Click("Pay"), "timeout_ms", 30000)}},
		}
		params.SetProgressToken("click")
		ctx, cancel := context.WithCancel(t.Context())
		returned := make(chan error, 1)
		go func() {
			_, err := c.Try(ctx, params)
			returned <- err
		}()
		Eventually(t, "the click waits", func() bool { return len(c.Progress) > 0 })
		if p := <-c.Progress; p.Progress != 1 || p.Total != 2 {
			t.Errorf("progress is %v of %v, want 1 of 2", p.Progress, p.Total)
		}
		if cancelled {
			cancel()
			// Calls run in order, so this one is answered once the server has heard.
			c.Must("tab_snapshot", nil).Has("disabled")
		}
		s.Trigger("enable")
		if err := <-returned; (err != nil) != cancelled {
			t.Errorf("cancelled: %v; the call ended with %v", cancelled, err)
		}
		cancel()
		c.Must("tab_snapshot", Obj{"mode": "full"}).Lacks("disabled")
		if cancelled {
			s.Saw()
		} else {
			s.Saw("clicked")
		}
	}
}
