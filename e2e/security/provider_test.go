package security_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
)

func TestNoCallCanTypeTheProvidersKey(t *testing.T) {
	t.Parallel()
	model := standin.Start(t, "anthropic", func(standin.Request) standin.Reply { return standin.Reply{} })
	flags := append(model.Flags(), "--api-key-env", "TABREIN_SECRET_KEY",
		"env:TABREIN_SECRET_KEY="+model.Key, "env:TABREIN_SECRET_OTHER=another value")
	s, c, _ := Show(t, PasswordField, flags...)

	fillBound(c, Obj{"env": "TABREIN_SECRET_KEY"}).Fails("POLICY_DENIED").Has("own keys")
	fillBound(c, Obj{"env": "TABREIN_SECRET_OTHER"}).OK()

	s.Saw("another value")
	c.WantNowhere(model.Key)
}
