//go:build components

package components_test

import (
	"bytes"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// showComponent opens the HTML with the packages under /lib/, and the JSX bundled as /app.js.
func showComponent(t *testing.T, html, jsx string) (*Site, *Client, Reply) {
	t.Helper()
	bundler := exec.Command("node_modules/.bin/esbuild", "--bundle", "--loader=jsx", "--jsx=automatic", "--minify")
	var complaints bytes.Buffer
	bundler.Dir, bundler.Stdin, bundler.Stderr = "testdata", strings.NewReader(jsx), &complaints
	app, err := bundler.Output()
	if err != nil {
		t.Fatalf("bundling (`make test-components` installs the packages): %v\n%s", err, &complaints)
	}
	s, c := NewSite(t), Start(t, "--timeout-ms", "30000") // A whole kit is slow to start on a busy machine.
	s.Mux.Handle("/lib/", http.StripPrefix("/lib/", http.FileServer(http.Dir("testdata/node_modules"))))
	s.Mux.HandleFunc("/app.js", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(app) })
	return s, c, c.Must("tab_open", Obj{"url": s.Page(html + `<script src=/app.js></script>`), "dialogs": "accept"})
}

func TestComponentReact(t *testing.T) {
	t.Parallel()
	s, c, r := showComponent(t, `<div id=root></div>`, `
		import { useState } from 'react';
		import { createRoot } from 'react-dom/client';
		import Select from 'react-select';
		const options = ['Apple', 'Pear', 'Pear tart', 'Plum'].map(label => ({ label, value: label }));
		function App() {
			const [state, setState] = useState({ name: 'old', day: '', level: '1', size: 's', gift: false, fruit: '', extras: [] });
			const [people, setPeople] = useState(['Ada', 'Bob', 'Cy']);
			const set = (key, value) => setState(before => ({ ...before, [key]: value }));
			const bind = key => ({ value: state[key], onChange: e => set(key, e.target.value) });
			return <>
				<input aria-label="Name" {...bind('name')} /><input aria-label="Day" type="date" {...bind('day')} />
				<input aria-label="Level" type="range" {...bind('level')} /><input aria-label="Frozen" value="ice" onChange={() => {}} />
				<select aria-label="Size" {...bind('size')}><option>s</option><option>l</option></select>
				<label><input type="checkbox" checked={state.gift} onChange={e => set('gift', e.target.checked)} />Gift</label>
				<Select aria-label="Fruit" options={options} menuPortalTarget={document.body} onChange={o => set('fruit', o.value)} />
				<Select aria-label="Extras" isMulti options={options} onChange={all => set('extras', all.map(o => o.value))} />
				<label htmlFor="g">Garnish</label><Select inputId="g" isSearchable={false} options={options} onChange={o => saw(o.value)} />
				<div onClick={() => saw(Object.values(state).join('|'))}>Report</div>
				{people.map((name, i) =>
				<div key={i}>{name} <button onClick={() => { saw('removed ' + name); setPeople(people.toSpliced(i, 1)) }}>Remove</button></div>)}
			</>;
		}
		createRoot(document.getElementById('root')).render(<App />);`)
	c.Act(Fill("Name", "Ada"), Fill("Day", "2030-12-31"), Fill("Level", "7"),
		Choose("Size", "l"), Obj{"type": "check", "target": "Gift", "checked": true},
		Choose("Fruit", "Pear"), Choose("Extras", "Apple", "Plum"), Click("Report")).OK()
	s.Saw("Ada|2030-12-31|7|l|true|Pear|Apple,Plum")
	c.Act(Choose("Extras", "Plum", "Pear"), Click("Report")).OK()
	s.Saw("Ada|2030-12-31|7|l|true|Pear|Plum,Pear")
	c.Act(Choose("Garnish", "Pear"), Choose("Garnish", "Plum")).OK()
	s.Saw("Pear", "Plum")
	c.Act(Fill("Frozen", "water")).Fails("ACTION_FAILED")

	// Keyed by index, the first row's elements go on to show Bob.
	c.Act(ClickRef(r.Ref("Remove")), ClickRef(r.Ref("Remove"))).Fails("STALE_REFERENCE").Has("1 of 2 done")
	s.Saw("removed Ada")
}

func TestComponentShoelace(t *testing.T) {
	t.Parallel()
	s, c, _ := showComponent(t, `<link rel=stylesheet href=/lib/@shoelace-style/shoelace/cdn/themes/light.css>
		<script type=module src=/lib/@shoelace-style/shoelace/cdn/shoelace.js></script>
		<form id=f><sl-input name=subject label=Subject value=old></sl-input>
		<sl-select name=priority label=Priority value=low><sl-option value=low>Low</sl-option>
		<sl-option value=urgent>Urgent</sl-option></sl-select>
		<sl-select name=tags label=Tags multiple value=a><sl-option value=a>Alpha</sl-option>
		<sl-option value=b>Beta</sl-option><sl-option value=c>Gamma</sl-option></sl-select>
		<sl-checkbox name=notify>Notify me</sl-checkbox><sl-switch name=private checked>Private</sl-switch>
		<sl-radio-group name=size label=Size value=s><sl-radio value=s>Small</sl-radio><sl-radio value=l>Large</sl-radio></sl-radio-group>
		<sl-button type=submit>Send</sl-button></form>
		<sl-dialog id=d label=Sent><sl-button onclick="saw('dialog'); d.hide()">Send</sl-button></sl-dialog>`,
		`f.onsubmit = e => { e.preventDefault(); saw([...new FormData(f)].map(pair => pair.join('=')).sort().join('&')); d.show() }`)
	c.Act(Fill("Subject", "Printer"), Choose("Priority", "Urgent"),
		Choose("Tags", "b", "Gamma"), Obj{"type": "check", "target": "Notify me", "checked": true},
		Obj{"type": "check", "selector": "sl-switch", "checked": false},
		Obj{"type": "check", "target": "Large", "checked": true}, Click("Send")).OK().Has(`dialog "Sent":`)
	c.Act(Briefly(Fill("Subject", "x"))).Fails("OBSCURED")
	c.Act(Click("Send")).OK()
	s.Saw("notify=on&priority=urgent&size=l&subject=Printer&tags=b&tags=c", "dialog")
}

const sourceText = "function a() {\n  if (x) {\n    return [1, \"é\"];\n  }\n}"

func TestComponentEditorsLoseTheirOldText(t *testing.T) {
	t.Parallel()
	const page = `<div id=editor style="height:200px"></div><button onclick="saw(read())">Report</button>`
	const old = `'old line\n'.repeat(500)`
	for name, editor := range map[string]struct{ html, script string }{
		"Quill": {`<link rel=stylesheet href=/lib/quill/dist/quill.snow.css><script src=/lib/quill/dist/quill.js></script>`,
			`const q = new Quill('#editor', {theme: 'snow'}); q.setText(` + old +
				`); window.read = () => q.getText().slice(0, -1).replaceAll('\xa0', ' ')`},
		"CodeMirror": {`<style>.cm-editor { height: 200px }</style>`, `import { basicSetup, EditorView } from 'codemirror';
			import { javascript } from '@codemirror/lang-javascript';
			const view = new EditorView({doc: ` + old +
			`, extensions: [basicSetup, javascript()], parent: editor}); window.read = () => view.state.doc.toString()`},
		"Monaco": {`<script src=/lib/monaco-editor/min/vs/loader.js></script>`,
			`window.require.config({paths: {vs: '/lib/monaco-editor/min/vs'}});
			window.require(['vs/editor/editor.main'], () => { const m = monaco.editor.create(editor, {value: ` + old +
				`, language: 'c'}); window.read = () => m.getValue() })`},
	} {
		t.Run(name, func(t *testing.T) {
			s, c, _ := showComponent(t, editor.html+page, editor.script)
			c.Act(Obj{"type": "wait", "target": "textbox"}).OK()
			ref := c.Must("tab_snapshot", nil).Match(`\[(\d+) textbox`)
			for _, text := range []string{sourceText, strings.Repeat("new line\n", 300) + "end", ""} {
				c.Act(Obj{"type": "fill", "ref": ref, "value": text}, Click("Report")).OK()
				s.Saw(text)
			}
		})
	}
}

func TestComponentAGGrid(t *testing.T) {
	t.Parallel()
	s, c, r := showComponent(t, `<button onclick="api.exportDataAsCsv({fileName: 'orders.csv'})">Export</button>
		<div id=grid style="height:500px"></div>
		<script src=/lib/ag-grid-community/dist/ag-grid-community.min.js></script>`, `
		window.api = agGrid.createGrid(grid, {
			rowData: Array.from({length: 2000}, (_, i) => ({order: 'ORD-' + (1000 + i), total: i % 90})),
			defaultColDef: {filter: true, floatingFilter: true, flex: 1},
			columnDefs: [{field: 'order'}, {field: 'total'}, {headerName: 'Action', filter: false, cellRenderer: ({data}) =>
				Object.assign(document.createElement('button'), {textContent: 'Refund', onclick: () => confirm('Sure?') && saw(data.order)})}],
		});`)
	r.Has("rows loaded):", "|ORD-1000|0|[")
	found := c.Must("tab_find", Obj{"text": "ORD-1150"})
	c.Act(ClickRef(found.Match(`ORD-1150\|\d+\|\[(\d+)`))).OK()
	c.Act(ClickRef(r.Ref("Refund"))).Fails("STALE_REFERENCE")
	c.Act(Fill("Order Filter Input", "ORD-2777"), Click("Refund")).OK().Has("|ORD-2777|")
	s.Saw("ORD-1150", "ORD-2777")
	c.Act(Click("Export")).OK().Match(`download: \w+ completed /\S+orders\.csv`)
}

func TestComponentSortable(t *testing.T) {
	t.Parallel()
	for name, fallback := range map[string]string{"HTML drag": "false", "pointer drag": "true"} {
		t.Run(name, func(t *testing.T) {
			s, c, _ := showComponent(t,
				`<style>ul { min-height: 60px; border: 1px solid }</style><ul id=todo><li>Wash<li>Cook</ul><ul id=done aria-label=Done></ul>`,
				`import Sortable from 'sortablejs';
				for (const list of [todo, done]) Sortable.create(list, {group: 'all', forceFallback: `+fallback+
					`, onEnd: e => saw(e.item.textContent + ' to ' + e.to.id)})`)
			c.Act(Obj{"type": "drag", "target": "Cook", "to": "Done"}).OK()
			s.Saw("Cook to done")
		})
	}
}
