package session

import (
	"context"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
	"github.com/tabrein/tabrein/supervisor/internal/session/batch"
)

func TestAWorkerReachesAModelOnlyAsItsStepAllows(t *testing.T) {
	s := open(t, newPool(t, nil), "main", serve(t))
	_, resp, _ := protocol.Call(t.Context(), s.instance.Worker.Call, protocol.OpSnapshot, protocol.SnapshotArgs{})
	from := func(step int) protocol.PageContext {
		return protocol.PageContext{Step: step, URL: "about:blank", Frames: resp.Read}
	}
	host := func(ctx context.Context, req protocol.Request) (protocol.Response, error) { //nolint:unparam // protocol.Call asks for it.
		return s.batches.Callbacks().Serve(ctx, req), nil
	}
	compose := func(step int) error {
		_, _, err := protocol.Call(t.Context(), host, protocol.HostCompose, protocol.ComposeField{PageContext: from(step)})
		return err
	}
	composed, requests := protocol.Action{Type: "fill", Compose: "Greet"}, 0
	b := batchOf(composed, composed, composed, protocol.Action{Type: "fill", Element: protocol.Element{Target: "Password"}, Credential: "pw"})
	b.Composer = func() (batch.Compose, error) {
		return func(context.Context, string, protocol.ComposeField) (string, error) { requests++; return "Hello", nil }, nil
	}
	b.Choose = func(context.Context, batch.Question) (int, float64, error) { requests++; return 0, 1, nil }

	wantError(t, compose(0), fault.PolicyDenied, "No running step")
	// The test takes the worker's place while the batch runs.
	s.batches.Send = func(ctx context.Context, args protocol.ActArgs) (protocol.Batch, *fault.Error, error) {
		wantNoError(t, compose(1))
		for _, step := range []int{1, 0, -1, len(args.Actions)} {
			wantError(t, compose(step), fault.PolicyDenied, "No running step")
		}
		s.conn.SetGrant(gate.Grant{Allowed: new(must(policy.ParseOrigins([]string{"https://other.test"})))})
		wantError(t, compose(2), fault.OriginBlocked, "withheld")
		s.conn.SetGrant(gate.Grant{})
		wantError(t, compose(3), fault.PolicyDenied, "No running step")
		among := protocol.Candidates{PageContext: from(3), Controls: []protocol.Candidate{{Ref: "1", Control: "textbox"}}}
		_, _, err := protocol.Call(ctx, host, protocol.HostChoose, among)
		wantError(t, err, fault.PolicyDenied, "No running step")
		return protocol.Batch{}, nil, fault.CallCancelled()
	}
	_, err := s.Act(t.Context(), b)
	if wantError(t, err, fault.Cancelled, ""); requests != 1 {
		t.Errorf("models got %d requests", requests)
	}
}
