package signin_test

import (
	"crypto/tls"
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestPasskeyPromptIsCancelledSoThatTheFallbackWorks(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, flags ...string) {
		s, c := NewSite(t), Start(t, flags...)
		c.Open(s.CrossSitePage(`<script>
			const challenge = new Uint8Array(16), user = {id: challenge, name: 'ada', displayName: 'Ada'};
			const ask = (how, options) => navigator.credentials[how](options).then(saw, e => saw(e.name))</script>
			<button onclick="ask('get', {publicKey: {challenge}})">Passkey</button>
			<button onclick="ask('create', {publicKey: {challenge, user, rp: {name: 'App'}, pubKeyCredParams: []}})">Enrol</button>
			<button onclick="ask('get', {publicKey: {challenge}, signal: AbortSignal.abort()})">Given up</button>
			<button onclick="saw('fallback')">Another way</button>`))
		for _, button := range []string{"Passkey", "Enrol"} {
			c.Act(Click(button)).OK().Has("dialog: passkey dismissed")
			c.Act(Click("Another way")).OK()
			s.Saw("NotAllowedError", "fallback")
		}
		c.Act(Click("Given up")).OK().Lacks("dismissed")
		wantSeen(s, "", "AbortError")
	})
}

func TestDemandForAClientCertificateIsNamed(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, flags ...string) {
		s, c := NewSite(t), Start(t, append(flags, "--ignore-https-errors")...)
		s.At("/", "<p>Welcome")
		serve := func(version uint16, auth tls.ClientAuthType) string {
			server := httptest.NewUnstartedServer(s.Mux)
			server.TLS, server.Config.ErrorLog = &tls.Config{MaxVersion: version, ClientAuth: auth}, log.New(io.Discard, "", 0)
			server.StartTLS()
			t.Cleanup(server.Close)
			return server.URL
		}
		for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
			c.Call("tab_open", Obj{"url": serve(version, tls.RequireAnyClientCert)}).
				Fails("NAVIGATION_FAILED").Has("demands a client certificate").Lacks("Check the address")
		}
		c.Open(serve(tls.VersionTLS13, tls.RequestClientCert)).Has("Welcome")
	})
}

func TestOneTimeCodeGoesIntoSixBoxes(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	c := startWith(t, s, `{"code": {"env": "APP_SEED", "totp": true}}`, "env:APP_SEED=JBSWY3DPEHPK3PXP")
	page := s.Page(`<div id=boxes></div><script>
		for (let i = 1; i <= 6; i++) boxes.innerHTML += '<input maxlength=1 size=1 inputmode=numeric aria-label="Digit ' + i + '">';
		boxes.onkeydown = e => { if (e.key === 'Enter') saw('Enter') };
		boxes.oninput = e => {
			const digits = [...boxes.children].map(box => box.value);
			if (digits.every(Boolean)) saw(digits.join(' '));
			if (e.target.value) e.target.nextElementSibling?.focus();
		}</script>`)
	for name, action := range map[string]Obj{
		"fill a credential": FillSecret("Digit 1", "code"),
		"type a credential": With(FillSecret("Digit 1", "code"), "type", "type"),
		"type a value":      TypeInto("Digit 1", "482913"),
		"type it and Enter": TypeInto("Digit 1", "482913\n"),
	} {
		Subtest(t, c, s, name, func(t *testing.T) {
			c.Open(page)
			c.Act(action).OK()
			want := `^\d( \d){5}$`
			if value, ok := action["value"].(string); ok {
				want = "^4 8 2 9 1 3" + strings.Repeat(",Enter", strings.Count(value, "\n")) + "$"
			}
			Reply{T: t, Text: strings.Join(s.Take(), ",")}.Match(want)
		})
	}
}
