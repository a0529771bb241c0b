package page

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

// The supervisor's barrier decides what is sent. A worker only tells which of the stopped writes an action has caused.

const (
	// writeBinding is the function in our world by which the hook's word on a write is told.
	writeBinding = "tabreinWrite"
	// maxWritesKept bounds each list of a writeLog.
	maxWritesKept = 256
	// judgementWait is how long a write that an action has begun may take to reach the barrier.
	judgementWait = 2 * time.Second
	// workerWriteWait is how long a page's workers get to begin one, since nothing tells that they are about to.
	workerWriteWait = 50 * time.Millisecond
)

type writeLog struct {
	barrier protocol.Barrier
	begun   []begunWrite
	// expected are the forms, pings and popups that the browser has told of, and that no wait of a page covers.
	expected []begunWrite
	judged   []*judgedWrite
	// anyCause says that the running action is one that the hook does not follow.
	anyCause bool
	lastHeld time.Time
}

// begunWrite is a page's call of fetch, sendBeacon or send.
type begunWrite struct {
	Method   string `json:"method"`
	URL      string `json:"url"`
	Body     string `json:"body"` // its start, if it is text
	IsCaused bool   `json:"isCaused"`
	IsSync   bool   `json:"isSync"`

	at  time.Time
	tab *Tab
}

type judgedWrite struct {
	protocol.JudgedWrite
	at      time.Time
	claimed bool
	stalls  *Tab // which answers no call while it is held
}

func (begun begunWrite) became(w *judgedWrite) bool {
	// The hook may have cut a character in two.
	body := strings.TrimRight(begun.Body, "\ufffd")
	return cmp.Or(begun.Method, w.Method) == w.Method && begun.URL[:min(len(begun.URL), protocol.WriteURLBytes)] == w.URL &&
		strings.HasPrefix(string(w.Body), body)
}

func keepLatest[T any](list []T, one T) []T {
	return append(list[max(0, len(list)+1-maxWritesKept):], one)
}

// WatchWrites starts to listen for writes, once the session has a barrier.
func (b *Browser) WatchWrites(barrier protocol.Barrier) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if barrier != b.writes.barrier {
		b.writes.barrier = barrier
		for _, t := range b.targets {
			b.addWriteBinding(t)
		}
	}
}

func (b *Browser) addWriteBinding(t *target) {
	if t.frame != nil && b.writes.barrier != protocol.NoBarrier {
		cdp.Post(t.session, runtime.AddBinding, runtime.AddBindingParams{Name: writeBinding, ExecutionContextName: world})
	}
}

func (b *Browser) writeBegun(d *Document, payload string) {
	begun := begunWrite{at: time.Now(), tab: d.Frame.tab}
	if cdp.Unmarshal(jsonv2.Value(payload), &begun) != nil || begun.Method == "WS" && b.writes.barrier != protocol.BarrierOnAll {
		return
	}
	b.writes.begun = keepLatest(b.writes.begun, begun)
	b.stallHeldTabs()
}

// expectWrite notes a request that may be a write, and is on its way to the barrier.
func (b *Browser) expectWrite(url string) {
	if url, _, _ = strings.Cut(url, "#"); b.writes.barrier != protocol.NoBarrier && strings.HasPrefix(url, "http") {
		b.writes.expected = keepLatest(b.writes.expected, begunWrite{URL: url, at: time.Now()})
	}
}

func (b *Browser) onPing(e cdp.Event) {
	if b.HasBarrier() && bytes.Contains(e.Params, []byte(`"type":"Ping"`)) {
		on(b, e, func(p struct {
			Request frameEvent `json:"request"`
		}) {
			b.expectWrite(p.Request.URL)
		})
	}
}

func (b *Browser) writeJudged(told protocol.JudgedWrite) {
	w := &judgedWrite{JudgedWrite: told, at: time.Now()}
	b.writes.judged = keepLatest(b.writes.judged, w)
	if frame := b.frames[w.FrameID]; frame != nil && w.ID != "" && !w.IsHeld && w.Type == "Document" {
		frame.load.asked, frame.load.loader = time.Time{}, ""
	}
	if w.IsHeld {
		b.writes.lastHeld = w.at
		b.stallHeldTabs()
	}
}

func (b *Browser) writeEnded(told protocol.JudgedWrite) {
	for _, w := range b.writes.judged {
		if w.ID == told.ID {
			w.IsHeld = false
			if w.stalls != nil && w.stalls.heldBy == w.ID {
				w.stalls.heldBy = ""
			}
		}
	}
}

// stallHeldTabs finds the pages that wait for a form's answer, or for a synchronous request. They answer no call meanwhile.
func (b *Browser) stallHeldTabs() {
	for _, w := range b.writes.judged {
		if !w.IsHeld || w.stalls != nil {
			continue
		}
		if frame := b.frames[w.FrameID]; frame != nil && frame.parent == nil && w.Type == "Document" {
			w.stalls = frame.tab
		}
		for _, begun := range b.writes.begun {
			if begun.IsSync && begun.became(w) && begun.at.After(w.at.Add(-judgementWait)) {
				w.stalls = begun.tab
			}
		}
		if w.stalls != nil {
			w.stalls.heldBy = w.ID
			w.stalls.interrupt(w.stalls.heldError())
		}
	}
}

func (t *Tab) heldError() *fault.Error {
	return fault.Errorf(fault.WriteHeld, "The page waits for write %s, which is held until a person answers.", t.heldBy).
		WithHint("tab_writes with timeout_ms waits for the answer. Navigating drops the write.")
}

// isCaused reports whether the action that began at since has led to a write. That is the hook's to say, where it saw the call.
func (b *Browser) isCaused(w *judgedWrite, since time.Time) bool {
	if w.ID == "" || w.claimed || w.at.Before(since) {
		return false
	}
	if b.active != nil && (w.stalls == b.active || w.Type == "Document" && w.FrameID == b.active.main.id) {
		return true
	}
	isKnown := false
	for _, begun := range b.writes.begun {
		if begun.became(w) && !begun.at.Before(since) {
			if isKnown = true; begun.IsCaused {
				return true
			}
		}
	}
	if isKnown && !b.writes.anyCause || !isKnown && b.writes.wasUnderWay(w, since) {
		return false
	}
	// What a new page sends by itself is its own business, and so is what has been sent unasked before.
	if w.Type == "CSPViolationReport" || b.active != nil && b.active.main.load.committedAt.After(since) {
		return false
	}
	return w.Type == "Document" || !slices.ContainsFunc(b.writes.judged, func(earlier *judgedWrite) bool {
		return earlier.ID != "" && !earlier.claimed && earlier.at.Before(since) && earlier.Method == w.Method && isSamePath(earlier.URL, w.URL)
	})
}

// wasUnderWay reports whether a page had begun a write like w by that time, which the barrier had yet to see.
func (l *writeLog) wasUnderWay(w *judgedWrite, then time.Time) bool {
	return slices.ContainsFunc(l.begun, func(begun begunWrite) bool {
		return begun.at.Before(then) && then.Sub(begun.at) < judgementWait && begun.became(w) &&
			!slices.ContainsFunc(l.judged, func(seen *judgedWrite) bool { return seen.at.Before(then) && begun.became(seen) })
	})
}

func isSamePath(a, b string) bool {
	a, _, _ = strings.Cut(a, "?")
	b, _, _ = strings.Cut(b, "?")
	return a == b
}

// HoldsWrite reports whether a write that has come since then is held.
func (b *Browser) HoldsWrite(since time.Time) bool {
	return locked(b, func() bool {
		return slices.ContainsFunc(b.writes.judged, func(w *judgedWrite) bool { return w.IsHeld && w.at.After(since) })
	})
}

// LastHeld is when the latest write was held.
func (b *Browser) LastHeld() time.Time {
	return locked(b, func() time.Time { return b.writes.lastHeld })
}

// WithAnyCause is for an action that sends no input, whose writes the hook takes for the page's own.
func (b *Browser) WithAnyCause() (restore func()) {
	b.update(func() { b.writes.anyCause = true })
	return func() { b.update(func() { b.writes.anyCause = false }) }
}

// ClaimWrites returns, once, the stopped writes that the action which began at since has caused.
func (b *Browser) ClaimWrites(ctx context.Context, since time.Time) (ids []string) {
	if !b.HasBarrier() {
		return nil
	}
	if locked(b, b.mayWriteInWorker) {
		_ = Pause(ctx, workerWriteWait)
	}
	if len(b.awaitJudgements(ctx, since)) == 0 {
		return nil
	}
	// The hook's word and the barrier's come by different ways. The page may be about to begin more writes, or to tell of these.
	b.hearOut(ctx)
	stopped := b.awaitJudgements(ctx, since)
	b.hearOut(ctx)
	b.update(func() {
		for _, w := range stopped {
			if b.isCaused(w, since) {
				w.claimed, ids = true, append(ids, w.ID)
			}
		}
	})
	return ids
}

// awaitJudgements lets the writes that an action is known to have begun reach the barrier. It returns those that are
// stopped and may be the action's.
func (b *Browser) awaitJudgements(ctx context.Context, since time.Time) []*judgedWrite {
	isUnjudged := func(begun begunWrite) bool {
		return begun.at.After(since) && !slices.ContainsFunc(b.writes.judged, func(w *judgedWrite) bool {
			return w.at.After(since) && begun.became(w)
		})
	}
	_, _ = b.awaitFor(ctx, judgementWait, func() bool {
		return !slices.ContainsFunc(b.writes.expected, isUnjudged) &&
			!slices.ContainsFunc(b.writes.begun, func(begun begunWrite) bool { return begun.IsCaused && isUnjudged(begun) })
	})
	return locked(b, func() []*judgedWrite {
		return slices.DeleteFunc(slices.Clone(b.writes.judged), func(w *judgedWrite) bool { return !b.isCaused(w, since) })
	})
}

// hearOut returns once the page has ended its running task and all that it told has come, unless it cannot answer.
func (b *Browser) hearOut(ctx context.Context) {
	tab, err := b.Active()
	if err != nil {
		return
	}
	ctx, cancel := tab.WithTimeout(ctx, judgementWait)
	defer cancel()
	ctx, stop := tab.UntilLeaving(ctx, nil, 0)
	defer stop()
	_ = tab.ping(ctx)
}

func (b *Browser) mayWriteInWorker() bool {
	for _, t := range b.targets {
		if t.frame == nil {
			return b.writes.barrier == protocol.BarrierOnAll
		}
	}
	return false
}

// AwaitRelease waits until the gate has told that these writes are no longer held.
func (b *Browser) AwaitRelease(ctx context.Context, ids []string) {
	_, _ = b.awaitFor(ctx, judgementWait, func() bool {
		return !slices.ContainsFunc(b.writes.judged, func(w *judgedWrite) bool { return w.IsHeld && slices.Contains(ids, w.ID) })
	})
}

// HasBarrier reports whether writes may be stopped.
func (b *Browser) HasBarrier() bool {
	return locked(b, func() bool { return b.writes.barrier != protocol.NoBarrier })
}

// waitsForPerson reports whether the action that began at since waits for a held write. That is not known of a
// request until the hook's word on it has come.
func (b *Browser) waitsForPerson(since time.Time) bool {
	return slices.ContainsFunc(b.writes.judged, func(w *judgedWrite) bool {
		return w.IsHeld && b.isCaused(w, since) &&
			(w.Type == "Document" || slices.ContainsFunc(b.writes.begun, func(begun begunWrite) bool { return begun.became(w) }))
	})
}

// UntilHeld returns a context for the action that began at since. Whenever that waits for a held write,
// onHeld is called, and must claim it or fail. Its failure ends the context, and is what stop returns.
func (b *Browser) UntilHeld(ctx context.Context, since time.Time, onHeld func() error) (_ context.Context, stop func() error) {
	ctx, cancel := context.WithCancelCause(ctx)
	ended := make(chan error)
	go func() {
		var err error
		for err == nil && ctx.Err() == nil && b.await(ctx, func() bool { return b.waitsForPerson(since) }) == nil {
			err = onHeld()
		}
		cancel(err)
		ended <- err
	}()
	return ctx, func() error {
		cancel(nil)
		return <-ended
	}
}

var errWriteHeld = errors.New("a write is held")

// settleUnlessHeld does not wait for a person. Whoever claims the write settles again if it is sent.
func (t *Tab) settleUnlessHeld(ctx context.Context, s SettleOptions) error {
	b := t.browser
	ctx, stop := b.UntilHeld(ctx, s.Since, func() error { return errWriteHeld })
	err := t.settle(ctx, s)
	if stop() != nil || locked(b, func() bool { return b.waitsForPerson(s.Since) }) {
		if errors.Is(err, errWriteHeld) || fault.HasCode(err, fault.WriteHeld) {
			return nil
		}
	}
	return err
}
