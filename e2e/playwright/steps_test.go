//go:build components

package playwright_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// A flow is a page that tells its server what happens, and a line for each call: a tool and its arguments, or an action.
type flow struct{ name, html, calls string }

const hostile = "a'b\"c`${saw(1)}\\ */ </p> (x)+ [y] é"

func flows() []flow {
	quoted, _ := json.Marshal(hostile)
	return []flow{
		{"text", `<button onclick="saw('hit'); out.textContent = this.textContent"></button><p id=out></p>
			<textarea aria-label=Note onchange="saw(this.value)"></textarea>
			<script>document.querySelector('button').textContent = ` + string(quoted) + `</script>`,
			`{"type": "fill", "target": "Note", "value": "\u2028\n'); throw 1; //"}
			{"type": "click", "target": ` + string(quoted) + `, "expect": {"kind": "text", "selector": "#out", "contains": ` +
				string(quoted) + `}}`},
		{"closing", `<div style="height: 300px"><button onclick="list.hidden = false; setTimeout(() => list.hidden = true, 500)">Pick</button>
			<label style="position: relative"><input type=checkbox onchange="saw(checked)"><b style="position: absolute; inset: 0"></b>Notify</label>
			<p id=list hidden style="position: fixed; inset: 0; margin: 0" onclick="saw('list')"></div>`,
			`{"type": "click", "target": "Pick"}
			{"type": "check", "target": "Notify"}`},
		{"form", `<style>form, button { text-transform: uppercase }</style>
			<form onsubmit="saw(new URLSearchParams(new FormData(this))); return false">
			<label>First name <input name=a value=Ad></label><label>Size <select name=b><option>S<option value=m>Medium</select></label>
			<label><input type=checkbox name=c checked> Gift</label><label><input type=radio name=d value=x> Express</label>
			<label>Day <input type=date name=e></label><label>File <input type=file onchange="saw(this.files[0].name)"></label>
			<button>Send order</button><button disabled>Later</button></form>`,
			`{"type": "type", "target": "First name", "value": "a"}
			{"type": "select", "target": "Size", "values": ["Medium"]}
			{"type": "check", "target": "Gift", "checked": false}
			{"type": "check", "target": "Express"}
			{"type": "fill", "target": "Day", "value": "2030-01-31"}
			{"type": "upload", "target": "File", "files": ["docs/a.txt"]}
			{"type": "press", "target": "First name", "key": "Enter"}
			verify {"checks": [{"kind": "value", "target": "First name", "value": "Ada"}, {"kind": "value", "target": "Size", "value": "Medium"}]}
			verify {"checks": [{"kind": "checked", "target": "Gift", "not": true}, {"kind": "enabled", "target": "Later", "not": true}]}
			verify {"checks": [{"kind": "text", "contains": "SEND ORDER"}, {"kind": "count", "selector": "button", "value": "2"}]}`},
		{"rows", `<style>tr:not(:hover) .x { visibility: hidden }</style><table>
			<tr><td>ORD-12<td><button onclick="saw(12)">Refund</button><button class=x onclick="saw('-12')">Remove</button>
			<tr><td>ORD-1<td><button onclick="saw(1)" ondblclick="saw('twice')">Refund</button>
			<button class=x onclick="saw('-1'); this.closest('tr').remove()">Remove</button></table>
			<p draggable=true>Card</p><button ondragover="return false" ondrop="saw('dropped')">Bin</button>`,
			`{"type": "double_click", "target": "Refund in ORD-1"}
			{"type": "drag", "target": "Card", "to": "Bin"}
			{"type": "hover", "target": "Refund in ORD-1"}
			{"type": "click", "target": "Remove in ORD-1", "expect": {"kind": "count", "selector": "tr", "value": "1"}}
			verify {"checks": [{"kind": "text", "contains": "Gone", "not": true}, {"kind": "visible", "target": "button Undo", "not": true}]}`},
		{"hover", `<style>li:not(:hover) button { visibility: hidden }</style>
			<p>Fruit<ul><li>Plum <button onclick="saw('plum')">Buy</button><li>Pear <button onclick="saw('pear')">Buy</button></ul>`,
			`{"type": "click", "target": "Buy in Pear"}`},
		{"dialogs", `<button onclick="saw(confirm('Sure?'))">Delete</button><button onclick="alert('Hi'); saw(prompt('Name?'))">Rename</button>`,
			`{"type": "click", "target": "Delete"}
			dialog {"action": "dismiss"}
			dialog {"action": "accept", "prompt_text": "it's"}
			{"type": "click", "target": "Rename"}
			{"type": "click", "target": "Delete"}
			dialog {"action": "accept"}`},
		{"tabs", `<a href=/other target=_blank>Help</a><button onclick="saw('first')">Go</button>`,
			`{"type": "click", "target": "Help"}
			tabs {"action": "switch", "tab_id": "t2"}
			{"type": "click", "target": "Go", "expect": {"kind": "title", "value": "Other"}}
			tabs {"action": "close", "tab_id": "t2"}
			{"type": "click", "target": "Go"}
			{"type": "navigate", "url": "ORIGIN/other", "expect": {"kind": "url", "value": "ORIGIN/other"}}
			{"type": "back"}
			{"type": "click", "target": "Go"}`},
		{"network", `<button onclick="fetch('/api/a?x=1', {method: 'POST'}).then(r => r.text(), () => 'failed').then(text => {
			saw(text); console.error('Got ' + text); out.append(text) })">Load</button><p id=out></p>`,
			`route {"action": "add", "url": "/api/*", "method": "POST", "status": 201, "body": "it's mocked", "times": 1}
			{"type": "click", "target": "Load", "expect": {"kind": "request", "contains": "POST ORIGIN/api/a", "value": "201"}}
			verify {"checks": [{"kind": "console", "contains": "Got it's"}]}
			route {"action": "add", "url": "/api/a", "abort": true}
			{"type": "click", "target": "Load", "expect": {"kind": "text", "contains": "failed"}}
			route {"action": "remove"}
			{"type": "click", "target": "Load", "expect": {"kind": "text", "contains": "not found"}}`},
		{"place", `<button onclick="saw([innerWidth, matchMedia('(prefers-color-scheme: dark)').matches, navigator.language,
			new Date().getFullYear() == 2040, new Date(0).getHours(), localStorage.k, document.cookie])">Tell</button>`,
			`emulate {"viewport": {"width": 500, "height": 400}, "color_scheme": "dark", "locale": "de-DE", ` +
				`"timezone": "Asia/Tokyo", "time": "2040-06-01"}
			storage {"action": "set", "kind": "local", "name": "k", "value": "it's"}
			storage {"action": "set", "kind": "cookies", "name": "c", "value": "1"}
			{"type": "click", "target": "Tell"}
			storage {"action": "clear"}
			{"type": "click", "target": "Tell"}`},
		{"list", `<div style="height: 200px; overflow: auto" onscroll="draw(this.scrollTop / 20 | 0)">
			<ul id=list style="margin: 0; height: 2000px; box-sizing: border-box"></ul></div>
			<script>function draw(n) { list.style.paddingTop = n * 20 + 'px'; list.innerHTML = Array.from({length: 10},
			(_, i) => '<li style="height: 20px"><b>Item ' + (n + i) + '</b> <button onclick=saw(' + (n + i) + ')>Open</button>').join('') }
			draw(0)</script>`,
			`find {"text": "Item 42"}
			{"type": "click", "target": "Open in Item 42"}`},
		{"frame", `<iframe title=Payment src=/other></iframe>
			<span><template shadowrootmode=open><input aria-label=Code onchange="saw(this.value)">`,
			`evaluate {"expression": "saw('script')"}
			{"type": "click", "target": "Go"}
			evaluate {"expression": "await 0; return saw('body')"}
			{"type": "fill", "target": "Code", "value": "7"}
			{"type": "press", "key": "Tab"}`},
	}
}

func (f flow) play(c *Client, s *Site) {
	s.At("/other", `<title>Other</title><button onclick="saw('other')">Go</button>`)
	c.Open(s.Page(f.html))
	for line := range strings.Lines(strings.ReplaceAll(f.calls, "ORIGIN", s.URL)) {
		tool, rest, _ := strings.Cut(strings.TrimSpace(line), "{")
		var args Obj
		if err := json.Unmarshal([]byte("{"+rest), &args); err != nil {
			c.T.Fatalf("%s: %v", line, err)
		}
		if tool != "" {
			c.Must("tab_"+strings.TrimSpace(tool), args)
		} else if r := c.Act(args); r.Code() != "DIALOG_OPEN" {
			r.OK()
		}
	}
}

// Each flow is exported from its session, and from its scenario with and without a replay.
func TestComponentServerSeesOfAnExportWhatItSawOfTheSession(t *testing.T) {
	t.Parallel()
	c, p := Start(t), newProject(t)
	c.PutFile("docs/a.txt", "a")
	p.add("docs/a.txt", "a")
	sites, wants, files := map[string]*Site{}, map[string][]string{}, 0
	for _, f := range flows() {
		s := NewSite(t)
		f.play(c, s)
		p.add(f.name+".spec.ts", exportTest(c).Text)
		scenario := p.add(f.name+".json", string(ReadSample(t, c.Must("tab_export", Obj{}).Match(`^(\S+) \(`))))
		c.Must("tab_close", Obj{})
		saw := s.Take()
		if len(saw) == 0 {
			t.Fatalf("%s: the server saw nothing", f.name)
		}
		sites[f.name], wants[f.name], files = s, saw, files+1
		if f.name == "frame" || f.name == "hover" { // A scenario has no scripts, and does not say what shows on hover.
			continue
		}
		for way, flags := range map[string][]string{"plain": nil, "replayed": {"--replay"}} {
			argv := append([]string{Binary, "export", "--format", "playwright", scenario, "--out", f.name + "-" + way + ".spec.ts"}, flags...)
			if out, err := p.command(nil, argv...).CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", f.name, err, out)
			}
		}
		s.Saw(saw...)
		wants[f.name], files = slices.Repeat(saw, 3), files+2
	}
	p.typecheck()
	tallies := p.run("", nil, "--workers=1")
	for file, got := range tallies {
		if got.passed != 1 {
			t.Errorf("%s: %v\n%s", file, got.failures, ReadSample(t, p.dir+"/"+file))
		}
	}
	if len(tallies) != files {
		t.Errorf("%d files of %d ran", len(tallies), files)
	}
	for name, s := range sites {
		if got := s.Take(); !slices.Equal(got, wants[name]) {
			t.Errorf("%s: the server saw\n%q, want\n%q", name, got, wants[name])
		}
	}
}
