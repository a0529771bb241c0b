package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestAMergedReportKeepsPicturesAndEachStepsEvents(t *testing.T) {
	t.Parallel()
	d := newScenarioDir(t)
	url := NewSite(t).Page(`<button onclick="console.error('from one')">One</button><button onclick="console.error('from two')">Two</button>`)
	d.add("a", Obj{"url": url}, Click("One"))
	d.add("b", Obj{"url": url}, Click("One"), Briefly(With(Click("Two"), "expect", Obj{"kind": "text", "contains": "Never"})))

	d.exits(0, "test", "a.json", "b.json", "--shard", "1/2", "--report", "out/1.json", "--html", "out/1.html")
	second := d.exits(1, "test", "a.json", "b.json", "--shard", "2/2", "--report", "out/2.json", "--format", "json").Lacks("pictures")
	d.exits(1, "report", "merge", "out/1.json", "out/2.json", "--html", "out/all.html")

	if got := fmt.Sprint(second.At("scenarios", 0, "events", 0, "step"), second.At("scenarios", 0, "events", 1, "step")); got != "1 2" {
		t.Errorf("the events are of steps %s", got)
	}
	const picture = `src="data:image/png;base64,iVBOR`
	page := d.read("out/all.html")
	failure, rest, _ := strings.Cut(page, "</section>")
	Reply{T: t, Text: failure}.Has("Step 2: ", "from two", picture).Lacks("from one")
	if n := strings.Count(rest, picture); n != 2 || !strings.Contains(rest, "from one") {
		t.Errorf("the other steps have %d pictures, want the first shard's two, and their events", n)
	}
}
