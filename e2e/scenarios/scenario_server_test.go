package scenarios_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/testport"
)

func TestScenarioExternalServerIsUsedAndNoneIsStarted(t *testing.T) {
	t.Parallel()
	declared, other, d := NewSite(t), NewSite(t), newScenarioDir(t)
	const page = `<button onclick="saw('go')">Go</button>`
	declaredURL, otherURL := declared.At("/app", page), other.At("/app", page)
	d.add("a", Obj{"url": "/app", "server": Obj{"argv": []string{"sh", "-c", "echo > started"}, "ready_url": declaredURL}}, Click("Go"))

	d.exits(2, "test", "a.json").Has("already answers", "--external-server")
	declared.Saw()

	d.exits(0, "test", "a.json", "--external-server")
	declared.Saw("go")

	d.exits(0, "test", "a.json", "--external-server", "--base-url", otherURL)
	other.Saw("go")
	declared.Saw()

	if d.read("started") != "" {
		t.Error("the scenario's own server was started")
	}
}

func TestScenarioProgramsNeitherInheritNorReportTheOperatorsKeys(t *testing.T) {
	t.Parallel()
	const key, token = "plain words for a model", "plain words for a client"
	d := newScenarioDir(t, "TABREIN_API_KEY="+key, "TABREIN_HTTP_TOKEN="+token, "APP_MODE=inherited")
	ready, show := "http://127.0.0.1:"+testport.Reserve(t), `echo "[$APP_MODE$TABREIN_API_KEY$TABREIN_HTTP_TOKEN]"; exit 1`
	d.add("server", Obj{"server": Obj{"argv": []string{"sh", "-c", show}, "ready_url": ready}}, Obj{"type": "reload"})
	d.add("hook", Obj{"hooks": Obj{"setup": shellHook(show, "TABREIN_API_KEY", "TABREIN_HTTP_TOKEN")}}, Obj{"type": "reload"})

	d.exits(1, "test", ".").Has("[inherited]", "[«api_key»«http_token»]")
}
