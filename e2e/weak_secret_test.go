package e2e

import (
	"path/filepath"
	"testing"

	"github.com/tabrein/tabrein/internal/standin"
)

func TestRunKeepsItsOwnWordsPathsAndSchemaWhateverThePassword(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	e := newErrand(t, "anthropic", modelScript(
		standin.Use("ask_user", obj{"question": "Go on as admin?"}),
		modelChecks("Signed in"), modelFinishes(obj{"admin": true, "word": "It is admin"}),
	), "A=admin", "B=tabrein")
	schema := e.write("schema.json", `{"type": "object", "required": ["admin"], "properties": {"admin": {"type": "boolean"}}}`)
	checkpoint := filepath.Join(e.dir, "admin.json")

	e.begin("--start-url", s.page("Signed in"), "--credential", "a=env:A", "--credential", "b=env:B", "--output-schema", schema,
		"--checkpoint", checkpoint, "--format", "human").exits(3).has("tabrein run --resume '"+checkpoint+"'", "Go on as «a»?").lacks("as admin")
	e.resume(checkpoint, "--answer", "Yes.", "--format", "human", "--export", "admin-flow.json").exits(0).
		has(`"admin":true`, "It is «a»", "admin-flow.json").lacks("is admin")
}

func TestLossNamesItsSessionWhateverThePassword(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), startWithPassword(t, "admin")
	c.must("tab_open", obj{"session_id": "admin", "url": s.page(`<form><input aria-label="Note for admin"></form>`)})
	c.must("tab_act", obj{"session_id": "admin", "actions": []obj{{"type": "fill", "selector": "input", "value": "draft"}}})
	c.must("tab_close", obj{"session_id": "admin"}).has("admin: ", "Note for «pw»")
}
