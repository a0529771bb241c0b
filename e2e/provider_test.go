package e2e

import (
	"testing"

	"github.com/tabrein/tabrein/internal/standin"
)

func TestNoCallCanTypeTheProvidersKey(t *testing.T) {
	t.Parallel()
	model := standin.Start(t, "anthropic", func(standin.Request) standin.Reply { return standin.Reply{} })
	flags := append(model.Flags(), "--api-key-env", "TABREIN_SECRET_KEY", "env:TABREIN_SECRET_KEY="+model.Key, "env:TABREIN_SECRET_OTHER=another value")
	s, c, _ := show(t, passwordField, flags...)

	c.fillBound(obj{"env": "TABREIN_SECRET_KEY"}).fails("POLICY_DENIED").has("own keys")
	c.fillBound(obj{"env": "TABREIN_SECRET_OTHER"}).ok()

	s.saw("another value")
	c.wantNowhere(model.Key)
}
