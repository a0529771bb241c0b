package debug_test

import (
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestAuditOfLayoutBlamesFaultsAndNotWhatIsMeant(t *testing.T) {
	t.Parallel()
	const meant = `<p style="width:40px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis">Meant to end in dots
		<div style="overflow:auto"><p style="width:3000px">Meant to scroll</div><h1 style="line-height:.9">Meant<br><b>to be tight</b></h1>
		<p style="position:absolute;width:1px;height:1px;overflow:hidden">Meant for screen readers</p>
		<p>Meant to be under<div style="position:relative;top:-34px;background:#fff">Meant to cover</div>`
	s, c, _ := Show(t, meant, "env:XDG_CACHE_HOME="+t.TempDir())
	c.Must("tab_audit", Obj{"kind": "layout", "max_findings": 0}).Has("no findings")
	c.Call("tab_audit", Obj{"kind": "accessibility"}).Fails("ACTION_FAILED").Has("tabrein setup --axe")

	c.Open(s.Page(meant + `<main><div class=wide style="width:1500px"><p>Prices</div></main>
		<button style="width:40px;overflow:hidden;white-space:nowrap" onclick="saw('saved')">Save all changes</button>
		<p id=tag style="width:30px;border:1px solid">Unbreakable</p><p>Below<p style="margin-top:-34px">Above</p>
		<iframe srcdoc="<p style='width:20px;overflow:hidden'>Framed"></iframe>`))
	r := c.Must("tab_audit", Obj{"kind": "layout"}).Lacks("Meant", "main").
		Has(`p "Below" overlaps p "Above"`, `p#tag "Unbreakable" has text that spills`, `in frame f2, p "Framed" is cut off`)
	r.Match(`^overflow \[\d+\]: div.wide "Prices" is 1500 px wide and ends 228 px beyond`)
	c.Act(ClickRef(r.Match(`clipped-text \[(\d+)\]: button`))).OK()
	s.Saw("saved")
	c.Call("tab_audit", Obj{"kind": "layout", "max_findings": 4}).Fails("CHECK_FAILED").Has("has 5 findings")

	exported := string(ReadSample(t, c.Must("tab_export", nil).Match(`(/\S+\.json)`)))
	if want := `{"type":"audit","kind":"layout","max_findings":5}`; !strings.Contains(exported, want) {
		t.Errorf("the export lacks %s:\n%s", want, exported)
	}
}

func TestAuditOfPerformanceBlamesTheAppsOwnFunction(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), StartJSON(t)
	s.Answers("/app.js", 200, `const spin = () => { for (const end = Date.now() + 400; Date.now() < end;); document.body.append('done') };
plain.addEventListener('click', function crunch() { spin() });
root.addEventListener('click', function dispatch(event) { event.target.__reactProps$x.onClick() });
served.__reactProps$x = { onClick: () => spin() };`, "Content-Type", "text/javascript")
	c.Open(s.Page(`<button id=plain>Plain</button><div id=root><button id=served>Served</button></div><script src=/app.js></script>`))
	c.Act(Click("Plain"), Click("Served")).OK()
	var r Reply
	Eventually(t, "both clicks are blamed", func() bool {
		r = c.Must("tab_audit", Obj{"kind": "performance"})
		return strings.Contains(r.Text, "app.js:2") && strings.Contains(r.Text, "app.js:4")
	})
	r.Has("crunch (", `"rule":"inp"`).Lacks("dispatch")
	if inp, _ := r.At("metrics", "inp_ms").(float64); inp < 390 || r.At("metrics", "ttfb_ms") == nil {
		t.Errorf("want the input's 400 ms and a first byte, got %v", r.At("metrics"))
	}
}
