package e2e

import (
	"path/filepath"
	"testing"

	"github.com/tabrein/tabrein/internal/standin"
)

func TestRunKeepsNoLiteralCredentialThatWasNeverFilled(t *testing.T) {
	t.Parallel()
	const inRefusedCall, unused = "first literal 7731", "second literal 4410"
	s := newSite(t)
	e := newErrand(t, "ollama", modelScript(
		standin.Use("tab_act", obj{"credentials": obj{"a": inRefusedCall}, "actions": []obj{{"type": "fill", "target": "Pin", "credential": "a"}, {"type": "press", "key": "Entr"}}}),
		standin.Use("tab_act", obj{"credentials": obj{"b": unused}, "actions": []obj{{"type": "wait", "ms": 0}}}),
		standin.Use("ask_user", obj{"question": "What now?"}),
	))

	e.begin("--start-url", s.page(`<input type=password aria-label=Pin>`), "--checkpoint", "run.json").exits(3)

	privateFile(t, filepath.Join(e.dir, "run.json")).has("«a»", "«b»").lacks(inRefusedCall, unused)
	e.heard().lacks(inRefusedCall, unused)
}
