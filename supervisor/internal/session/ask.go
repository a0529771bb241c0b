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
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

// overrun is how long a worker gets beyond a call's own wait and one more timeout to observe the
// page. Then it is cancelled, and killed if that does not help.
const overrun = 5 * time.Second

// Ask runs one operation on the session's worker, and releases the result only if the policy lets
// all of it be read. Its error is an *fault.Error. Events go to the Turn.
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
func ask[A, R any](ctx context.Context, s *Session, op protocol.Op[A, R], args A, wait time.Duration) (result R, withheld *fault.Error, err error) {
	budget := wait + s.Timeout() + overrun
	limited, cancel := stopwatch.WithTimeout(ctx, budget, context.DeadlineExceeded)
	defer cancel()
	if s.calls.Err() != nil {
		return result, nil, errShutDown()
	}
	defer context.AfterFunc(s.calls, cancel)()
	s.record.BeginCall(s.activeTab)
	result, resp, err := protocol.Call(limited, s.callWorker, op, args)
	s.activeTab = cmp.Or(resp.Tab, s.activeTab)
	if s.broken() {
		return result, nil, s.lose()
	}
	if s.calls.Err() != nil {
		return result, nil, errShutDown()
	}
	reach := s.port.Policy()
	decision := s.port.MayRead(resp.Read)
	if decision.Allow && err == nil {
		decision = s.screen(&result, reach)
	}
	if !decision.Allow {
		withheld = s.withhold(decision, reach)
		resp.Events = withoutPageText(resp.Events)
	}
	s.addEvents(ctx, resp.Events, reach)
	return result, withheld, s.explain(ctx, limited, err, budget)
}

// callWorker finishes the cuts in a worker's answer, before anything else reads it.
func (s *Session) callWorker(ctx context.Context, req protocol.Request) (protocol.Response, error) {
	vault := s.pool.vault
	req.HoldsSecrets = vault.Active()
	resp, err := s.worker.Call(ctx, req)
	resp.Result = vault.FinishCutsInJSON(resp.Result)
	if e := resp.Error; e != nil {
		e.Message, e.Hint = vault.FinishCuts(e.Message), vault.FinishCuts(e.Hint)
	}
	for i := range resp.Events {
		e := &resp.Events[i]
		e.Text, e.URL, e.Method = vault.FinishCuts(e.Text), vault.FinishCuts(e.URL), vault.FinishCuts(e.Method)
	}
	return resp, err
}

// withhold notes that a page's content may not be read, and returns the refusal.
func (s *Session) withhold(why policy.Decision, reach policy.Policy) *fault.Error {
	s.note("read", "withheld", why.Reason)
	return fault.Errorf(fault.OriginBlocked, "The page's content is withheld: %s.", why.Reason).
		WithHint("Navigate or switch to a page within %s.", listed(reach.Allowed))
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
		return errCancelled()
	case limited.Err() != nil:
		return fault.Errorf(fault.PageUnresponsive, "The call did not finish within %s.", budget).
			WithHint("Look at the page before you repeat it; tab_navigate recovers a page that hangs.")
	}
	return fault.Errorf(fault.ActionFailed, "The worker's answer cannot be read.").WithHint("Look at the page before you repeat the call.")
}

// screen names the session in a result's snapshot, and hides the tabs and frames that are out of reach.
func (s *Session) screen(result any, reach policy.Policy) policy.Decision {
	var snapshot *protocol.Snapshot
	switch r := result.(type) {
	case *protocol.Snapshot:
		snapshot = r
	case *protocol.Batch:
		snapshot = r.Snapshot
	case *protocol.DialogAnswer:
		snapshot = r.Snapshot
	case *protocol.Tabs:
		snapshot = r.Snapshot
		screenTabs(r.Tabs, reach)
	}
	if snapshot == nil {
		return policy.Decision{Allow: true}
	}
	snapshot.SessionID = s.Name()
	screenTabs(snapshot.Tabs, reach)
	for i, frame := range snapshot.Frames {
		if _, hasOrigin := policy.OriginOf(frame.URL); hasOrigin {
			snapshot.Frames[i].URL = screenURL(frame.URL, reach)
		}
	}
	decision := gate.MayShow(reach, snapshot.URL)
	if decision.Allow {
		s.mu.Lock()
		s.lastURL = snapshot.URL
		s.mu.Unlock()
	}
	return decision
}

func screenTabs(tabs []protocol.Tab, reach policy.Policy) {
	for i, tab := range tabs {
		if tab.URL != "" && !gate.MayShow(reach, tab.URL).Allow {
			tabs[i].URL, tabs[i].Title = screenURL(tab.URL, reach), ""
		}
	}
}

// screenURL reduces a URL that is out of reach to its origin.
func screenURL(url string, reach policy.Policy) string {
	if url == "" || gate.MayShow(reach, url).Allow {
		return url
	}
	return OriginOnly(url)
}
