package protocol

import (
	"cmp"
	"time"
)

var (
	// OpEmulate replaces what the caller has laid over the session's own emulation.
	OpEmulate = Op[EmulateArgs, None]{"emulate"}
	// OpEmulated waits for the page to react to OpEmulate, and shows what changed. With true it measures the page too.
	OpEmulated = Op[bool, Emulated]{"emulated"}
)

// The values of Emulation.Network, beside "online".
const (
	NetworkOffline = "offline"
	NetworkSlow    = "slow"
	NetworkFast    = "fast"
)

// Emulation is what a session's pages believe that they run on. A zero field leaves that to the browser.
type Emulation struct {
	Viewport Viewport
	// Scale, Mobile and UserAgent are a device's, and go together.
	Scale     float64 // device pixels per CSS pixel
	Mobile    bool    // with a touch screen
	UserAgent string

	ColorScheme, ReducedMotion, Media string // as in a media query
	Locale, Timezone                  string
	Position                          Position
	// ClockOffset is how far the pages' clock is ahead, in milliseconds. A Duration would reach only 292 years.
	ClockOffset int64
	Network     string
	CPUSlowdown float64
}

// Position is what a page gets that asks where it is.
type Position struct {
	// Emulated, without Known, hides the real position and gives no other.
	Emulated, Known     bool
	Latitude, Longitude float64
}

// Over returns base, with the fields that e has set.
func (e Emulation) Over(base Emulation) Emulation {
	if e.Scale == 0 {
		e.Scale, e.Mobile, e.UserAgent = base.Scale, base.Mobile, base.UserAgent
	}
	e.Viewport, e.Position = cmp.Or(e.Viewport, base.Viewport), cmp.Or(e.Position, base.Position)
	e.ColorScheme, e.ReducedMotion = cmp.Or(e.ColorScheme, base.ColorScheme), cmp.Or(e.ReducedMotion, base.ReducedMotion)
	e.Media, e.Locale, e.Timezone = cmp.Or(e.Media, base.Media), cmp.Or(e.Locale, base.Locale), cmp.Or(e.Timezone, base.Timezone)
	e.ClockOffset, e.Network = cmp.Or(e.ClockOffset, base.ClockOffset), cmp.Or(e.Network, base.Network)
	e.CPUSlowdown = cmp.Or(e.CPUSlowdown, base.CPUSlowdown)
	return e
}

// RestoreClock is a script that undoes ClockOffset in a page or worker, and does nothing to one that has none.
const RestoreClock = "void Date[Symbol.for('tabrein.clock')]?.(0)"

// Now is the time in the pages.
func (e Emulation) Now() time.Time { return time.UnixMilli(time.Now().UnixMilli() + e.ClockOffset) }

// EmulateArgs are all the caller's changes so far.
type EmulateArgs struct {
	Changes Emulation
	// SharedWorkers says that service and shared workers may serve a user's own tabs, and so are left alone.
	SharedWorkers bool
}

// EmulatedBytes is the room that a reply needs beside the snapshot of an Emulated.
const EmulatedBytes = 700

// Emulated is the page after a change of emulation.
type Emulated struct {
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	Fit      *Fit      `json:"fit,omitempty"`
}

// Fit says how a page fits the width of its viewport, in CSS pixels.
type Fit struct {
	// Width is what the page is laid out for. On a phone that is wider than the screen, unless the page says otherwise.
	Width    int `json:"layout_width"`
	Overflow int `json:"overflow_px"`
	// Selector finds the element that sticks out most, if one is to blame.
	Selector string `json:"selector,omitempty"`
}
