package snapshots_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func clickAt(x, y int) Obj { return Obj{"type": "click_xy", "x": x, "y": y} }

func wantBody(t *testing.T, r Reply, lines ...string) {
	t.Helper()
	if got, want := body(r.OK()), strings.Join(lines, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestDiffHasAllOfANewViewAndNothingThatWasOnlyRedrawn(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	for _, view := range [][]string{{"Invoice 7", "Ines Prado", "Due on Friday"}, {"Ines Prado", "Invoice 7", "Due on Friday"}} {
		c.Open(s.Page(`<div id=v><div onclick="v.innerHTML='<div>` + strings.Join(view, "</div><div>") + `</div>'" style="cursor:pointer">
			<div>Ines Prado</div><div>Invoice 7 is attached, with the notes from last week and the two photographs that you asked for</div>
			<button>Pin</button></div><div>Olaf Berg</div></div>`))
		c.Act(clickAt(30, 15)).OK().Match(`[+~] ` + strings.Join(view, `\n[+~] `))
	}
	c.Open(s.Page(`<div id=app></div><script>let n = 0; (onclick = () => { app.innerHTML = '<h1>Desk</h1><p>Ada</p><p>' +
		['Closed', 'Open'][n++] + '</p><p>Bob</p>' + (n > 1 ? '<aside><h2>Notes</h2><p>None yet</p></aside>' : '') })()</script>`))
	c.Act(clickAt(30, 30)).OK().Has("done\n+ ## Notes\n+ None yet\n", "+ Open").Lacks("Desk", "Ada", "Bob")
}

func TestPanelThatOpensIsNeverCutForOtherLines(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, Unhurried)
	const page = `<style>main{display:flex;align-items:start;gap:20px;font:11px sans-serif}#list{width:700px}</style>
		<button id=b>Settings</button><main id=m><div id=list></div><div id=panel hidden><h2>Mail settings</h2>
		<p><label>Signature <input></label></p><p><label><input type=checkbox> Read receipts</label></p>
		<button>Apply settings</button></div></main><script>
		const draw = (count, rest) => list.innerHTML = Array.from({length: count}, (_, i) => '<div><input type=checkbox aria-label=Select> ' +
			'Letter ' + i + ' from the harbour office about the spring timetable' + rest + ' <button>Star</button></div>').join('');`
	for _, script := range []string{
		`draw(150, ', with two attachments'); b.onclick = () => { panel.hidden = false; draw(150, '') }`,
		`draw(900, ', with two attachments'); b.onclick = () => { draw(900, ''); m.innerHTML = m.innerHTML.replace('hidden=""', '') }`,
		`draw(900, ''); panel.innerHTML += '<i></i>'.repeat(200); b.onclick = () => panel.hidden = false`,
	} {
		c.Open(s.Page(page + script + `</script>`))
		c.Act(Click("Settings")).OK().FitsOneReply().Has("done\n+ ## Mail settings\n", "Signature", "Read receipts", "Apply settings")
	}
}

func TestPiecesOfOldLinesAreNoPanels(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<aside><a href=/a style="display:flex"><span>Desk</span></a><a href=/b style="display:flex"><span>Mail</span></a>
		</aside><button id=b>Refresh</button><table><thead><tr><th class=a onclick=0>Number<th class=b onclick=0>Subject
		<tbody id=list><tr><td>1<td>A card <button>Star</button></table>
		<script>b.onclick = () => list.innerHTML = '<tr><td>2<td>A letter <button>Star</button>'.repeat(300)</script>`)
	c.Act(Click("Refresh")).OK().Has("|2|A letter").Lacks("Desk", "Subject")
}

func TestOverlayThatComesOnTopMovesNoLines(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<h1>Orders</h1><p>None are due<div style="position:fixed;inset:0;background:white"><p>Edit the order
		<p><button onclick="ask.showModal()">Discard</button></div>
		<dialog id=ask><button onclick="ask.close()">Keep it</button></dialog>`)
	c.Act(Click("Discard")).OK().Has("Keep it").Lacks("Orders", "Edit the order")
	c.Act(Click("Keep it")).OK().Lacks("Orders", "Edit the order")
}

func TestNoVisibleChangeMeansThatNothingMovedScrolledOrWasSelected(t *testing.T) {
	t.Parallel()
	_, c, r := Show(t, `<body style="margin:0">
		<div id=b style="position:absolute;left:300px;top:10px;width:40px;height:40px;background:tan;cursor:move">tile</div>
		<p style="margin:0;font:16px/20px monospace">Mark these five small words</p>
		<textarea aria-label=Notes rows=3>`+strings.Repeat("a\n", 9)+`</textarea><input aria-label=PIN type=password value=opensesame>
		<p><button>Idle</button><p style="margin-top:2000px">End</p><script>let held;
		b.onmousedown = e => { held = true; e.preventDefault() }; onmouseup = () => held = false;
		onmousemove = e => { if (held) { b.style.left = e.clientX - 20 + 'px'; b.style.top = e.clientY - 20 + 'px' } }</script>`)
	wantBody(t, c.Act(Click("Idle")), "no visible change")
	c.Act(Obj{"type": "drag", "selector": "#b", "x": 500, "y": 200}).OK().Match(`"tile" \[\d+\] moved to 500,200`)
	c.Act(Obj{"type": "drag", "selector": "#b", "x": 600, "y": 200}).OK().Has("moved to 600,200")
	wantBody(t, c.Act(clickAt(1, 10), With(clickAt(280, 10), "modifiers", []string{"Shift"})), `~ (selected "Mark these five small words")`)
	c.Act(Obj{"type": "scroll", "ref": r.Ref("Notes"), "direction": "down", "pixels": 500}).OK().Match(`"Notes" \[\d+\] scrolled to 100%`)
	wantBody(t, c.Act(Click("Idle")), "no visible change")
	c.Act(Obj{"type": "press", "target": "PIN", "key": "Control+a"}).OK().Lacks("opensesame", "selected")
	c.Act(Obj{"type": "scroll", "direction": "down"}).OK().Has("the page scrolled to")
}

func TestAlertThatCameAndWentIsReportedAndMeetsExpect(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	s.Mux.HandleFunc("/api", func(http.ResponseWriter, *http.Request) {})
	s.At("/next", `<h1>Next</h1>`)
	const page = `<button id=b>Sync</button><div id=t role=alert></div><p id=st role=status></p><div id=host></div>
		<div id=h class=snackbar hidden>Sync failed</div>
		<div id=sr aria-live=polite style="position:absolute;width:1px;height:1px;overflow:hidden"></div><script>
		const inner = host.attachShadow({mode: 'open'}); let n = 0;
		const pause = () => fetch('/api?' + n++).then(() => new Promise(done => setTimeout(done, 300 + n)));
		b.onclick = async () => {`
	sync := func(expect Obj) Obj { return With(With(Click("Sync"), "expect", expect), "timeout_ms", 1500) }
	says := Obj{"kind": "text", "contains": "Sync failed"}
	for _, script := range []string{
		`t.textContent = 'Sync failed'; await pause(); t.textContent = ''`,
		`h.hidden = false; await pause(); h.hidden = true`,
		`inner.innerHTML = '<p role=alert>Sync <b>failed</b>'; await pause(); inner.innerHTML = ''`,
		`st.textContent = 'Syncing'; sr.textContent = 'Syncing aloud'; await pause(); st.textContent = 'Sync failed'; await pause();
			st.textContent = sr.textContent = ''`,
		`t.textContent = 'Sync failed'; await pause(); location = '/next'`,
	} {
		t.Log(script)
		c.Open(s.Page(page + script + `}</script>`))
		c.Act(sync(says)).OK().Has("transient: Sync failed").Lacks("Syncing")
	}
	c.Open(s.Page(page + `if (n) return; t.textContent = 'Sync failed'; await pause(); t.textContent = '' }</script>`))
	c.Act(sync(Obj{"kind": "text", "selector": "#t", "contains": "failed"}), WaitForText("Sync failed"), sync(says)).
		Fails("POSTCONDITION_FAILED").Has("2 of 3 done", "transient: Sync failed", "evidence").Lacks(".png")
	c.Open(s.Page(page + `t.textContent = 'Sync failed'; await pause() }</script>`))
	wantBody(t, c.Act(Click("Sync")), "+ alert: Sync failed")
}
