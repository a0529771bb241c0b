package watch

import (
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/websocket"

	"github.com/tabrein/tabrein/policy"
)

//go:embed page
var files embed.FS

// contentPolicy lets the page load only itself, and has the browser refuse any text as markup or script.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// ticketLife is how long a browser has to start.
const ticketLife = time.Minute

type ticket struct {
	text string
	ends time.Time
}

// OneTimeURL leads to the page once, and soon. It is for a command line, which other users can read.
func (w *Watch) OneTimeURL() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ticket = ticket{rand.Text(), time.Now().Add(ticketLife)}
	return w.origin + "/" + w.ticket.text
}

func (w *Watch) redeem(given string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Now().After(w.ticket.ends) || !equal(given, w.ticket.text) {
		return false
	}
	w.ticket = ticket{}
	return true
}

func equal(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

func (w *Watch) handler() http.Handler {
	page, _ := fs.Sub(files, "page")
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("GET /socket", websocket.Server{Handler: w.relay})
	inner := http.StripPrefix("/"+w.token, mux)

	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy, "Cache-Control": "no-store", "Referrer-Policy": "no-referrer",
			"X-Content-Type-Options": "nosniff", "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
		} {
			out.Header().Set(name, value)
		}
		given, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		// Any port will do, since the page may have been forwarded.
		case !policy.IsPlainLoopback(strings.ToLower((&url.URL{Host: r.Host}).Hostname())):
			http.Error(out, "This page answers only to localhost. Forward its port to reach it from elsewhere.", http.StatusForbidden)
		case !isOwnRequest(r):
			http.Error(out, "This page takes no request from another page.", http.StatusForbidden)
		case equal(given, w.token) && hasSlash:
			inner.ServeHTTP(out, r)
		case equal(given, w.token) || w.redeem(given):
			http.Redirect(out, r, "/"+w.token+"/", http.StatusSeeOther)
		default:
			http.Error(out, "Open the whole address that `tabrein watch` printed. It has another each time it starts.", http.StatusForbidden)
		}
	})
}

// isOwnRequest takes the page's own requests, a link to it, and programs that are no browser.
func isOwnRequest(r *http.Request) bool {
	if origins := r.Header.Values("Origin"); len(origins) > 0 {
		return len(origins) == 1 && strings.EqualFold(origins[0], "http://"+r.Host)
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return site == "" || site == "same-origin" || r.Header.Get("Sec-Fetch-Dest") == "document"
}
