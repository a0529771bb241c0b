package runs_test

import (
	"path/filepath"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
)

func TestRunKeepsNoLiteralCredentialThatWasNeverFilled(t *testing.T) {
	t.Parallel()
	const inRefusedCall, unused = "first literal 7731", "second literal 4410"
	s := NewSite(t)
	e := newErrand(t, "ollama", modelScript(
		standin.Use("tab_act", Obj{
			"credentials": Obj{"a": inRefusedCall},
			"actions":     []Obj{{"type": "fill", "target": "Pin", "credential": "a"}, {"type": "press", "key": "Entr"}},
		}),
		standin.Use("tab_act", Obj{"credentials": Obj{"b": unused}, "actions": []Obj{{"type": "wait", "ms": 0}}}),
		standin.Use("ask_user", Obj{"question": "What now?"}),
	))

	e.begin("--start-url", s.Page(`<input type=password aria-label=Pin>`), "--checkpoint", "run.json").exits(3)

	PrivateFile(t, filepath.Join(e.dir, "run.json")).Has("«a»", "«b»").Lacks(inRefusedCall, unused)
	e.heard().Lacks(inRefusedCall, unused)
}

func TestRunKeepsItsOwnWordsPathsAndSchemaWhateverThePassword(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	e := newErrand(t, "anthropic", modelScript(
		standin.Use("ask_user", Obj{"question": "Go on as admin?"}),
		modelChecks("Signed in"), modelFinishes(Obj{"admin": true, "word": "It is admin"}),
	), "A=admin", "B=tabrein")
	schema := e.write("schema.json", `{"type": "object", "required": ["admin"], "properties": {"admin": {"type": "boolean"}}}`)
	checkpoint := filepath.Join(e.dir, "admin.json")

	e.begin("--start-url", s.Page("Signed in"), "--credential", "a=env:A", "--credential", "b=env:B", "--output-schema", schema,
		"--checkpoint", checkpoint, "--format", "human").exits(3).Has("tabrein run --resume '"+checkpoint+"'", "Go on as «a»?").Lacks("as admin")
	e.resume(checkpoint, "--answer", "Yes.", "--format", "human", "--export", "admin-flow.json").exits(0).
		Has(`"admin":true`, "It is «a»", "admin-flow.json").Lacks("is admin")
}
