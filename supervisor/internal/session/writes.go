package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/stopwatch"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
)

const (
	// maxWriteInError bounds the address, and the body, that an error shows of a write.
	maxWriteInError = 1000
	// selectorTimeout bounds the wait for pages to hear of a selector.
	selectorTimeout = 3 * time.Second
)

// WriteHooks are a caller's part in the barrier. Either may be nil.
type WriteHooks struct {
	// Hold stays on the session after the call.
	Hold    writes.Selector
	Approve writes.Approver
}

type writeHooksKey struct{}

// WithWriteHooks passes the hooks to a call, and to the calls that it makes.
func WithWriteHooks(ctx context.Context, hooks WriteHooks) context.Context {
	if hooks.Hold == nil && hooks.Approve == nil {
		return ctx
	}
	return context.WithValue(ctx, writeHooksKey{}, hooks)
}

// AroundWriteApprover has the context's approver, if it has one, called from within around.
func AroundWriteApprover(ctx context.Context, around func(func() error) error) context.Context {
	hooks := writeHooksOf(ctx)
	if approve := hooks.Approve; approve != nil {
		hooks.Approve = func(ctx context.Context, w writes.Write) (verdict writes.Verdict, err error) {
			err = around(func() (err error) {
				verdict, err = approve(ctx, w)
				return err
			})
			return verdict, err
		}
	}
	return WithWriteHooks(ctx, hooks)
}

func writeHooksOf(ctx context.Context) WriteHooks {
	hooks, _ := ctx.Value(writeHooksKey{}).(WriteHooks)
	return hooks
}

// Writes shows what a session's barrier has stopped, and takes a person's verdicts. Its exported methods
// need no turn, and are safe for concurrent use.
type Writes struct {
	session *Session
	barrier *writes.Barrier
	// call is the context of the one that the worker is serving.
	call atomic.Pointer[context.Context]

	mu sync.Mutex
	// answered are the writes whose effects no reply has shown yet.
	answered []string
}

// Writes are the session's.
func (s *Session) Writes() *Writes { return s.writes }

// Writes are those of the open session of that name.
func (p *Pool) Writes(name string) (*Writes, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if slot := p.slots[name]; slot != nil && slot.session != nil {
		return slot.session.writes, nil
	}
	return nil, p.notFound(name)
}

// AsksAboutWrites reports whether ask is the mode of the settings, or of an open session.
func (p *Pool) AsksAboutWrites() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, slot := range p.slots {
		if slot.session != nil && slot.session.options.Writes == writes.Ask {
			return true
		}
	}
	return p.settings.Writes == writes.Ask
}

// Mode is the session's.
func (w *Writes) Mode() writes.Mode { return w.barrier.Mode() }

// Stops reports whether the mode keeps a write to this address from leaving at once.
func (w *Writes) Stops(method, url string) bool { return w.barrier.Stops(method, url) }

// Ask puts a held write before an approver, or with nil before that of the call, if it has one.
func (w *Writes) Ask(ctx context.Context, id string, approve writes.Approver) error {
	_, err := w.ask(WithWriteHooks(ctx, WriteHooks{Approve: approve}), id)
	return err
}

// Changed is closed at the next change. Take it before List.
func (w *Writes) Changed() <-chan struct{} { return w.barrier.Changed() }

// List returns the writes that are remembered, oldest first and redacted.
func (w *Writes) List(ctx context.Context) []writes.Write {
	return w.session.screen.Writes(ctx, w.barrier.List())
}

// Report is List for a reply, which then needs no events to tell of them.
func (w *Writes) Report(ctx context.Context) []writes.Write {
	w.barrier.TakeNews()
	return w.List(ctx)
}

// Held is List for those that wait for a verdict.
func (w *Writes) Held(ctx context.Context) []writes.Write {
	return w.session.screen.Writes(ctx, w.where(isHeld))
}

func isHeld(write writes.Write) bool { return write.State == writes.Held }

func (w *Writes) where(keep func(writes.Write) bool) []writes.Write {
	return slices.DeleteFunc(w.barrier.List(), func(write writes.Write) bool { return !keep(write) })
}

// Answer gives a person's verdict, or fails with NOT_FOUND. No tool may call it.
func (w *Writes) Answer(id string, verdict writes.Verdict) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	err := w.barrier.Answer(id, verdict)
	outcomes := map[writes.Verdict]string{writes.Refuse: "refused", writes.Once: "sent", writes.Endpoint: "allowed"}
	if outcome := outcomes[verdict]; err == nil && outcome != "" {
		w.answered = append(w.answered, id)
		w.session.audit.Note("write", outcome, id)
	}
	return err
}

// begin readies the barrier for a call of the worker, whose limits must stand still while a person is asked.
func (w *Writes) begin(ctx context.Context) (_ context.Context, end func()) {
	if hold := writeHooksOf(ctx).Hold; hold != nil {
		hearing, cancel := context.WithTimeout(ctx, selectorTimeout)
		defer cancel()
		w.session.conn.SelectWrites(hearing, hold)
	}
	if !w.barrier.IsActive() {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancel(stopwatch.Ensure(ctx))
	w.call.Store(&ctx)
	return ctx, func() {
		w.call.Store(nil)
		cancel()
	}
}

func (w *Writes) extent() protocol.Barrier {
	switch {
	case w.Mode() != writes.Allow:
		return protocol.BarrierOnAll
	case w.barrier.IsActive():
		return protocol.BarrierOnRequests
	}
	return protocol.NoBarrier
}

// account serves HostWrites.
func (w *Writes) account(_ context.Context, ids []string) (protocol.None, error) {
	ctx := context.Background()
	if call := w.call.Load(); call != nil {
		ctx = *call
	}
	defer stopwatch.Stop(ctx)()
	w.barrier.Claim(ids)
	for _, id := range ids[:min(len(ids), len(w.barrier.List()))] {
		if goOn, err := w.ask(ctx, id); err != nil {
			return protocol.None{}, err
		} else if !goOn {
			break
		}
	}
	w.mu.Lock()
	w.answered = slices.DeleteFunc(w.answered, func(id string) bool { return slices.Contains(ids, id) })
	w.mu.Unlock()
	unsent := w.where(func(write writes.Write) bool { return write.State != writes.Sent && slices.Contains(ids, write.ID) })
	if len(unsent) == 0 {
		return protocol.None{}, nil
	}
	// One that is held is the one to act on.
	first := max(0, slices.IndexFunc(unsent, isHeld))
	return protocol.None{}, unsentError(w.session.screen.Writes(ctx, unsent[first:first+1])[0], len(unsent)-1, w.Mode())
}

// ask puts a write before the call's approver, if it is held. It reports whether a person may be there to answer another.
func (w *Writes) ask(ctx context.Context, id string) (goOn bool, _ error) {
	approve := writeHooksOf(ctx).Approve
	waits := func(write writes.Write) bool { return write.ID == id && isHeld(write) }
	held := w.where(waits)
	if approve == nil || len(held) == 0 {
		return approve != nil, nil
	}
	asking, cancel := context.WithCancel(ctx)
	watcher := make(chan struct{})
	go func() {
		defer close(watcher)
		w.await(asking, waits)
		cancel()
	}()
	verdict, err := approve(asking, w.session.screen.Writes(ctx, held)[0])
	cancel()
	switch <-watcher; {
	case len(w.where(waits)) == 0:
		return true, nil
	case ctx.Err() != nil:
		return false, fault.CallCancelled()
	case err != nil:
		_ = w.Answer(id, writes.Refuse)
		return false, err
	case verdict != writes.Undecided:
		_ = w.Answer(id, verdict) // Its state will tell if another answer came first.
	}
	return verdict != writes.Undecided, nil
}

// await returns when no write waits, or the call or session ends.
func (w *Writes) await(ctx context.Context, waits func(writes.Write) bool) {
	for changed := w.Changed(); len(w.where(waits)) > 0; changed = w.Changed() {
		select {
		case <-changed:
		case <-w.session.conn.Done():
			return
		case <-ctx.Done():
			return
		}
	}
}

// AwaitVerdicts asks the call's approver about the held writes, and then waits so long for them to be answered.
// Those of the background count only if no step's is held, and one of them stands for its endpoint.
// The snapshot shows what answered writes have changed, and is nil if there were none.
func (s *Session) AwaitVerdicts(ctx context.Context, limit time.Duration) (*protocol.Snapshot, error) {
	w := s.writes
	held := w.where(func(write writes.Write) bool { return isHeld(write) && !write.Background })
	if len(held) == 0 {
		held = writes.FirstOfEachEndpoint(w.where(isHeld))
	}
	for _, write := range held {
		if goOn, err := w.ask(ctx, write.ID); err != nil {
			return nil, err
		} else if !goOn {
			break
		}
	}
	waiting, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	w.await(waiting, func(write writes.Write) bool {
		return isHeld(write) && slices.ContainsFunc(held, func(awaited writes.Write) bool { return awaited.ID == write.ID })
	})
	if err := s.Err(ctx); err != nil {
		return nil, err
	}
	return w.showAnswered(ctx)
}

// showAnswered returns what has changed on the page, if a write has been answered that no step was waiting for.
func (w *Writes) showAnswered(ctx context.Context) (*protocol.Snapshot, error) {
	w.mu.Lock()
	ids := w.answered
	w.answered = nil
	w.mu.Unlock()
	if len(ids) == 0 {
		return nil, nil
	}
	page, err := Ask(ctx, w.session, protocol.OpAfterVerdict, ids)
	switch {
	case err == nil:
		return &page, nil
	case fault.HasCode(err, fault.WriteHeld, fault.WriteBlocked):
		return nil, nil // The listing tells of that.
	}
	return nil, err
}

func unsentError(write writes.Write, others int, mode writes.Mode) *fault.Error {
	what := write.Method + " " + clip.Bytes(write.URL, maxWriteInError)
	var more string
	if others > 0 {
		more = fmt.Sprintf(" Nor were %d more.", others)
	}
	if write.Body != "" {
		more += fmt.Sprintf(" Its body is %#q.", clip.Bytes(strings.Join(strings.Fields(write.Body), " "), maxWriteInError))
	}
	switch {
	case write.State == writes.Held:
		return fault.Errorf(fault.WriteHeld, "%s was not sent yet: it is held as %s until a person answers.%s", what, write.ID, more).
			WithHint("Do not repeat it. Ask the user to answer in `tabrein watch`; tab_writes with timeout_ms waits for that.")
	case write.State == writes.Refused:
		return fault.Errorf(fault.WriteBlocked, "%s was not sent: a person refused it.%s", what, more).WithHint("Do not try it another way.")
	case mode != writes.Deny:
		return fault.Errorf(fault.WriteBlocked, "%s was not sent: its page went on before a person could answer.%s", what, more).
			WithHint("Look at the page before you repeat it.")
	}
	return fault.Errorf(fault.WriteBlocked, "%s was not sent: this session makes no writes.%s", what, more).
		WithHint("The page may look as if it was. Only the operator can let it pass, with --allow-write.")
}

// takeEvents tells of the writes that have been stopped or answered since it was last called.
func (w *Writes) takeEvents() (events []protocol.Event) {
	if !w.barrier.IsActive() {
		return nil
	}
	for _, write := range w.session.screen.Writes(context.Background(), w.barrier.TakeNews()) {
		e := protocol.Event{Kind: protocol.EventWrite, WriteID: write.ID, State: string(write.State), Method: write.Method, URL: write.URL}
		if e.Count = write.Count; write.Background {
			e.Type = protocol.BackgroundWrite
		} else if write.State != writes.Sent {
			e.Text = clip.Bytes(write.Body, maxWriteInError)
		}
		events = append(events, e)
	}
	return events
}
