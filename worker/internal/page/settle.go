package page

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

// How long each kind of cause may hold a reply.
const (
	announceWait     = 500 * time.Millisecond // for a navigation, popup or download that the page has asked for
	loadWait         = 2 * time.Second        // for images and frames, once the document is parsed
	loadRequestsWait = 2 * time.Second        // for requests that a new page makes by itself
	resourceWait     = 3 * time.Second        // for scripts and styles
	scriptStartWait  = 30 * time.Millisecond  // for a script that has arrived to be compiled and run
	downloadWait     = 5 * time.Second
	journalPoll      = 50 * time.Millisecond
	maxSettleRounds  = 10
)

// SettleOptions says what to wait for.
type SettleOptions struct {
	// Since is when the action began; what began earlier is not its effect.
	Since time.Time
	// Frame got the input. Nil stands for the top frame.
	Frame *Frame
	// Requests bounds the wait for requests that the input caused; Limit, the wait for a new page.
	Requests, Limit time.Duration
	// Frames is how many frames must be drawn first, for what listens to scrolling.
	Frames int
	// Until stops early: commit, domcontentloaded or load.
	Until string
	// Then may be nil.
	Then *ReadAfterSettle
}

// Settle waits for what an action started: navigations, requests, short timers, animations,
// popups and downloads. With nothing pending it takes one round trip.
func (t *Tab) Settle(ctx context.Context, s SettleOptions) error {
	if t.browser.HasBarrier() {
		return t.settleUnlessHeld(ctx, s)
	}
	return t.settle(ctx, s)
}

func (t *Tab) settle(ctx context.Context, s SettleOptions) error {
	deadline := time.Now().Add(s.Limit)
	for range maxSettleRounds {
		if err := t.awaitPages(ctx, s, deadline); err != nil || s.Until != "" && s.Until != "settled" {
			return err
		}
		if locked(t.browser, func() bool { return t.main.load.parsing }) {
			return nil // What never finishes parsing never settles.
		}
		began := time.Now()
		again, err := t.settleScripts(ctx, s)
		if err != nil {
			return err
		}
		if !again {
			if again, err = t.awaitResources(ctx, s, began); err != nil {
				return err
			}
		}
		if !again {
			break
		}
		if s.Then.keep(""); time.Now().After(deadline) {
			break
		}
		s.Frames = 0
	}
	if err := t.awaitPages(ctx, s, deadline); err != nil {
		return err
	}
	return t.awaitPopupsAndDownloads(ctx, s)
}

func (b *Browser) reportPending(text string) {
	b.Report(protocol.Event{Kind: protocol.EventPending, Text: text})
}

// anyFrame reports whether a frame that began to navigate during the action passes the test.
func (t *Tab) anyFrame(s SettleOptions, test func(*loading) bool) bool {
	return slices.ContainsFunc(t.main.all(), func(f *Frame) bool {
		ours := f == t.main || f == s.Frame
		return ours && test(&f.load) && (f.load.loader != "" || !f.load.began.Before(s.Since) || !f.load.asked.IsZero())
	})
}

func isLeaving(l *loading) bool { return l.loader != "" || time.Since(l.asked) < 2*announceWait }

func (t *Tab) awaitPages(ctx context.Context, s SettleOptions, deadline time.Time) error {
	b := t.browser
	none := func(test func(*loading) bool) func() bool {
		return func() bool { return !t.anyFrame(s, test) }
	}
	begun, err := b.awaitFor(ctx, announceWait, none(func(l *loading) bool { return !l.asked.IsZero() }))
	if err != nil {
		return err
	}
	if !begun {
		b.update(func() {
			for _, f := range t.main.all() {
				if !f.load.asked.IsZero() {
					f.load.asked = time.Time{}
					f.abandoned(f.load.askedFor)
				}
			}
		})
	}
	committed, err := b.awaitFor(ctx, time.Until(deadline), none(func(l *loading) bool { return l.loader != "" }))
	if err != nil || s.Until == "commit" {
		return err
	}
	if !committed && locked(b, func() bool { return t.main.load.loader != "" }) {
		t.StopLoading()
		return fault.Errorf(fault.NavigationFailed, "The server did not answer within %s; the page stays where it was.", s.Limit).
			WithHint("It may have got the request, so look before you repeat it.")
	}
	parsed, err := b.awaitFor(ctx, time.Until(deadline), none(func(l *loading) bool { return l.parsing && l.loader == "" }))
	if err != nil || s.Until == "domcontentloaded" {
		return err
	}
	if !parsed {
		b.reportPending("the page is still loading")
		return nil
	}
	wait := time.Until(deadline)
	if s.Until != "load" {
		wait = min(wait, time.Until(locked(b, func() time.Time { return t.main.load.parsed }).Add(loadWait)))
	}
	_, err = b.awaitFor(ctx, wait, none(func(l *loading) bool { return l.fetching && l.loader == "" }))
	return err
}

// settleScripts waits inside the pages, and tells whether a navigation came between.
func (t *Tab) settleScripts(ctx context.Context, s SettleOptions) (again bool, err error) {
	b := t.browser
	if locked(b, func() bool { return t.anyFrame(s, isLeaving) }) {
		return true, nil
	}
	calls, stop := t.UntilLeaving(ctx, s.Frame, 0)
	defer stop()
	frames := t.framesToSettle(s)
	for _, frame := range frames {
		isNew := locked(b, func() bool { return !frame.load.began.Before(s.Since) && frame.load.committedAt.After(s.Since) })
		limits := inject.Limits{
			RequestsMs: int(s.Requests.Milliseconds()), SinceMs: int(time.Since(s.Since).Milliseconds()), Frames: s.Frames, IsNew: isNew,
		}
		if isNew {
			limits.RequestsMs = int(loadRequestsWait.Milliseconds())
		}
		doc, err := frame.Document(calls)
		var read *inject.Invocation
		if s.Then != nil && s.Then.doc == doc && len(frames) == 1 {
			read = &s.Then.call
		}
		var settled inject.SettleResult
		if err == nil {
			settled, err = Call(calls, doc, inject.Settle(limits, read))
		}
		s.Then.keep(settled.Answer)
		unfinished := settled.Unfinished // requests, or "" for timers and animations
		switch {
		case ctx.Err() != nil:
			return false, context.Cause(ctx)
		case errors.Is(err, ErrDocumentGone):
			return frame == t.main || !locked(b, func() bool { return frame.gone }), nil
		case len(unfinished) > 0 && unfinished[0] == "":
			b.reportPending("the page's timers or animations are still running")
			return false, nil
		case len(unfinished) > 0:
			b.reportPending("no answer yet to " + cut.Chars(strings.Join(slices.Compact(unfinished), ", "), 200))
			return false, nil
		}
	}
	return locked(b, func() bool { return t.anyFrame(s, isLeaving) }), nil
}

// framesToSettle are the frame that got the input, the top one, and new frames of the page's own site.
func (t *Tab) framesToSettle(s SettleOptions) []*Frame {
	return locked(t.browser, func() []*Frame {
		var frames []*Frame
		if s.Frame != nil && s.Frame != t.main && !s.Frame.gone {
			frames = append(frames, s.Frame)
		}
		frames = append(frames, t.main)
		for _, child := range t.main.children {
			if child != s.Frame && child.load.committedAt.After(s.Since) && child.doc != nil && child.doc.Session == t.session && len(frames) < 5 {
				frames = append(frames, child)
			}
		}
		return frames
	})
}

// awaitResources waits for scripts, styles and new frames, and tells whether any came too late for the
// page to have been settled, at the time looked, with what they do.
func (t *Tab) awaitResources(ctx context.Context, s SettleOptions, looked time.Time) (bool, error) {
	b := t.browser
	start := locked(b, func() time.Time {
		if t.main.load.parsed.After(s.Since) {
			return t.main.load.parsed
		}
		return s.Since
	})
	waited := false
	for time.Since(start) < resourceWait {
		b.mu.Lock()
		changed := b.changed
		framesLoad := slices.ContainsFunc(t.main.all()[1:], func(f *Frame) bool {
			return f.load.began.After(s.Since) && (f.load.loader != "" || f.load.parsing)
		})
		b.mu.Unlock()
		if !framesLoad && !b.Journal.Pending(t.id, s.Since) {
			if ended := b.Journal.ScriptEndedAt(t.id); ended.After(start) && ended.Add(scriptStartWait).After(looked) {
				return true, Pause(ctx, time.Until(ended.Add(scriptStartWait)))
			}
			return waited, nil
		}
		waited = true
		select {
		case <-changed:
		case <-time.After(journalPoll):
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
	return false, nil
}

// awaitPopupsAndDownloads waits for the popups and downloads that the action began, so that the reply can name them.
func (t *Tab) awaitPopupsAndDownloads(ctx context.Context, s SettleOptions) error {
	b := t.browser
	announced := func() bool {
		return !t.downloadExpected.After(s.Since) && (!t.popupAsked.After(s.Since) || b.lastPopup.After(s.Since))
	}
	if _, err := b.awaitFor(ctx, announceWait, announced); err != nil {
		return err
	}
	_, err := b.awaitFor(ctx, loadWait, func() bool {
		return !slices.ContainsFunc(b.newPopups(), func(popup *Tab) bool {
			return popup.main.load.loader != "" && popup.main.load.began.After(s.Since)
		})
	})
	if err != nil {
		return err
	}
	_, err = b.awaitFor(ctx, downloadWait, func() bool {
		for _, began := range b.downloads {
			if began.After(s.Since) {
				return false
			}
		}
		return true
	})
	return err
}

// IsLeaving reports whether the top frame, or the given one, is on its way to a new page.
func (t *Tab) IsLeaving(frame *Frame) bool {
	return locked(t.browser, func() bool { return t.anyFrame(SettleOptions{Frame: frame}, isLeaving) })
}

// UntilLeaving returns a context that ends with ErrDocumentGone, grace after IsLeaving comes true.
// A call that meets a navigation would get no answer until that commits.
func (t *Tab) UntilLeaving(ctx context.Context, frame *Frame, grace time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	watcher := make(chan struct{})
	go func() {
		defer close(watcher)
		if t.browser.await(ctx, func() bool { return t.anyFrame(SettleOptions{Frame: frame}, isLeaving) }) == nil && Pause(ctx, grace) == nil {
			cancel(ErrDocumentGone)
		}
	}()
	return ctx, func() {
		cancel(nil)
		<-watcher
	}
}
