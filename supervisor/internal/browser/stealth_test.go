package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/cdp"
)

func TestStealthReachesPagesFramesWorkersAndHeaders(t *testing.T) {
	var headless atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.UserAgent(), "Headless") {
			headless.Add(1)
		}
		fmt.Fprint(w, `<script>if (top !== self) top.postMessage([navigator.userAgent, navigator.webdriver], '*')</script>`)
	}))
	defer site.Close()
	const look = `Promise.all([
		[navigator.userAgent, navigator.webdriver],
		new Promise(done => { onmessage = e => done(e.data);
			document.documentElement.append(Object.assign(document.createElement('iframe'), {src: '//b.test:' + location.port})) }),
		new Promise(done => new Worker(URL.createObjectURL(new Blob(['postMessage(navigator.userAgent)']))).onmessage = e => done(e.data)),
	]).then(all => all.join(' '))`
	eachBrowser(t, func(t *testing.T, executable string) {
		for _, stealth := range []bool{false, true} {
			headless.Store(0)
			conn := cdp.NewConn(started(t, Options{ExecutablePath: wrap(t, executable, keepAll), Headless: true, Stealth: stealth}).Transport, nil)
			defer conn.Close()
			session, err := openPage(t.Context(), cdp.Session{Conn: conn})
			check(t, err)
			_, err = cdp.Call(t.Context(), session, page.Navigate, page.NavigateParams{URL: site.URL})
			check(t, err)
			about, err := cdp.Call(t.Context(), session, cdpbrowser.GetVersion, cdproto.Empty{})
			check(t, err)
			major, _, _ := strings.Cut(strings.TrimPrefix(about.Product, "Headless"), ".")

			got := tab{t, t.Context(), session}.evaluate(look)

			ordinary := strings.Count(got, " "+major+".0.0.0 ") == 3 && strings.Count(got, ",false") == 2 && headless.Load() == 0
			plain := strings.Count(got, "Headless") == 3 && strings.Count(got, ",true") == 2 && headless.Load() > 0
			if ordinary != stealth || plain == stealth {
				t.Errorf("with stealth %v, %d requests said Headless, and pages saw %s", stealth, headless.Load(), got)
			}
		}
	})
}
