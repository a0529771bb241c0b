package writes_test

import (
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestAProfilesServiceWorkerIsBehindTheBarrier(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), Start(t, "--profile", "p", Unhurried)
	s.Answers("/sw.js", 200, `onfetch = e => e.request.url.endsWith('/cached') &&
		e.respondWith(fetch('/w/worker', {method: 'POST'}).then(() => 'sent', () => 'stopped').then(text => new Response(text)))`,
		"Content-Type", "text/javascript")
	c.Open(s.Page(`<body><script>navigator.serviceWorker.register('/sw.js');
		navigator.serviceWorker.ready.then(() => document.body.append('ready'))</script>`))
	c.Act(WaitForText("ready")).OK()
	c.Must("tab_close", nil)

	c.Must("tab_open", Obj{"url": s.URL + "/cached", "writes": "deny"}).Has("stopped", "POST /w/worker")
	c.Must("tab_close", nil)
	s.Saw()
	c.Open(s.URL + "/cached").Has("sent")
	s.Saw("worker")
}

// The browser sends a report by itself, where nothing can pause it.
func TestReportingEndpointsAreOff(t *testing.T) {
	t.Parallel()
	full, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("The headless shell sends no reports, and there is no full browser.")
	}
	s := newSite(t)
	server := httptest.NewTLSServer(s.Mux)
	defer server.Close()
	s.Mux.HandleFunc("/report/{mode}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Reporting-Endpoints", `default="/w/`+r.PathValue("mode")+`"`)
		w.Header().Set("Content-Security-Policy", "script-src 'none'; report-to default")
		fmt.Fprint(w, "<!doctype html><script>0</script>")
	})
	// It takes an endpoint only from a server whose certificate it accepts, and would wait a minute to send.
	key := sha256.Sum256(server.Certificate().RawSubjectPublicKeyInfo)
	script := fmt.Sprintf("#!/bin/sh\nexec %q \"$@\" --short-reporting-delay --ignore-certificate-errors-spki-list=%s\n",
		full, base64.StdEncoding.EncodeToString(key[:]))
	c := Start(t, "--executable-path", PlantFile(t, filepath.Join(t.TempDir(), "browser"), script, 0o700), Unhurried)
	c.Must("tab_open", Obj{"session_id": "deny", "url": server.URL + "/report/deny", "writes": "deny"})
	for range 2 {
		c.Open(server.URL + "/report/allow")
		awaitSeen(t, s, "allow")
	}
	c.Must("tab_close", Obj{"all": true})
}

func TestWebRTCAndWebTransportReachNoServer(t *testing.T) {
	t.Parallel()
	c := Start(t, Unhurried)
	for _, mode := range []string{"allow", "deny"} {
		var hellos atomic.Int64
		relay := httptest.NewUnstartedServer(nil)
		relay.Config.ErrorLog, relay.TLS = quiet, &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
			hellos.Add(1)
			return nil, http.ErrAbortHandler
		}}
		relay.StartTLS()
		defer relay.Close()
		udp, err := net.ListenPacket("udp4", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer udp.Close()
		var gotPacket atomic.Bool
		go func() {
			_, _, err := udp.ReadFrom(make([]byte, 1))
			gotPacket.Store(err == nil)
		}()
		s := newSite(t)
		page := s.Page(`<body><script>
			new WebTransport('https://` + udp.LocalAddr().String() + `/').ready.catch(() => document.body.append('gave up'));
			document.body.append('Background Fetch: ' + ('BackgroundFetchManager' in self));
			const urls = 'turns:` + relay.Listener.Addr().String() + `';
			const peer = new RTCPeerConnection({iceServers: [{urls, username: 'u', credential: 'p'}]});
			peer.onicecandidateerror = () => document.body.append('tried');
			peer.onicegatheringstatechange = () => peer.iceGatheringState == 'complete' && document.body.append('tried');
			peer.createDataChannel('d'); peer.setLocalDescription();</script>`)
		isOpen := mode == "allow"
		c.Must("tab_open", Obj{"url": page, "writes": mode}).Has(fmt.Sprint("Background Fetch: ", isOpen))
		if isOpen {
			Eventually(t, "the control has sent a packet", gotPacket.Load)
		} else {
			c.Act(WaitForText("gave up")).OK()
		}
		c.Act(With(WaitForText("tried"), "timeout_ms", 25000)).OK()
		c.Must("tab_close", nil)
		if reached := hellos.Load() > 0; reached != isOpen || gotPacket.Load() != isOpen {
			t.Errorf("under %s, WebRTC reached its relay: %v; WebTransport its server: %v", mode, reached, gotPacket.Load())
		}
	}
}

func TestSignInsAndUploadsUnderTheBarrier(t *testing.T) {
	t.Parallel()
	s, dir := newSite(t), t.TempDir()
	s.Mux.HandleFunc("/basic/", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "correct-horse" {
			w.Header().Set("WWW-Authenticate", `Basic realm="a"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if _, file, err := r.FormFile("f"); err == nil {
			s.Note(fmt.Sprint(file.Filename, " ", file.Size))
		}
		fmt.Fprint(w, `<!doctype html><form method=post enctype=multipart/form-data><input type=file name=f aria-label=File>
			<input name=note value=hello aria-label=Note><button>Send</button>`)
	})
	PlantFile(t, filepath.Join(dir, "a.txt"), strings.Repeat("a", 3<<20), 0o600)
	PlantFile(t, filepath.Join(dir, "secret.env"), "PW=correct-horse", 0o600)
	PlantFile(t, filepath.Join(dir, "config.json"),
		fmt.Sprintf(`{"credentials": {"pw": {"file": "secret.env", "key": "PW", "http_user": "ada", "origins": [%q]}}}`, s.URL), 0o600)
	p := &person{}
	c := p.start(t, "2025-11-25", "--config", filepath.Join(dir, "config.json"), "--upload-dir", dir)
	c.Open(s.URL + "/basic/")
	p.will("once")
	c.Act(Obj{"type": "upload", "target": "File", "files": []string{filepath.Join(dir, "a.txt")}}, Click("Send")).OK()
	p.wasShown(t, "f=@a.txt\nnote=hello")
	s.Saw("a.txt 3145728")

	p.will("decline")
	c.Call("tab_navigate", Obj{"action": "reload"}).Fails("WRITE_BLOCKED")
	s.Saw()
}

func TestAllowCostsNoTraffic(t *testing.T) {
	t.Parallel()
	for mode, watches := range map[string]bool{"allow": false, "deny": true} {
		s, log := newSite(t), filepath.Join(t.TempDir(), "log")
		c := Start(t, "--writes", mode, "--allow-write", "POST /w/fetch", "--log", log, Unhurried)
		openEditor(c, s.Page(editor))
		c.Act(Click("Save")).OK()
		s.Saw("fetch")
		_ = c.Session.Close()
		if paused := strings.Contains(string(ReadSample(t, log)), `"Fetch.`); paused != watches {
			t.Errorf("under %s, the browser was told to pause requests: %v", mode, paused)
		}
	}
}
