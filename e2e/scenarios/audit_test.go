package scenarios_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestAnAuditStepFailsItsScenarioWithMoreFindingsThanItMayHave(t *testing.T) {
	t.Parallel()
	s, d := NewSite(t), newScenarioDir(t)
	page := s.Page(`<button onclick="style.width = '3000px'">Widen</button> <button onclick="saw('went on')">Next</button>`)
	audit := Obj{"type": "audit", "kind": "layout"}
	d.add("strict", Obj{"url": page}, audit, Click("Widen"), audit, Click("Next"))
	d.add("lenient", Obj{"url": page}, Click("Widen"), Obj{"type": "audit", "kind": "layout", "max_findings": 5},
		Obj{"type": "audit", "kind": "performance"}, Click("Next"))

	d.exits(1, "test", "strict.json").Has("step 3", "CHECK_FAILED", "and may have 0. The worst is")
	s.Saw()
	d.exits(0, "test", "lenient.json")
	s.Saw("went on")
}
