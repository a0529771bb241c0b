package session

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/stopwatch"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/screen"
)

// overrun is how long a worker gets beyond a call's own wait and one more timeout to observe the
// page. Then it is cancelled, and killed if that does not help.
const overrun = 5 * time.Second

// Ask runs one operation on the session's worker, and releases the result only if the policy lets
// all of it be read. Its error is a *fault.Error. Events go to the Turn.
func Ask[A, R any](ctx context.Context, s *Session, op protocol.Op[A, R], args A) (R, error) {
	return AskWithin(ctx, s, op, args, s.Timeout())
}

// AskWithin is Ask for an operation that may itself wait so long.
func AskWithin[A, R any](ctx context.Context, s *Session, op protocol.Op[A, R], args A, wait time.Duration) (R, error) {
	result, withheld, err := ask(ctx, s, op, args, wait)
	if withheld != nil {
		err = withheld
	}
	if err != nil {
		var none R
		return none, err
	}
	return result, nil
}

// ask returns, beside the worker's answer, the reason if that must not be released.
func ask[A, R any](
	ctx context.Context, s *Session, op protocol.Op[A, R], args A, wait time.Duration,
) (result R, withheld *fault.Error, err error) {
	ctx, done, err := s.admitAgent(ctx)
	if err != nil {
		return result, nil, err
	}
	defer done()
	ctx, ended := s.writes.begin(ctx)
	defer ended()
	budget := wait + s.Timeout() + overrun
	limited, cancel := stopwatch.WithTimeout(ctx, budget, context.DeadlineExceeded)
	defer cancel()
	if s.calls.Err() != nil {
		return result, nil, fault.ShuttingDown()
	}
	defer context.AfterFunc(s.calls, cancel)()
	s.observer.BeginCall(s.activeTab)
	result, resp, err := protocol.Call(limited, s.callWorker, op, args)
	s.activeTab = cmp.Or(resp.Tab, s.activeTab)
	if s.instance.Broken() {
		return result, nil, s.lose()
	}
	if s.calls.Err() != nil {
		return result, nil, fault.ShuttingDown()
	}
	var decoded any
	if err == nil {
		decoded = &result
	}
	withheld = s.screen.Answer(decoded, &resp)
	if snapshot := screen.SnapshotIn(decoded); snapshot != nil && withheld == nil {
		snapshot.SessionID = s.Name()
		s.lastURL.Store(new(snapshot.URL))
	}
	s.addEvents(ctx, resp.Events)
	return result, withheld, BlameTakeOver(ctx, s.explain(ctx, limited, err, budget))
}

func (s *Session) callWorker(ctx context.Context, req protocol.Request) (protocol.Response, error) {
	req.Barrier = s.writes.extent()
	if allowed, ok := ctx.Value(narrowedKey{}).(policy.Origins); ok {
		req.Narrowed, req.Allowed = true, allowed.Strings()
	}
	return screen.Call(ctx, s.instance.Worker.Call, s.pool.vault, req)
}

func (s *Session) explain(ctx, limited context.Context, err error, budget time.Duration) error {
	known, isOurs := errors.AsType[*fault.Error](err)
	switch {
	case err == nil:
		return nil
	case isOurs && known.Code == fault.SessionClosed:
		// The worker found its last tab gone.
		s.end(func() *fault.Error { return known })
		return known
	case isOurs && (known.Code != fault.Cancelled || ctx.Err() != nil || limited.Err() == nil):
		return known
	case ctx.Err() != nil:
		return fault.CallCancelled()
	case limited.Err() != nil:
		return fault.Errorf(fault.PageUnresponsive, "The call did not finish within %s.", budget).
			WithHint("Look at the page before you repeat it; tab_navigate recovers a page that hangs.")
	}
	return fault.Errorf(fault.ActionFailed, "The worker's answer cannot be read.").WithHint("Look at the page before you repeat the call.")
}
