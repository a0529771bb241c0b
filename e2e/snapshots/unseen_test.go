package snapshots_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestWordsThatNoOneSeesAreNotFoundOrExtracted(t *testing.T) {
	t.Parallel()
	var html strings.Builder
	for _, style := range []string{"opacity:0", "font-size:0", "color:#fff", "position:absolute;left:-9999px", "clip-path:inset(50%)"} {
		fmt.Fprintf(&html, `<p class=note style="%s">planted</p><table><tr><td>cell<span style="%[1]s">planted</span></table>`, style)
	}
	_, c, r := Show(t, `<p>plain</p><iframe srcdoc="<p>framed<p style='color:#fff'>planted"></iframe>
		<iframe style="opacity:0" srcdoc="planted"></iframe><a href=/x style="opacity:0">planted</a>`+html.String())
	r.Has("plain", "framed", "|cell").Lacks("planted")
	for _, kind := range []string{"text", "markdown"} {
		c.Must("tab_extract", Obj{"kind": kind}).Has("plain", "framed").Lacks("planted")
	}
	c.Must("tab_extract", Obj{"kind": "links"}).Lacks("planted")
	c.Must("tab_find", Obj{"text": "planted"}).Has("not found")
	c.Must("tab_find", Obj{"text": "framed"}).Has("1 match")
}

func TestIncludeHiddenListsControlsAndNoText(t *testing.T) {
	t.Parallel()
	_, c, r := Show(t, `<button>Open</button><div hidden>planted <button>Absent</button><input type=hidden value=token></div>
		<details><summary>More</summary>planted <a href=/x>Folded</a></details><p style="visibility:hidden"><input aria-label=Invisible></p>
		<label><input type=checkbox hidden>Styled</label>`)
	r.Lacks("hidden")
	r = c.Must("tab_snapshot", Obj{"include_hidden": true}).
		Has("button: Open]", "button hidden: Absent]", " hidden: Folded]", "textbox hidden: Invisible]", "checkbox: Styled]").
		Lacks("planted", "token", "checkbox hidden")
	c.Must("tab_act", Obj{"actions": []Obj{{"type": "click", "ref": r.Ref("Open")}}}).Lacks("Absent")
	c.Call("tab_snapshot", Obj{"include_hidden": true, "mode": "diff"}).Fails("INVALID_ARGUMENT")
}

func TestWhatAControlEnclosesIsShownAndFound(t *testing.T) {
	t.Parallel()
	_, c, r := Show(t, `<div id=w style="width:500px;height:200px">
		<iframe srcdoc="<h2>Inside</h2><p>The code is 4471.</p><button>Accept</button>"></iframe></div>
		<button aria-label="Step one"><div>Bring the blue form.</div><span role=button tabindex=0>Open</span></button>
		<script>w.addEventListener('click', () => {})</script>`)
	r.Has("frame f2:\n ## Inside\n The code is 4471.\n", "button: Accept]")
	c.Must("tab_find", Obj{"text": "blue form"}).Has("1 match")
}

func TestAnEditorIsReadPastTheLinesThatItDraws(t *testing.T) {
	t.Parallel()
	_, c, r := Show(t, `<div class=monaco-editor style="position:relative;height:200px;width:400px;overflow:hidden">
		<textarea aria-label=Source style="position:absolute;width:1px;height:1px;padding:0;border:0"></textarea>
		<div id=v style="position:relative;height:200px"></div></div>
		<script>let first = 0;
		const line = (_, k) =>
			'<div class=view-line style="position:absolute;height:20px;top:' + k * 20 + 'px">row ' + (first + k + 1) + '</div>';
		const draw = () => v.innerHTML = [...Array(10)].map(line).join('');
		v.addEventListener('wheel', e => { first = Math.max(0, Math.min(50, first - Math.round(e.wheelDeltaY / 48))); draw() });
		draw()</script>`, Unhurried)
	r.Has("textbox partial: Source")
	var rows []string
	for i := range 60 {
		rows = append(rows, fmt.Sprint("row ", i+1))
	}
	c.Act(Obj{"type": "read", "target": "Source"}).OK().Has(strings.Join(rows, "\n  "))
	c.Must("tab_snapshot", nil).Has(`Source="row 1\n`)
	c.Must("tab_find", Obj{"text": "row 45"}).Has("1 match", "row 45")
}

// The full browser has viewers of its own for both kinds, which the headless shell lacks.
func TestXMLIsReadAsMarkupAndAPDFIsDownloaded(t *testing.T) {
	t.Parallel()
	browsers := map[string][]string{"default": nil}
	if full, err := exec.LookPath("chromium"); err == nil {
		browsers["full"] = []string{"--executable-path", full}
	}
	for name, flags := range browsers {
		t.Run(name, func(t *testing.T) {
			s, c := NewSite(t), Start(t, append(flags, Unhurried)...)
			s.Answers("/stock", 200, `<stock><item id="a"><title>Tea</title><count>4</count></item><item id="b"/></stock>`,
				"Content-Type", "application/xml")
			c.Open(s.URL + "/stock").
				Has("code:\n <stock>\n  <item id=\"a\">\n   <title>Tea</title>\n   <count>4</count></item>\n  <item id=\"b\"/></stock>")
			for _, kind := range []string{"text", "markdown"} {
				c.Must("tab_extract", Obj{"kind": kind}).Has(`<item id="a">`, "<count>4</count>")
			}
			c.Must("tab_find", Obj{"text": "Tea"}).Has("<title>Tea</title>")

			c.Open(s.Page(`<h1>Invoice 77</h1><a href=/bill.pdf>Bill</a>`))
			s.Answers("/bill.pdf", 200, string(ReadSample(t, c.Must("tab_pdf", nil).Match(`(/\S+\.pdf)`))), "Content-Type", "application/pdf")
			c.Act(Click("Bill")).OK().Has("download: ").Lacks("chrome-extension")
		})
	}
}
