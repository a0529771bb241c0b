//go:build components

package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestComponentSentrySeesFetchAndOnlyThePagesFrames(t *testing.T) {
	t.Parallel()
	s, c, _ := showComponent(t, `<button id=go>Go</button>`, `
		import { init } from '@sentry/browser';
		init({ dsn: 'http://key@' + location.host + '/1' });
		go.onclick = async () => {
			await fetch('/orders');
			setTimeout(() => fetch('nowhere:'));
		};`)
	s.answers("/orders", 200, "[]")
	var reports lockedBuffer
	s.mux.HandleFunc("/api/1/envelope/", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = reports.Write(body)
	})
	c.act(click("Go")).ok()
	eventually(t, "Sentry has reported the failure", func() bool { return strings.Contains(reports.String(), "Failed to fetch") })
	reply{t: t, text: reports.String()}.has(`"category":"fetch"`, `/orders"`, `/app.js"`).lacks("<anonymous>", "tabreinHook")
}
