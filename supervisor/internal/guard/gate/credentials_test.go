package gate

import (
	"context"
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"github.com/gobwas/ws"

	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

func TestWorkerHearsNothingOfAHeaderOrPassword(t *testing.T) {
	t.Parallel()
	const key, password = "tangerine-key", "marmalade-password"
	g, _ := launch(t)
	s := serve(t)
	s.mux.HandleFunc("/in/", func(w http.ResponseWriter, r *http.Request) {
		switch _, given, _ := r.BasicAuth(); {
		case given != password:
			w.Header().Set("WWW-Authenticate", `Basic realm="in"`)
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/in/socket":
			if conn, _, _, err := ws.UpgradeHTTP(r, w); err == nil {
				_ = conn.Close()
			}
		case r.URL.Path == "/in/away":
			http.Redirect(w, r, "/in/", http.StatusTemporaryRedirect)
		case r.Header.Get("X-Key") == key:
			_, _ = w.Write([]byte("welcome"))
		}
	})
	origins := only(s.URL).Allowed
	vault := credential.NewVault(credential.Grants{Credentials: map[string]credential.Credential{
		key: {Header: "X-Key", Origins: &origins}, password: {HTTPUser: "ada", Origins: &origins},
	}}, nil)
	c := connect(t, g, everywhere())
	c.port.SetCredentials(Credentials{
		All:      vault.HTTP(),
		Value:    func(_ context.Context, ref credential.Reference) (string, bool) { return ref.Name, true },
		Refused:  func(context.Context, credential.Reference, policy.Origin) { t.Error("refused") },
		Withheld: func(credential.Reference, policy.Origin) { t.Error("withheld") },
	})
	page := c.open("")
	c.call(page.session, "Network.enable", nil)
	c.navigate(page, s.URL+"/in/away")
	got := c.eval(page.session, `(async () => {
		await new Promise((opened, failed) => Object.assign(new WebSocket('/in/socket'), {onopen: opened, onerror: failed}));
		return document.body.innerText + ' ' + await (await fetch('/in/away')).text() })()`)
	if got != "welcome welcome" {
		t.Fatalf("the page got %q", got)
	}
	handshake := c.await("Network.webSocketHandshakeResponseReceived", `"status":101`)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range append(c.events, handshake) {
		for _, secret := range []string{key, password, base64.StdEncoding.EncodeToString([]byte("ada:" + password))} {
			if strings.Contains(string(e.Raw), secret) {
				t.Errorf("the worker was sent %s", e.Raw)
			}
		}
	}
}
