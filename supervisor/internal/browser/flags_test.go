package browser

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
)

// tab is an empty page of the site a.test, whose server also answers for b.test.
type tab struct {
	t       *testing.T
	ctx     context.Context
	session cdp.Session
}

func openTab(t *testing.T, executable string) tab {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }))
	t.Cleanup(site.Close)
	conn := cdp.NewConn(started(t, Options{ExecutablePath: executable, Headless: true}).Transport, nil)
	t.Cleanup(func() { check(t, conn.Close()) })
	ctx, cancel := context.WithTimeout(t.Context(), probeTimeout)
	t.Cleanup(cancel)
	session, err := openPage(ctx, cdp.Session{Conn: conn})
	check(t, err)
	_, err = cdp.Call(ctx, session, page.Navigate, page.NavigateParams{URL: strings.Replace(site.URL, "127.0.0.1", "a.test", 1)})
	check(t, err)
	return tab{t, ctx, session}
}

func (b tab) evaluate(expression string) string {
	b.t.Helper()
	// A navigation is answered before its document has been parsed.
	const parsed = `new Promise(done => document.readyState === 'loading' ? addEventListener('DOMContentLoaded', () => done()) : done())`
	_, err := cdp.Call(b.ctx, b.session, runtime.Evaluate, runtime.EvaluateParams{Expression: parsed, AwaitPromise: new(true)})
	check(b.t, err)
	got, err := cdp.Call(b.ctx, b.session, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, AwaitPromise: new(true)})
	check(b.t, err)
	if got.ExceptionDetails != nil {
		b.t.Fatal(got.Result.Description)
	}
	return string(got.Result.Value)
}

func TestPagesSeeAMouseAndGetAProcessForEachSite(t *testing.T) {
	eachBrowser(t, func(t *testing.T, executable string) {
		b := openTab(t, wrap(t, executable, keepAll))
		if got := b.evaluate(`matchMedia("(hover: hover) and (pointer: fine)").matches`); got != "true" {
			t.Errorf("the mouse query gave %s", got)
		}
		b.evaluate(`new Promise(onload => document.documentElement.append(
			Object.assign(document.createElement("iframe"), {onload, src: "//b.test:" + location.port})))`)
		all, err := cdp.Call(b.ctx, cdp.Session{Conn: b.session.Conn}, target.GetTargets, target.GetTargetsParams{})
		check(t, err)
		if !slices.ContainsFunc(all.TargetInfos, func(info *target.Info) bool { return info.Type == "iframe" }) {
			t.Error("the cross-site frame shares the page's process")
		}
	})
}

func TestWebRTCSendsNoUDP(t *testing.T) {
	const gather = `const peer = new RTCPeerConnection({iceServers: [{urls: "stun:%s"}]});
		const gathered = new Promise(done => peer.onicecandidate = e => e.candidate || done());
		peer.createDataChannel("");
		peer.setLocalDescription()`
	firstPacket := func(t *testing.T, executable string, after func(tab, net.Addr)) string {
		stun, err := net.ListenPacket("udp", "127.0.0.1:0")
		check(t, err)
		defer stun.Close()
		b := openTab(t, executable)
		b.evaluate(fmt.Sprintf(gather, stun.LocalAddr()))
		after(b, stun.LocalAddr())
		check(t, stun.SetReadDeadline(time.Now().Add(probeTimeout)))
		packet := make([]byte, 1500)
		n, _, err := stun.ReadFrom(packet)
		check(t, err)
		return string(packet[:n])
	}
	eachBrowser(t, func(t *testing.T, executable string) {
		const marker = "nothing came before this"
		got := firstPacket(t, wrap(t, executable, keepAll), func(b tab, stun net.Addr) {
			b.evaluate("gathered")
			conn, err := net.Dial("udp", stun.String())
			check(t, err)
			defer conn.Close()
			fmt.Fprint(conn, marker)
		})
		if got != marker {
			t.Errorf("the page sent %q", got)
		}
		// The control keeps candidates from being announced by multicast, and so stays on loopback.
		open := script(t, `exec '`+executable+`' "$@" --disable-features=WebRtcHideLocalIpsWithMdns`)
		const stunCookie = "\x21\x12\xa4\x42"
		if got := firstPacket(t, wrap(t, open, "*webrtc-ip-handling*"), func(tab, net.Addr) {}); !strings.Contains(got, stunCookie) {
			t.Errorf("without the flags the page sent %q", got)
		}
	})
}

// Neither Edge nor macOS is here to try. Chromium heeds only the last list of features.
func TestFlagsKeepEdgeFromSigningInAndMacOSFromCloningTheApp(t *testing.T) {
	args := flags(Options{}, Places{})
	lists := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !strings.HasPrefix(arg, "--disable-features=") })
	off := strings.Split(lists[len(lists)-1], ",")
	if !slices.Contains(off, "MacAppCodeSignClone") || !slices.Contains(off, "msForceBrowserSignIn") ||
		!slices.Contains(args, "--disable-edgeupdater") {
		t.Errorf("got %v", args)
	}
}

func TestPagesHaveWebGLWithoutAGPU(t *testing.T) {
	eachBrowser(t, func(t *testing.T, executable string) {
		b := openTab(t, wrap(t, executable, keepAll))
		if got := b.evaluate(`document.createElement("canvas").getContext("webgl2") !== null`); got != "true" {
			t.Errorf("got %s", got)
		}
	})
}
