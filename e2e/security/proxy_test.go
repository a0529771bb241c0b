package security_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// pushes serves a WebSocket at /socket that sends the messages of the channel.
func pushes(s *Site) chan<- string {
	messages := make(chan string, 1)
	s.Mux.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
		conn, _, _, err := ws.UpgradeHTTP(r, w)
		if err != nil {
			return
		}
		defer conn.Close()
		if greeting, err := wsutil.ReadClientText(conn); err == nil {
			s.Note(string(greeting))
		}
		select {
		case message := <-messages:
			_ = wsutil.WriteServerText(conn, []byte(message))
		case <-s.T.Context().Done():
		}
	})
	return messages
}

func TestHotReloadWorksThroughTheProxy(t *testing.T) {
	t.Parallel()
	for _, secure := range []bool{false, true} {
		s := NewSite(t)
		origin, messages := s.URL, pushes(s)
		if secure {
			origin = overTLS(s)
		}
		s.At("/app", `<p>Version <script>document.write(location.hash.slice(1) || 'one');
			const socket = new WebSocket(location.origin.replace('http', 'ws') + '/socket');
			socket.onopen = () => socket.send('hello');
			socket.onmessage = e => { location.hash = e.data; location.reload(); };</script>`)
		c := Start(t, "--allow-origin", origin, "--ignore-https-errors")
		c.Open(origin + "/app").Has("Version one")
		Eventually(t, "the socket is open", func() bool { return len(s.Take()) > 0 })
		messages <- "two"
		c.Act(WaitForText("Version two")).OK()
	}
}

func TestTunnelLeavesTheCertificateToTheBrowser(t *testing.T) {
	t.Parallel()
	origin := overTLS(NewSite(t))
	Start(t, "--allow-origin", origin).Call("tab_open", Obj{"url": origin}).
		Fails("NAVIGATION_FAILED").Has("ERR_CERT_", "--ignore-https-errors")
}

func TestStreamArrivesBeforeItEnds(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	chunks := make(chan string, 1)
	s.Mux.HandleFunc("/stream", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/octet-stream")
		for {
			_ = http.NewResponseController(w).Flush()
			select {
			case chunk := <-chunks:
				_, _ = io.WriteString(w, chunk)
			case <-r.Context().Done():
				return
			}
		}
	})
	c := Start(t, "--allow-origin", s.URL)
	c.Open(s.Page(`<p id=out></p><script>fetch('/stream').then(async r => {
		for await (const text of r.body.pipeThrough(new TextDecoderStream())) out.append(text) })</script>`))
	for _, chunk := range []string{"first", "second"} {
		chunks <- chunk
		c.Act(WaitForText(chunk)).OK()
	}
}

func TestLargeUploadArrivesWholeThroughTheProxy(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	s.Mux.HandleFunc("/sum", func(w http.ResponseWriter, r *http.Request) {
		sum := sha256.New()
		_, _ = io.Copy(sum, r.Body)
		fmt.Fprintf(w, "%x", sum.Sum(nil))
	})
	c := Start(t, "--allow-origin", s.URL)
	content := strings.Repeat("0123456789abcdef", 50<<20/16)
	c.Open(s.Page(`<input type=file aria-label=File
			onchange="fetch('/sum', {method: 'POST', body: this.files[0]}).then(r => r.text()).then(sum => this.after(sum))">`))
	c.Act(Obj{"type": "upload", "target": "File", "files": []string{c.PutFile("large.bin", content)}},
		With(WaitForText(fmt.Sprintf("%x", sha256.Sum256([]byte(content)))), "timeout_ms", 30000)).OK()
	c.Act(Obj{"type": "upload", "target": "File", "files": []string{c.PutFile("larger.bin", content+"x")}}).Fails("LIMIT_EXCEEDED")
}

// upstream is a user's proxy. Whatever is asked of it, the site answers.
type upstream struct {
	address string
	mu      sync.Mutex
	asked   strings.Builder
}

func newUpstream(t *testing.T, s *Site, authorization string) *upstream {
	u, secure := &upstream{}, strings.TrimPrefix(overTLS(s), "https://")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		u.mu.Lock()
		fmt.Fprintln(&u.asked, r.Method, r.Host)
		u.mu.Unlock()
		switch {
		case r.Header.Get("Proxy-Authorization") != authorization:
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			splice(w, secure)
		default:
			s.Mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	u.address = server.Listener.Addr().String()
	return u
}

func splice(w http.ResponseWriter, to string) {
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	far, err := net.Dial("tcp", to)
	if err != nil {
		return
	}
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(far, near)
		_ = far.Close()
	}()
	_, _ = io.Copy(near, far)
}

func (u *upstream) wasAskedFor(what string) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return strings.Contains(u.asked.String(), what)
}

// The names under .test exist only behind the upstream.
func TestSessionGoesThroughTheUsersProxy(t *testing.T) {
	t.Parallel()
	const account = "user:proxy-password"
	for userInfo, authorization := range map[string]string{
		"": "", account + "@": "Basic " + base64.StdEncoding.EncodeToString([]byte(account)),
	} {
		s := NewSite(t)
		s.At("/app", `Behind the proxy <script src="//other.test/a.js"></script>`)
		u := newUpstream(t, s, authorization)
		c := Start(t, "--proxy", "http://"+userInfo+u.address, "--ignore-https-errors")

		c.Must("tab_open", Obj{"url": "http://app.test/app", "allowed_origins": []string{"http://app.test", "https://app.test"}}).
			Has("Behind the proxy")
		c.Must("tab_navigate", Obj{"url": "https://app.test/app"}).Has("Behind the proxy")
		if !u.wasAskedFor("GET app.test") || !u.wasAskedFor("CONNECT app.test:443") || u.wasAskedFor("other.test") {
			t.Errorf("with a list, the upstream was asked for:\n%s", &u.asked)
		}
		c.Must("tab_open", Obj{"url": "http://app.test/app"}).Has("Behind the proxy")
		if !u.wasAskedFor("other.test") {
			t.Errorf("without a list, the upstream was asked for:\n%s", &u.asked)
		}
		c.Must("tab_list", nil)
		c.WantNowhere("proxy-password")
	}
}

// overTLS serves the site over HTTPS too, and returns that origin.
func overTLS(s *Site) string {
	server := httptest.NewUnstartedServer(s.Mux)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	s.T.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}
