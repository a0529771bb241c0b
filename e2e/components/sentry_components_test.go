//go:build components

package components_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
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
	s.Answers("/orders", 200, "[]")
	var reports LockedBuffer
	s.Mux.HandleFunc("/api/1/envelope/", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = reports.Write(body)
	})
	c.Act(Click("Go")).OK()
	Eventually(t, "Sentry has reported the failure", func() bool { return strings.Contains(reports.String(), "Failed to fetch") })
	Reply{T: t, Text: reports.String()}.Has(`"category":"fetch"`, `/orders"`, `/app.js"`).Lacks("<anonymous>", "tabreinHook")
}
