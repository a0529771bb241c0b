package e2e

import (
	"context"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAFailedStepStopsTheBatchAndSaysWhatWasDone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	url := s.page(`<button onclick="saw('a')">A</button>`)
	batch := []obj{click("A"), click("A"), click("A"), briefly(click("B")), click("A")}
	text := start(t)
	text.open(url)
	text.act(batch...).fails("NOT_FOUND").has("3 of 5 done, 1 skipped\nstep 4 click failed (mutation none)")
	s.saw("a", "a", "a")

	c := startJSON(t)
	c.open(url)
	r := c.act(batch...)
	got := fmt.Sprintln(r.at("ok"), r.at("completed"), r.at("batch_complete"), r.at("partial"), r.at("error", "code"),
		r.at("results", 2, "mutation"), r.at("results", 3, "status"), r.at("results", 3, "mutation"), r.at("results", 4, "status"))
	if want := "false 3 false true NOT_FOUND done failed none skipped\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestABatchThatRunsOutOfTimeSendsNoMoreInput(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<button id=b disabled onclick="saw('clicked')">Go</button><script>when('enable', () => b.disabled = false)</script>`)
	c.call("tab_act", obj{"timeout_ms": 1000, "actions": []obj{click("Go")}}).fails("BATCH_TIMEOUT")
	s.trigger("enable")
	c.must("tab_snapshot", nil)
	s.saw()
	c.act(click("Go")).ok()
	s.saw("clicked")
}

func TestACancelledClickNeverLandsAndProgressIsReported(t *testing.T) {
	t.Parallel()
	for _, cancelled := range []bool{true, false} {
		s, c, _ := show(t, `<button disabled onclick="saw('clicked')">Pay</button>
			<script>when('enable', () => document.querySelector('button').disabled = false)</script>`)
		params := &mcp.CallToolParams{Name: "tab_act", Arguments: obj{"actions": []obj{{"type": "wait", "ms": 0}, with(click("Pay"), "timeout_ms", 30000)}}}
		params.SetProgressToken("click")
		ctx, cancel := context.WithCancel(t.Context())
		returned := make(chan error, 1)
		go func() {
			_, err := c.try(ctx, params)
			returned <- err
		}()
		eventually(t, "the click waits", func() bool { return len(c.progress) > 0 })
		if p := <-c.progress; p.Progress != 1 || p.Total != 2 {
			t.Errorf("progress is %v of %v, want 1 of 2", p.Progress, p.Total)
		}
		if cancelled {
			cancel()
			// Calls run in order, so this one is answered once the server has heard.
			c.must("tab_snapshot", nil).has("disabled")
		}
		s.trigger("enable")
		if err := <-returned; (err != nil) != cancelled {
			t.Errorf("cancelled: %v; the call ended with %v", cancelled, err)
		}
		cancel()
		c.must("tab_snapshot", obj{"mode": "full"}).lacks("disabled")
		if cancelled {
			s.saw()
		} else {
			s.saw("clicked")
		}
	}
}
