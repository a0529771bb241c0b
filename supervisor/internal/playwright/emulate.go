package playwright

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
)

// change is what an emulate step gives.
type change struct {
	Viewport                                 *protocol.Viewport
	Device, Media, Locale, Timezone, Network string
	ColorScheme                              string   `json:"color_scheme"`
	ReducedMotion                            *bool    `json:"reduced_motion"`
	CPUSlowdown                              *float64 `json:"cpu_slowdown"`
	Geolocation                              *struct{ Latitude, Longitude float64 }
	Permissions                              []string
	Time                                     string
	Reset                                    bool
}

// emulation is what is in force.
type emulation struct {
	isTouch bool
	// sinceStart are the changes that Playwright makes to one page, so that each new tab needs them too.
	sinceStart []change
	zone       string
	// sessions are the variables of the tabs' CDP sessions.
	sessions                        map[string]string
	isOffline, isPermitted, isMoved bool
}

// args reads a tool's arguments, and refuses one that has no counterpart.
func (w *writer) args(into any) {
	raw, _ := json.Marshal(w.step.Args) // They were JSON.
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		w.refuse("an argument has no counterpart (" + err.Error() + ")")
	}
}

func size(v protocol.Viewport) string {
	return fmt.Sprintf("{ width: %d, height: %d }", v.Width, v.Height)
}

// startDevice is the screen that the test begins with.
func (w *writer) startDevice() protocol.Emulation {
	var device protocol.Emulation
	if w.Device != "" {
		device = w.Lookups.Device(w.Device)
	}
	device.Viewport = cmp.Or(w.Viewport, device.Viewport)
	return device
}

func (w *writer) emulateAtStart() {
	device := w.startDevice()
	w.emulated = emulation{isTouch: device.Mobile, sessions: map[string]string{}}
	has := func(kind, key string) bool {
		return slices.ContainsFunc(w.Steps, func(s Step) bool { return s.Type == kind && s.Args[key] != nil })
	}
	w.use = slices.DeleteFunc([]string{
		when(device.Viewport.Width > 0, "viewport: "+size(device.Viewport)),
		when(device.Scale > 1, "deviceScaleFactor: "+number(device.Scale)),
		when(device.Mobile, "isMobile: true"), when(device.Mobile || has("emulate", "device"), "hasTouch: true"),
		member("userAgent", device.UserAgent), member("colorScheme", w.ColorScheme),
		// Chromium takes one override of each.
		when(has("emulate", "locale"), "locale: ''"), when(has("emulate", "timezone"), "timezoneId: ''"),
		when(has("route", "url"), "serviceWorkers: 'block'"),
	}, func(option string) bool { return option == "" })
}

func (w *writer) emulate() {
	var c change
	w.args(&c)
	w.settle()
	e := &w.emulated
	if c.Reset {
		w.resetEmulation()
	}
	if e.zone = cmp.Or(c.Timezone, e.zone); c.Device != "" {
		e.isTouch = w.Lookups.Device(c.Device).Mobile
	}
	e.sinceStart = append(e.sinceStart, c)
	for _, tab := range w.open {
		w.emulateIn(tab, []change{c})
	}
	if c.Permissions != nil {
		w.do("context.clearPermissions()")
	} else if c.Geolocation != nil {
		c.Permissions = []string{"geolocation"}
	}
	if c.Permissions != nil {
		if e.isPermitted = true; slices.Contains(c.Permissions, "persistent-storage") {
			w.refuse("Playwright cannot grant persistent-storage")
		}
		w.do("context.grantPermissions(%s)", list(c.Permissions))
	}
	if at := c.Geolocation; at != nil {
		w.do("context.setGeolocation({ latitude: %s, longitude: %s })", number(at.Latitude), number(at.Longitude))
	}
	if isOffline := c.Network == protocol.NetworkOffline; c.Network != "" && (isOffline != e.isOffline || c.Network == "online") {
		w.do("context.setOffline(%t)", isOffline)
		e.isOffline = isOffline
	}
	if c.Time != "" {
		w.do("context.clock.setSystemTime(new Date(%s))", quote(w.Time(c.Time, e.zone).Format(time.RFC3339)))
		e.isMoved = true
	}
}

// resetEmulation undoes each change that has been made.
func (w *writer) resetEmulation() {
	e := &w.emulated
	changed := func(is func(change) bool) bool { return slices.ContainsFunc(e.sinceStart, is) }
	for _, tab := range w.open {
		if session := e.sessions[tab]; session != "" {
			w.do("%s.detach()", session)
		}
		if changed(func(c change) bool { return c.Viewport != nil || c.Device != "" }) {
			w.do("%s.setViewportSize(%s)", tab, size(cmp.Or(w.startDevice().Viewport, protocol.Viewport{Width: 1280, Height: 720})))
		}
		w.do("%s.emulateMedia({ media: null, colorScheme: %s, reducedMotion: null })", tab, quote(cmp.Or(w.ColorScheme, "light")))
	}
	if e.isPermitted {
		w.do("context.clearPermissions()")
	}
	if e.isOffline {
		w.do("context.setOffline(false)")
	}
	if e.isMoved {
		w.do("context.clock.setSystemTime(new Date())")
	}
	*e = emulation{isTouch: w.startDevice().Mobile, sessions: map[string]string{}}
}

// emulateIn makes the changes that hold for one tab.
func (w *writer) emulateIn(tab string, changes []change) {
	for _, c := range changes {
		var device protocol.Emulation
		if c.Device != "" {
			device = w.Lookups.Device(c.Device)
		}
		viewport := *cmp.Or(c.Viewport, &device.Viewport)
		if viewport.Width > 0 {
			w.do("%s.setViewportSize(%s)", tab, size(viewport))
		}
		motion := ""
		if c.ReducedMotion != nil {
			motion = cmp.Or(when(*c.ReducedMotion, "reduce"), "no-preference")
		}
		if media := options(member("media", c.Media), member("colorScheme", c.ColorScheme), member("reducedMotion", motion)); media != "" {
			w.do("%s.emulateMedia(%s)", tab, media)
		}
		if c.Device != "" {
			w.send(tab, "Emulation.setDeviceMetricsOverride", fmt.Sprintf("width: %d, height: %d, deviceScaleFactor: %s, mobile: %t",
				viewport.Width, viewport.Height, number(device.Scale), device.Mobile))
		}
		w.emulateByCDP(tab, c, device)
	}
}

// emulateByCDP makes the changes for which Playwright has options only as a context is made.
func (w *writer) emulateByCDP(tab string, c change, device protocol.Emulation) {
	if c.Device != "" || c.Locale != "" {
		agent := cmp.Or(member("userAgent", device.UserAgent), "userAgent: await "+tab+".evaluate(() => navigator.userAgent)")
		w.send(tab, "Emulation.setUserAgentOverride", arguments(agent, member("acceptLanguage", c.Locale)))
	}
	if c.Locale != "" {
		w.send(tab, "Emulation.setLocaleOverride", member("locale", c.Locale))
	}
	if c.Timezone != "" {
		w.send(tab, "Emulation.setTimezoneOverride", member("timezoneId", c.Timezone))
	}
	if c.CPUSlowdown != nil {
		w.send(tab, "Emulation.setCPUThrottlingRate", "rate: "+number(*c.CPUSlowdown))
	}
	speed := map[string]string{
		protocol.NetworkSlow: "latency: 560, downloadThroughput: 180_000, uploadThroughput: 85_000",
		protocol.NetworkFast: "latency: 165, downloadThroughput: 1_000_000, uploadThroughput: 170_000",
		"online":             when(w.emulated.sessions[tab] != "", "latency: 0, downloadThroughput: -1, uploadThroughput: -1"),
	}[c.Network]
	if speed != "" {
		w.send(tab, "Network.enable", "")
		w.send(tab, "Network.emulateNetworkConditions", "offline: false, "+speed)
	}
}

func (w *writer) send(tab, method, params string) {
	sessions := w.emulated.sessions
	if sessions[tab] == "" {
		sessions[tab] = w.variable("cdp")
		w.line("const %s = await context.newCDPSession(%s);", sessions[tab], tab)
		w.note("The test changes a device, locale, time zone or speed through CDP, so it runs only in Chromium.")
	}
	w.do("%s.send(%s)", sessions[tab], arguments(quote(method), options(params)))
}
