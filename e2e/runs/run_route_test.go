package runs_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
)

func TestRunMocksDataFreelyAndScriptsOnlyWithApproval(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	page := s.Page(`<button onclick="fetch('/api').then(r => saw(r.status + ' ' + innerWidth))">Show</button>`)
	e := newErrand(t, "anthropic", modelScript(
		standin.Use("tab_route", Obj{"url": "/api", "status": 503}),
		standin.Use("tab_emulate", Obj{"viewport": Obj{"width": 400, "height": 500}}),
		modelActs(Click("Show")),
		standin.Use("tab_route", Obj{"url": "/app.js", "body": "alert(1)"}),
		modelChecks("Show"), modelFinishes("seen"),
	))

	e.begin("--start-url", page, "--checkpoint", "run.json").exits(3).Has("call tab_route")
	s.Saw("503 400")

	e.resume("run.json", "--answer", "no").exits(0)
	e.heard().Has("Routes and emulation have ended")
}
