// Package video records a session's active tab with the browser's own recorder. It must
// never keep a frame that the worker has not vouched for.
//
// The worker is asked about the tab several times a second. When it finds that the tab may have shown what it must not,
// the clip is cut back to its last good answer, and a new one begins once the page is masked again.
package video

import (
	"context"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

// The limits that end a recording.
const (
	MaxLength = 10 * time.Minute
	MaxBytes  = 64 << 20
)

const (
	// The worker is asked after askEvery, or after askSoon while somebody waits. A slow answer makes the pause longer.
	askEvery, askSoon, maxPause = 200 * time.Millisecond, 40 * time.Millisecond, 2 * time.Second
	// maxQuickAsks is how often it is asked soon after a cut.
	maxQuickAsks = 10
	// A step's outcome is recorded for holdTime, unless that takes over maxHold.
	holdTime, maxHold = 200 * time.Millisecond, 3 * time.Second
	// maxHoldTakes is how many spoiled takes show that waiting is of no use.
	maxHoldTakes = 8
	// margin is cut off beside what was not vouched for, since the recorder keeps its own time.
	margin = time.Second / frameRate
)

// Source is what a recording needs of its session. Its functions must be safe beside a running call.
type Source struct {
	Conn *gate.WorkerConn
	// Hidden says what the video must not show from now on.
	Hidden func() protocol.SceneArgs
	Scene  func(protocol.SceneArgs) (protocol.Scene, error)
}

// Video is a finished recording.
type Video struct {
	MP4    []byte
	Length time.Duration
	// LeftOut is how much of the time it lacks.
	LeftOut time.Duration
	// HitLimit says that it ended before it was stopped.
	HitLimit bool
}

// Recording is a video that is being made. It is safe for concurrent use, and must be stopped.
type Recording struct {
	Source
	began time.Time
	wake  chan struct{}
	stop  context.CancelFunc
	done  chan struct{}

	mu sync.Mutex
	// The running clip began at since, and is vouched for until vouched. Both are zero without one.
	since, vouched time.Time
	// stalled is when the worker was last asked and could not say.
	stalled time.Time
	take    int // the worker's latest
	holders int
	// flush asks for the running clip to be put away, since its tab may close and take it along.
	flush, mayClose bool
	changed         chan struct{}

	// These are the loop's until it is done.
	recorder *recorder
	scene    protocol.Scene // when the running clip began
	hidden   protocol.SceneArgs
	whole    clip
	bytes    int
	ended    time.Time
	hitLimit bool
	err      error
}

// Start begins to record, and returns when the page is in the video or has been found unfit.
func Start(ctx context.Context, source Source) (*Recording, error) {
	r := &Recording{Source: source, began: time.Now(), wake: make(chan struct{}, 1), done: make(chan struct{}), changed: make(chan struct{})}
	scene, err := r.Scene(r.Hidden())
	if err == nil {
		err = r.turnTo(scene.Target)
	}
	if err != nil {
		_, _ = r.Scene(protocol.SceneArgs{End: true})
		return nil, err
	}
	life, stop := context.WithCancel(context.Background())
	r.stop = stop
	go r.run(life)
	r.Hold(ctx)
	return r, nil
}

// Hold returns when the page as it is now has been in the video for long enough to be seen, or cannot be.
func (r *Recording) Hold(ctx context.Context) {
	asked := time.Now()
	ctx, cancel := context.WithTimeout(ctx, maxHold)
	defer cancel()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.holders++
	defer func() { r.holders-- }()
	select {
	case r.wake <- struct{}{}:
	default:
	}
	take := r.take
	r.await(ctx, func() bool {
		return min(r.vouched.Sub(asked), r.vouched.Sub(r.since)) >= holdTime || r.stalled.After(asked) || r.take >= take+maxHoldTakes
	})
	r.flush = r.mayClose
	r.await(ctx, func() bool { return !r.flush })
}

// await lets go of the lock while it waits.
func (r *Recording) await(ctx context.Context, holds func() bool) {
	for waits := true; waits && !holds(); {
		changed := r.changed
		r.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			waits = false
		case <-r.done:
			waits = false
		}
		r.mu.Lock()
	}
}

func (r *Recording) run(life context.Context) {
	defer close(r.done)
	for idle := 0; life.Err() == nil && r.err == nil && !r.hitLimit; idle++ {
		asked := time.Now()
		if r.advance(asked); r.isRecording() {
			idle = 0
		}
		r.hitLimit = time.Since(r.began) > MaxLength || r.recorder != nil && r.bytes+len(r.recorder.data) > MaxBytes
		pause := min(max(askEvery, 4*time.Since(asked)), maxPause)
		if r.tellHolders() || idle > 0 && idle <= maxQuickAsks {
			pause = askSoon
		}
		select {
		case <-time.After(pause):
		case <-r.wake:
		case <-life.Done():
		}
	}
	r.endClip()
	r.ended = time.Now()
	if r.recorder != nil {
		r.recorder.detach()
	}
	_, _ = r.Scene(protocol.SceneArgs{End: true}) // A page that does not hear of it lifts its mask itself.
}

// tellHolders reports whether there are any.
func (r *Recording) tellHolders() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	close(r.changed)
	r.changed = make(chan struct{})
	return r.holders > 0
}

func (r *Recording) isRecording() bool { return r.recorder != nil && r.recorder.stream != "" }

func (r *Recording) set(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

// advance asks the worker once, and vouches for the running clip or ends it.
func (r *Recording) advance(asked time.Time) {
	hidden := r.Hidden()
	scene, err := r.Scene(hidden)
	if err != nil {
		r.set(func() { r.stalled, r.flush = asked, false })
		return
	}
	r.set(func() { r.take = scene.Take })
	mayShow := r.Conn.MayRead([]string{scene.Target}).Allow
	if r.isRecording() && mayShow && hidden == r.hidden && scene.Target == r.scene.Target && scene.Take == r.scene.Take {
		goesOn := true
		r.set(func() { r.vouched, r.mayClose, goesOn = asked, scene.HasOtherTabs, !r.flush })
		if r.recorder.read(); goesOn {
			return
		}
	}
	r.endClip()
	defer r.set(func() { r.flush = false })
	if !mayShow {
		r.set(func() { r.stalled = asked })
	}
	// A tab that is just closing refuses, and the next question finds another.
	if scene.Ready && mayShow && r.turnTo(scene.Target) == nil && r.recorder.start() == nil {
		r.scene, r.hidden = scene, hidden
		r.set(func() { r.since = time.Now(); r.vouched = r.since })
	}
}

func (r *Recording) turnTo(tab string) error {
	if r.recorder != nil && r.recorder.tab == tab {
		return nil
	}
	if r.recorder != nil {
		r.recorder.detach()
		r.recorder = nil
	}
	on, detach, err := r.Conn.AttachRecorder(context.Background(), tab)
	if err != nil {
		return fault.Errorf(fault.ActionFailed, "The tab cannot be recorded: %v.", err).WithHint("Try again.")
	}
	next := &recorder{tab: tab, on: on, detach: detach}
	if err := next.check(); err != nil {
		detach()
		return err
	}
	r.recorder = next
	return nil
}

// endClip adds to the whole what is vouched for of the running clip.
func (r *Recording) endClip() {
	if !r.isRecording() {
		return
	}
	data, drawnBy := r.recorder.stop()
	var since, vouched time.Time
	r.set(func() { since, vouched, r.since, r.vouched = r.since, r.vouched, time.Time{}, time.Time{} })
	c, err := parse(data)
	if err != nil || r.whole.movie != nil && c.movie != nil && c.timescale != r.whole.timescale {
		r.err = errMalformed
		return
	}
	// Counted from its end, a frame can only be taken for later than it was.
	c.dropEnd(int64((max(0, drawnBy.Sub(vouched)) + margin).Seconds() * float64(c.timescale)))
	if len(c.samples) == 0 || vouched.Equal(since) {
		return
	}
	if r.bytes += len(data); r.whole.movie == nil {
		r.whole = c
	} else {
		r.whole.samples = append(r.whole.samples, c.samples...)
	}
}

// Stop ends the recording, and returns all that may be kept of it. It may be called again.
func (r *Recording) Stop() (Video, error) {
	r.stop()
	<-r.done
	switch {
	case r.err != nil:
		return Video{}, fault.Errorf(fault.ActionFailed, "No video was kept: %v.", r.err).
			WithHint("Please report this, with the browser's version.")
	case len(r.whole.samples) == 0:
		return Video{}, fault.Errorf(fault.SensitiveValue, "No video was kept: the page was never known to be free of what must be hidden.").
			WithHint("It may keep showing a secret anew, or never finish loading. Use tab_capture.")
	}
	length := time.Duration(r.whole.ticks()) * time.Second / time.Duration(r.whole.timescale)
	return Video{MP4: r.whole.file(), Length: length, LeftOut: max(0, r.ended.Sub(r.began)-length), HitLimit: r.hitLimit}, nil
}
