package runs_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestRunClicksNothingThatWasNotAnnouncedAsAClick(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	url := s.Page(`<button style="width:200px;height:40px" onpointerup="saw('released')" onclick="saw('deleted')">Delete account</button>
		<p><button onmouseenter="textContent = 'Pay now'" onclick="saw('paid')">Details</button>`)
	actions := []Obj{{"type": "drag", "path": "20,20 60,20"}, Briefly(Click("Details"))}

	newErrand(t, "ollama", modelScript(modelActs(actions...), modelChecks("Pay now"), modelFinishes("done"))).
		begin("--start-url", url).exits(0)
	s.Saw("released")

	control := Start(t)
	control.Open(url)
	control.Act(actions...).OK()
	s.Saw("released", "deleted", "paid")
}
