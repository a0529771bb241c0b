package session

import (
	"cmp"
	"context"
	"sync"

	"github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

const (
	// largeSide and smallSide bound a frame, in pixels.
	largeSide, smallSide = 1920, 560
	frameQuality         = 75
	// maxUnwanted is how many frames in a row may find nobody waiting. Then the screencast rests until someone is.
	maxUnwanted = 3
	// frameBacklog is more than the browser sends without an acknowledgement.
	frameBacklog = 16
)

// Frame is a picture of the active tab, as a person at the browser would see it. It is not masked, and not for the agent.
type Frame struct {
	Number int `json:"number"`
	// JPEG is in base64.
	JPEG string `json:"jpeg"`
	// Width and Height are what it shows, in CSS pixels.
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// camera keeps the latest frame for those who watch. It runs only while someone takes its frames, and never waits for them.
type camera struct {
	conn *gate.WorkerConn

	mu      sync.Mutex
	tab     string
	sides   map[*Viewfinder]int // what each has last asked for
	running *screencast
	latest  Frame // without a JPEG if it may be outdated
	waiting int
	changed chan struct{}
}

type screencast struct {
	side     int
	unwanted int
	stop     func()
}

// Viewfinder gives one viewer frames at its own pace. It must be closed.
type Viewfinder struct {
	camera    *camera
	receivers sync.WaitGroup
}

// Viewfinder starts nothing until its first frame is asked for. Frames come once AwaitView has found the active tab.
func (p *Person) Viewfinder() *Viewfinder { return &Viewfinder{camera: &p.camera} }

// Next returns the latest frame, as soon as it has another number than the last that was seen.
func (v *Viewfinder) Next(ctx context.Context, seen int, isLarge bool) (Frame, error) {
	c := v.camera
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sides == nil {
		c.sides = map[*Viewfinder]int{}
	}
	if ctx.Err() != nil {
		return Frame{}, context.Cause(ctx)
	}
	if c.sides[v] = smallSide; isLarge {
		c.sides[v] = largeSide
	}
	c.waiting++
	defer func() { c.waiting-- }()
	for ctx.Err() == nil {
		if c.run(&v.receivers); c.latest.JPEG != "" && c.latest.Number != seen {
			return c.latest, nil
		}
		if c.changed == nil {
			c.changed = make(chan struct{})
		}
		changed := c.changed
		c.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		c.mu.Lock()
	}
	return Frame{}, context.Cause(ctx)
}

// Close must follow the last Next. Any other viewer starts the screencast anew.
func (v *Viewfinder) Close() {
	c := v.camera
	c.mu.Lock()
	delete(c.sides, v)
	c.rest()
	c.mu.Unlock()
	v.receivers.Wait()
}

func (c *camera) aim(tab string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if tab != c.tab {
		c.tab = tab
		c.rest()
	}
}

// The methods below need the lock.

func (c *camera) wake() {
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}

func (c *camera) rest() {
	if c.running != nil {
		c.running.stop()
	}
	c.running, c.latest.JPEG = nil, ""
	c.wake()
}

// run has the screencast run at the largest size that is wanted. Each start gives a frame, also of a page that stands still.
func (c *camera) run(receivers *sync.WaitGroup) {
	side := 0
	for _, wanted := range c.sides {
		side = max(side, wanted)
	}
	if c.running != nil && c.running.side == side {
		c.running.unwanted = 0
		return
	}
	if c.running != nil {
		c.rest()
	}
	frames := make(chan cdp.Event, frameBacklog)
	params := page.StartScreencastParams{Format: "jpeg", Quality: new(int64(frameQuality)), MaxWidth: int64(side), MaxHeight: int64(side)}
	on, stop := c.conn.Screencast(c.tab, params, frames)
	cast := &screencast{side: side, stop: func() {
		stop()
		close(frames)
	}}
	c.running = cast
	receivers.Go(func() {
		for e := range frames {
			c.receive(cast, on, e)
		}
	})
}

// receive takes the lock itself.
func (c *camera) receive(cast *screencast, on cdp.Session, e cdp.Event) {
	frame, err := cdp.Decode[struct {
		Data     string `json:"data"`
		ID       int64  `json:"sessionId"`
		Metadata struct {
			Width  float64 `json:"deviceWidth"`
			Height float64 `json:"deviceHeight"`
			Scale  float64 `json:"pageScaleFactor"`
		} `json:"metadata"`
	}](e)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil || c.running != cast {
		return
	}
	if c.waiting == 0 {
		if cast.unwanted++; cast.unwanted > maxUnwanted {
			c.rest()
			return
		}
	}
	// At once, or the browser would drop frames, of which one may be the last that the page draws.
	cdp.Post(on, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: frame.ID})
	size, scale := frame.Metadata, cmp.Or(frame.Metadata.Scale, 1)
	c.latest = Frame{Number: c.latest.Number + 1, JPEG: frame.Data, Width: size.Width / scale, Height: size.Height / scale}
	c.wake()
}
