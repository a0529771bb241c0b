package e2e

import (
	"testing"

	"github.com/tabrein/tabrein/internal/testport"
)

func TestScenarioExternalServerIsUsedAndNoneIsStarted(t *testing.T) {
	t.Parallel()
	declared, other, d := newSite(t), newSite(t), newScenarioDir(t)
	const page = `<button onclick="saw('go')">Go</button>`
	declaredURL, otherURL := declared.at("/app", page), other.at("/app", page)
	d.add("a", obj{"url": "/app", "server": obj{"argv": []string{"sh", "-c", "echo > started"}, "ready_url": declaredURL}}, click("Go"))

	d.exits(2, "test", "a.json").has("already answers", "--external-server")
	declared.saw()

	d.exits(0, "test", "a.json", "--external-server")
	declared.saw("go")

	d.exits(0, "test", "a.json", "--external-server", "--base-url", otherURL)
	other.saw("go")
	declared.saw()

	if d.read("started") != "" {
		t.Error("the scenario's own server was started")
	}
}

func TestScenarioProgramsNeitherInheritNorReportTheOperatorsKeys(t *testing.T) {
	t.Parallel()
	const key, token = "plain words for a model", "plain words for a client"
	d := newScenarioDir(t, "TABREIN_API_KEY="+key, "TABREIN_HTTP_TOKEN="+token, "APP_MODE=inherited")
	ready, show := "http://127.0.0.1:"+testport.Reserve(t), `echo "[$APP_MODE$TABREIN_API_KEY$TABREIN_HTTP_TOKEN]"; exit 1`
	d.add("server", obj{"server": obj{"argv": []string{"sh", "-c", show}, "ready_url": ready}}, obj{"type": "reload"})
	d.add("hook", obj{"hooks": obj{"setup": shellHook(show, "TABREIN_API_KEY", "TABREIN_HTTP_TOKEN")}}, obj{"type": "reload"})

	d.exits(1, "test", ".").has("[inherited]", "[«api_key»«http_token»]")
}
