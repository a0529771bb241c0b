package watch

import (
	"bytes"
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
	return w.origin + "/?token=" + w.ticket.text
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
	// The page's own requests have the token as their folder, since a cookie would also go to the other ports of localhost.
	inner := http.StripPrefix("/"+w.token, mux)
	index, _ := fs.ReadFile(page, "index.html")
	index = bytes.ReplaceAll(index, []byte(`="./`), []byte(`="/`+w.token+"/"))

	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy, "Cache-Control": "no-store", "Referrer-Policy": "no-referrer",
			"X-Content-Type-Options": "nosniff", "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
		} {
			out.Header().Set(name, value)
		}
		folder, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		given := r.URL.Query().Get("token")
		switch {
		// Any port will do, since the page may have been forwarded.
		case !policy.IsPlainLoopback(strings.ToLower((&url.URL{Host: r.Host}).Hostname())):
			http.Error(out, "This page answers only to localhost. Forward its port to reach it from elsewhere.", http.StatusForbidden)
		case !isOwnRequest(r):
			http.Error(out, "This page takes no request from another page.", http.StatusForbidden)
		case equal(folder, w.token):
			inner.ServeHTTP(out, r)
		case equal(given, w.token):
			http.ServeContent(out, r, "index.html", time.Time{}, bytes.NewReader(index))
		case w.redeem(given):
			http.Redirect(out, r, "/?token="+w.token, http.StatusSeeOther)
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
