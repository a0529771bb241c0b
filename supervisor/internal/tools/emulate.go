package tools

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // A container may have no zones.

	"golang.org/x/text/language"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// maxSelectorBytes bounds the selector of what overflows.
const maxSelectorBytes = 300

type coordinates struct {
	Latitude  float64 `json:"latitude" required:"true" min:"-90" max:"90"`
	Longitude float64 `json:"longitude" required:"true" min:"-180" max:"180"`
}

// emulation is a change as a call gives it, and all that is in force as a reply does.
type emulation struct {
	Viewport      *protocol.Viewport `json:"viewport,omitempty"`
	Device        string             `json:"device,omitempty" max:"100"`
	ColorScheme   string             `json:"color_scheme,omitempty" enum:"light,dark"`
	ReducedMotion *motion            `json:"reduced_motion,omitempty"`
	Media         string             `json:"media,omitempty" enum:"screen,print"`
	Locale        string             `json:"locale,omitempty" max:"50"`
	Timezone      string             `json:"timezone,omitempty" max:"100"`
	Geolocation   *coordinates       `json:"geolocation,omitempty"`
	Permissions   []string           `json:"permissions,omitzero" max:"20"`
	Time          string             `json:"time,omitempty" max:"50" doc:"ISO"`
	Network       string             `json:"network,omitempty" enum:"online,offline,slow,fast"`
	CPUSlowdown   *float64           `json:"cpu_slowdown,omitempty" min:"1" max:"20"`
}

// motion is a boolean that may also be given as in a media query.
type motion bool

func (*motion) SchemaType() string { return "boolean" }

func (m *motion) UnmarshalJSON(raw []byte) error {
	switch strings.ToLower(strings.Trim(string(raw), `"`)) {
	case "true", "reduce":
		*m = true
	case "false", "no-preference":
		*m = false
	default:
		return fault.Errorf(fault.InvalidArgument, "Give true or false.")
	}
	return nil
}

type emulateArgs struct {
	onPage
	emulation
	Reset bool `json:"reset,omitempty"`
}

// Emulate is tab_emulate.
var Emulate = Define(Spec{
	Name: "tab_emulate", Effect: Browses, Step: true,
	Summary: "Change the session's screen, place, clock or network; what is left out stays.",
	See:     []string{"emulation.md#try-another-screen-place-or-network"},
	Shell: Help{Examples: []string{
		"emulate --viewport 375x667", "emulate --device 'Pixel 8' --color-scheme dark", "emulate --network offline",
		"emulate --timezone Asia/Tokyo --time 2030-12-31T23:59", "emulate --reset",
	}},
}, func(ctx context.Context, s *session.Session, in emulateArgs) (emulateResult, error) {
	before := s.Emulation()
	if in.Reset {
		before = session.Emulation{}
	}
	next, err := in.over(before)
	if err != nil {
		return emulateResult{}, err
	}
	if in.Geolocation != nil && in.Permissions == nil && !s.SharesUsersTabs() {
		next.Permissions[session.Geolocation] = true
	}
	if err := s.Emulate(ctx, next); err != nil {
		return emulateResult{}, err
	}
	companionOf(s).Tool("emulate", in)
	resized := in.Viewport != nil || in.Device != ""
	page, err := session.Ask(ctx, s, protocol.OpEmulated, resized)
	if failure := fault.AsError(err, fault.ActionFailed); failure != nil {
		return emulateResult{}, failure.AddHint("The emulation is in force.")
	}
	return emulateResult{Emulation: inForce(next), Emulated: page, screen: next.Over(s.Options().Emulation)}, nil
})

// Validate refuses what no session could take.
func (a *emulateArgs) Validate() error {
	_, err := a.over(session.Emulation{})
	return err
}

// over returns an emulation with the changes made.
func (in emulation) over(e session.Emulation) (_ session.Emulation, err error) {
	device, err := findDevice(in.Device)
	if err != nil {
		return e, err
	}
	change := *cmp.Or(device, &protocol.Emulation{})
	change.Viewport, change.CPUSlowdown = *cmp.Or(in.Viewport, &change.Viewport), *cmp.Or(in.CPUSlowdown, new(0.0))
	change.ColorScheme, change.Media, change.Network, change.Timezone = in.ColorScheme, in.Media, in.Network, in.Timezone
	if in.ReducedMotion != nil {
		change.ReducedMotion = map[motion]string{true: "reduce", false: "no-preference"}[*in.ReducedMotion]
	}
	if at := in.Geolocation; at != nil {
		change.Position = protocol.Position{Known: true, Latitude: at.Latitude, Longitude: at.Longitude}
	}
	if change.Locale, err = parseLocale(in.Locale); err != nil {
		return e, err
	}
	e.Emulation, e.Device = change.Over(e.Emulation), cmp.Or(in.Device, e.Device)
	zone, err := findZone(e.Timezone)
	if err != nil {
		return e, err
	}
	if in.Time != "" {
		at, err := parseTime(in.Time, zone)
		if err != nil {
			return e, err
		}
		e.ClockOffset = at.UnixMilli() - time.Now().UnixMilli()
	}
	e.Permissions, err = grantOnly(in.Permissions, e.Permissions)
	return e, err
}

func parseLocale(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	tag, err := language.Raw.Parse(name)
	if base, _, _ := tag.Raw(); err != nil || base == (language.Base{}) {
		return "", fault.Errorf(fault.InvalidArgument, "locale is no language tag.").WithHint("Give one such as de-DE or ja.")
	}
	return tag.String(), nil
}

func findZone(name string) (*time.Location, error) {
	if name == "" {
		return time.Local, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return nil, fault.Errorf(fault.InvalidArgument, "timezone is not known.").WithHint("Give a name such as Europe/Berlin or UTC.")
	}
	return zone, nil
}

// parseTime reads a time without an offset as a clock in the zone would show it.
func parseTime(text string, zone *time.Location) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), zone); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fault.Errorf(fault.InvalidArgument, "time is not in ISO form.").WithHint("Give one such as 2030-12-31T23:59:00Z.")
}

// grantOnly grants the permissions that are named and denies the others. With nil, they stay as they are.
func grantOnly(names []string, before map[string]bool) (map[string]bool, error) {
	decided := map[string]bool{}
	if maps.Copy(decided, before); names == nil {
		return decided, nil
	}
	for _, name := range session.Permissions() {
		decided[name] = slices.Contains(names, name)
	}
	for _, name := range names {
		// Pages have the session's own clipboard without asking.
		if _, known := decided[name]; !known && name != "clipboard-read" && name != "clipboard-write" {
			return nil, fault.Errorf(fault.InvalidArgument, "The permission %.40q cannot be granted.", name).
				WithHint("These can, since they reach no real device: %s.", strings.Join(session.Permissions(), ", "))
		}
	}
	return decided, nil
}

func inForce(e session.Emulation) emulation {
	out := emulation{Device: e.Device, ColorScheme: e.ColorScheme, Media: e.Media, Locale: e.Locale, Timezone: e.Timezone, Network: e.Network}
	if e.Viewport.Width != 0 {
		out.Viewport = &e.Viewport
	}
	if e.ReducedMotion != "" {
		out.ReducedMotion = new(motion(e.ReducedMotion == "reduce"))
	}
	if e.Position.Known {
		out.Geolocation = &coordinates{e.Position.Latitude, e.Position.Longitude}
	}
	if len(e.Permissions) > 0 {
		out.Permissions = slices.DeleteFunc(session.Permissions(), func(name string) bool { return !e.Permissions[name] })
	}
	if zone, err := findZone(e.Timezone); err == nil && e.ClockOffset != 0 {
		out.Time = e.Now().In(zone).Format(time.RFC3339)
	}
	if e.CPUSlowdown > 1 {
		out.CPUSlowdown = &e.CPUSlowdown
	}
	return out
}

func (in emulation) String() string {
	var parts []string
	add := func(label, value string) {
		if value != "" {
			parts = append(parts, strings.TrimSpace(label+" "+value))
		}
	}
	if add("", in.Device); in.Viewport != nil {
		add("", fmt.Sprintf("%dx%d", in.Viewport.Width, in.Viewport.Height))
	}
	if add("", in.ColorScheme); in.ReducedMotion != nil && *in.ReducedMotion {
		add("", "reduced motion")
	}
	add("media", in.Media)
	add("locale", in.Locale)
	add("timezone", in.Timezone)
	if at := in.Geolocation; at != nil {
		add("position", fmt.Sprint(at.Latitude, " ", at.Longitude))
	}
	if in.Permissions != nil {
		add("permissions", cmp.Or(strings.Join(in.Permissions, " "), "none"))
	}
	add("time", in.Time)
	if add("network", in.Network); in.CPUSlowdown != nil {
		add("CPU", fmt.Sprint(*in.CPUSlowdown, " times slower"))
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing; the session is as it was opened")
}

type emulateResult struct {
	Emulation emulation `json:"emulation"`
	protocol.Emulated

	screen protocol.Emulation
}

func (r emulateResult) Render(w *Writer) {
	w.Line("emulating: %s", w.Sentence(r.Emulation.String(), protocol.EmulatedBytes))
	if fit := r.Fit; fit != nil {
		if r.screen.Mobile && fit.Width > r.screen.Viewport.Width {
			w.Line("the page is laid out %d px wide and shrunk to fit: it has no viewport meta tag with width=device-width", fit.Width)
		}
		switch {
		case fit.Overflow <= 0:
			w.Line("the page fits the width")
		case fit.Selector == "":
			w.Line("the page overflows by %d px", fit.Overflow)
		default:
			w.Line("the page overflows by %d px, at selector %s", fit.Overflow, w.clip(fit.Selector, maxSelectorBytes))
		}
	}
	w.events()
	w.snapshot(r.Snapshot)
}
