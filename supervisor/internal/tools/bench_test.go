package tools

import (
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// BenchmarkRelease lets out a snapshot of the default budget that shows a secret.
func BenchmarkRelease(b *testing.B) {
	vault := credential.NewVault(credential.Grants{Credentials: map[string]credential.Credential{"pw": {Env: "PW", Secret: true}}},
		func(string) (string, bool) { return testSecret, true })
	ref, err := vault.Bind("pw", nil)
	if err == nil {
		_, _, err = vault.Resolve(ref)
	}
	if err != nil {
		b.Fatal(err)
	}
	text := strings.Repeat(" |[12: ORD-1000]|Acme|paid|120.50|[13 button: Refund]\n", 130) + testSecret
	out := Outcome{Result: snapshotResult{protocol.Snapshot{SessionID: "main", ID: "4",
		URL: "http://a.test/orders", Title: "Orders", Text: text}}}
	for _, form := range []struct {
		name    string
		options Forms
	}{{"text", Forms{Text: true}}, {"json", Forms{JSON: true}}} {
		b.Run(form.name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			var reply Reply
			for b.Loop() {
				reply = released(vault, out, form.options)
			}
			if !strings.Contains(reply.Text.String()+reply.JSON.String(), "«pw»") {
				b.Error("the secret was not replaced")
			}
		})
	}
}
