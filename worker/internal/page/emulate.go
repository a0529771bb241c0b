package page

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

// Emulate replaces the caller's changes, in every target and all later ones. A page that is stalled takes them when it goes on.
func (b *Browser) Emulate(ctx context.Context, args protocol.EmulateArgs) error {
	before := locked(b, func() protocol.EmulateArgs { return b.emulated })
	// The system may know zones that the browser does not.
	if zone := args.Changes.Timezone; zone != "" && zone != before.Changes.Timezone {
		if err := b.tryTimezone(ctx, zone); err != nil {
			return err
		}
	}
	touched := slices.DeleteFunc(b.Tabs(), func(tab *Tab) bool { return !tab.Emulation().Mobile })
	b.update(func() {
		b.emulated = args
		b.emulateAll()
	})
	for _, tab := range touched {
		if !tab.Emulation().Mobile {
			tab.restoreMouse(ctx)
		}
	}
	// The browser takes calls in order. It must have the position before pages are allowed to ask for it.
	b.RefreshTitles(ctx)
	return context.Cause(ctx)
}

// restoreMouse brings back the mouse that the browser's flags declare, which the end of touch emulation takes away.
// The flags apply again whenever a tab's preferences change, and only a picture beyond the viewport changes them.
func (t *Tab) restoreMouse(ctx context.Context) {
	ctx, cancel := t.WithTimeout(ctx, t.browser.Settings().Timeout)
	defer cancel()
	if t.ping(ctx) == nil {
		dot := &cdppage.Viewport{Width: 1, Height: 1, Scale: 1}
		_, _ = cdp.Call(ctx, t.session, cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{Clip: dot, CaptureBeyondViewport: new(true)})
	}
}

// RestoreTouch must follow a picture beyond the viewport, which gives a touch device that mouse.
func (t *Tab) RestoreTouch() {
	t.browser.update(func() {
		for _, target := range t.browser.targets {
			if target.tab == t && target.frame != nil && target.emulation.Mobile {
				emulateTouch(target.session, true)
			}
		}
	})
}

func (b *Browser) tryTimezone(ctx context.Context, zone string) error {
	tab, err := b.Active()
	if err != nil {
		return nil // With no page, there is nobody to ask.
	}
	ctx, cancel := tab.WithTimeout(ctx, stuckAfter)
	defer cancel()
	if known, err := CallIn(ctx, tab.main.Document, inject.KnowsTimezone(zone)); err == nil && !known {
		return fault.Errorf(fault.InvalidArgument, "The browser does not know that timezone.").WithHint("Give a name such as Europe/Berlin.")
	}
	return nil
}

// Emulation is what the tab's pages believe that they run on.
func (t *Tab) Emulation() protocol.Emulation {
	return locked(t.browser, func() protocol.Emulation { return t.browser.emulationOf(t) })
}

// emulationOf takes nil for no tab. One of the user's keeps its own size and settings until the caller asks for others.
func (b *Browser) emulationOf(tab *Tab) protocol.Emulation {
	if tab != nil && tab.attached {
		return b.emulated.Changes
	}
	return b.emulated.Changes.Over(b.settings.Emulation)
}

func (b *Browser) emulateAll() {
	for _, t := range b.targets {
		b.emulate(t)
	}
}

// emulate sends a target what differs from what it has, and so by default only a tab's size.
func (b *Browser) emulate(t *target) {
	if t.shared && b.emulated.SharedWorkers {
		return
	}
	s, had, e := t.session, t.emulation, b.emulationOf(t.tab)
	t.emulation = e
	if t.frame != nil {
		t.emulateScreen(had, e)
		t.emulateProcess(had, e)
	}
	if e.UserAgent != had.UserAgent || e.Locale != had.Locale {
		params := emulation.SetUserAgentOverrideParams{UserAgent: e.UserAgent, AcceptLanguage: languages(e.Locale)}
		cdp.Post(s, emulation.SetUserAgentOverride, params)
	}
	if t.shared {
		t.emulateProcess(had, e)
	}
	if e.Network != had.Network {
		emulateNetwork(s, e.Network)
	}
	if e.ClockOffset != had.ClockOffset {
		b.setClock(t, e.ClockOffset)
	}
}

func (t *target) emulateScreen(had, e protocol.Emulation) {
	s, isTab := t.session, t.frame == t.tab.main
	if e.Mobile != had.Mobile {
		emulateTouch(s, e.Mobile)
	}
	if isTab && (e.Viewport != had.Viewport || e.Scale != had.Scale || e.Mobile != had.Mobile) {
		width, height := int64(e.Viewport.Width), int64(e.Viewport.Height)
		if width == 0 {
			cdp.Post(s, emulation.ClearDeviceMetricsOverride, cdproto.Empty{})
		} else {
			cdp.Post(s, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
				Width: width, Height: height, ScreenWidth: width, ScreenHeight: height, DeviceScaleFactor: max(e.Scale, 1), Mobile: e.Mobile,
			})
		}
	}
	if e.Media != had.Media || e.ColorScheme != had.ColorScheme || e.ReducedMotion != had.ReducedMotion {
		cdp.Post(s, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: e.Media, Features: []*emulation.MediaFeature{
			{Name: "prefers-color-scheme", Value: e.ColorScheme}, {Name: "prefers-reduced-motion", Value: e.ReducedMotion},
		}})
	}
	switch at := e.Position; {
	case !isTab || at == had.Position:
	case at.Known:
		params := emulation.SetGeolocationOverrideParams{Latitude: &at.Latitude, Longitude: &at.Longitude, Accuracy: new(10.0)}
		cdp.Post(s, emulation.SetGeolocationOverride, params)
	case at.Emulated:
		cdp.Post(s, emulation.SetGeolocationOverride, emulation.SetGeolocationOverrideParams{})
	default:
		cdp.Post(s, emulation.ClearGeolocationOverride, cdproto.Empty{})
	}
}

func emulateTouch(s cdp.Session, on bool) {
	cdp.Post(s, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: on, MaxTouchPoints: 5})
}

// emulateProcess sets what holds for a whole process. The first target to set it there owns it; the others are refused.
func (t *target) emulateProcess(had, e protocol.Emulation) {
	if e.Timezone != had.Timezone {
		cdp.Post(t.session, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: e.Timezone})
	}
	if e.Locale != had.Locale {
		cdp.Post(t.session, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: e.Locale})
	}
	if e.CPUSlowdown != had.CPUSlowdown && t.frame != nil {
		cdp.Post(t.session, emulation.SetCPUThrottlingRate, emulation.SetCPUThrottlingRateParams{Rate: max(e.CPUSlowdown, 1)})
	}
}

// reclaimProcesses follows a target's leaving its process, which takes along what it owned there.
func (b *Browser) reclaimProcesses() {
	for _, t := range b.targets {
		if t.frame != nil || t.shared {
			t.emulateProcess(protocol.Emulation{}, t.emulation)
		}
	}
}

// languages follows a regional language with the plain one, as browsers do.
func languages(locale string) string {
	if plain, _, isRegional := strings.Cut(locale, "-"); isRegional {
		return locale + "," + plain
	}
	return locale
}

func emulateNetwork(s cdp.Session, name string) {
	// Milliseconds, and bytes a second: a poor and a good mobile connection.
	c, limited := map[string]network.Conditions{
		protocol.NetworkOffline: {Offline: true, DownloadThroughput: -1, UploadThroughput: -1},
		protocol.NetworkSlow:    {Latency: 560, DownloadThroughput: 180_000, UploadThroughput: 85_000},
		protocol.NetworkFast:    {Latency: 165, DownloadThroughput: 1_000_000, UploadThroughput: 170_000},
	}[name]
	rules := network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: []*network.Conditions{}}
	if limited {
		rules.MatchedNetworkConditions, rules.EmulateOfflineServiceWorker = []*network.Conditions{&c}, &c.Offline
	}
	cdp.Post(s, network.EmulateNetworkConditionsByRule, rules)
	cdp.Post(s, network.OverrideNetworkState, network.OverrideNetworkStateParams{
		Offline: c.Offline, Latency: c.Latency,
		DownloadThroughput: cmp.Or(c.DownloadThroughput, -1), UploadThroughput: cmp.Or(c.UploadThroughput, -1),
	})
}

// setClock uses a script, since the browser's virtual time either stops timers or races.
func (b *Browser) setClock(t *target, offset int64) {
	source := fmt.Sprintf("(%s\n)(%d)", inject.Clock, offset)
	if t.frame == nil {
		cdp.Post(t.session, runtime.Evaluate, runtime.EvaluateParams{Expression: source})
		return
	}
	if t.clockScript != "" {
		params := cdppage.RemoveScriptToEvaluateOnNewDocumentParams{Identifier: t.clockScript}
		cdp.Post(t.session, cdppage.RemoveScriptToEvaluateOnNewDocument, params)
	}
	params, _ := cdp.Marshal(cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: source, RunImmediately: new(true)})
	b.conn.Send(t.session.ID, cdppage.CommandAddScriptToEvaluateOnNewDocument, params, func(reply cdp.Reply) {
		var added cdppage.AddScriptToEvaluateOnNewDocumentResult
		if reply.Err == nil && cdp.Unmarshal(reply.Result, &added) == nil {
			b.update(func() { t.clockScript = added.Identifier })
		}
	})
}
