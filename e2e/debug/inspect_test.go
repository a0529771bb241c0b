package debug_test

import (
	"encoding/base64"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

const inspectedSheet = `.save { color: red; padding: 4px; width: 80px }
#save { color: blue }
.save { padding-inline-start: 9px !important; /* width: 1px; */ height: nonsense }
.gone { display: none }
.scrim { position: absolute; inset: 0; z-index: 5 }
.card { overflow: hidden; width: 100px; color: teal }
@media (max-width: 2000px) {
  .wide { min-width: 3000px }
}
.ghost { visibility: hidden }
@layer base { .layered { top: 1px !important; left: 1px } }
.layered { top: 2px !important; left: 2px }`

func TestInspectExplainsBoxesAndRules(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	s.Answers("/app.css", 200, inspectedSheet, "Content-Type", "text/css")
	frame := s.CrossSitePage("\n<style>\nb { opacity: 0 }</style><b>Faded</b>")
	c.Open(s.Page(`<link rel=stylesheet href=/app.css><button id=save class=save style="padding-left: 1px; margin: 2px">Save</button>
		<div class=gone><button>Publish</button></div><div style="position:relative"><button>Under</button><div class=scrim></div></div>
		<div class=card><p style="width:300px">Long words</p></div><main><p>Text</p><div class=wide><span>Table</span></div></main>
		<div class=ghost><p><i>Ghost</i></div><details><summary>More</summary><p>Folded</details><p class=layered>Layers</p>
		<div id=host></div><iframe src="` + frame + `"></iframe><p style="margin-top:3000px">Far</p>
		<script>onload = () => host.attachShadow({mode: 'closed'}).innerHTML = '<style>u { display: none }</style><u>Shy</u>'</script>`))
	inspect := func(target string, properties ...string) Reply {
		return c.Must("tab_inspect", Obj{"target": target, "properties": properties})
	}
	inspect("Save").Has(`<button id="save" class="save"> button "Save" [1]`, "box: 80×", "#save { color: blue } (/app.css:2)",
		".save { padding: 4px; width: 80px } (/app.css:1)", "9px !important } (/app.css:3)", "style attribute { margin: 2px }").
		Lacks("red", "nonsense", "covered", "hidden", "overflows", "component")
	inspect("Save", "color").Has("property color: rgb(0, 0, 255)\n  #save { color: blue }", "lost: .save { color: red } (/app.css:1)")
	inspect("Long words", "color").Has("inherited: .card { color: teal } (/app.css:6)")
	inspect("Layers").Has("@layer base .layered { top: 1px !important }", ".layered { left: 2px }")
	inspect("Publish").Has(`hidden: <div class="gone"> has display: none`, ".gone { display: none } (/app.css:4)").Lacks("box:")
	inspect("Ghost").Has(`<div class="ghost"> has visibility: hidden`, "/app.css:10")
	inspect("Folded").Has("<details> is closed")
	inspect("Shy").Has("hidden: it has display: none", "a sheet that a script made")
	inspect("Faded").Has("it has opacity: 0").Match(`b \{ opacity: 0 \} \(/p1:\d+\)`)
	inspect("Under").Has(`covered: it lies under <div class="scrim">`, "z-index: 5 } (/app.css:5)")
	inspect("Long words").Has(`cut off: <div class="card"> cuts off 200 px at the right`, "overflow: hidden; width: 100px } (/app.css:6)")
	inspect("Far").Has("out of view")
	for _, selector := range []string{"main", ".wide", "body"} {
		c.Must("tab_inspect", Obj{"selector": selector}).
			Has("is 3000 px wide, and reaches out of the viewport", "@media (max-width: 2000px) .wide { min-width: 3000px } (/app.css:8)")
	}
	c.Call("tab_inspect", nil).Fails("INVALID_ARGUMENT")
	c.Call("tab_inspect", Obj{"target": "Absent"}).Fails("NOT_FOUND")
	c.Call("tab_inspect", Obj{"target": "Save", "properties": []string{"colour"}}).Fails("INVALID_ARGUMENT").Has("colour")
	c.Must("tab_snapshot", Obj{"mode": "diff"}).Has("no visible change")

	var many strings.Builder
	for _, name := range strings.Fields("top left right bottom width height margin padding gap font-size text-indent letter-spacing") {
		many.WriteString("p:not(." + strings.Repeat("long-name", 200) + ") { " + name + ": calc(" +
			strings.Repeat("1px + ", 90) + "1px) }")
	}
	c.Open(s.Page("<style>" + many.String() + "</style><p>Heavy"))
	inspect("Heavy").FitsOneReply()
}

// The pages stand in for Vite's dev server and for the notes of each framework.
func TestInspectFindsLinesThatADevServerHasMoved(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	for file, text := range map[string]string{
		"base.css": `/* p { } */\n\np {\n  margin: 3px;\n}`,
		"app.css":  `@import './base.css';\n\np { color: red }`,
		"Card.vue": `<template>\n<p>One</p>\n<p class=\"note\">{{ text }}</p>\n</template>\n<style scoped>\n.note { top: 1px }\n</style>`,
	} {
		s.Answers("/@fs/app/"+file, 200, `export default "`+text+`"`)
	}
	// The map says that line 3 of the module is line 7 of the file.
	sourceMap := base64.StdEncoding.EncodeToString([]byte(`{"version":3,"sources":["Form.jsx"],"mappings":";;AAMA"}`))
	s.Answers("/src/Form.jsx", 200, `react.__reactFiber$1 = {_debugOwner: {type: function Form() {}}, _debugSource: {
		fileName: "/home/src/Form.jsx",
		lineNumber: 26, columnNumber: 1}}
		//# sourceMappingURL=data:application/json;base64,`+sourceMap, "Content-Type", "text/javascript")
	c.Open(s.Page(`<h3 id=react>Order</h3><script src=/src/Form.jsx></script>
		<style id=a data-vite-dev-id=/app/app.css></style><style id=b data-vite-dev-id="/app/Card.vue?vue&type=style"></style>
		<p id=vue class=note data-v-1a>Note</p><h2 id=svelte>Title</h2><script>
		for (const [id, text] of [['a', 'p {\n margin: 3px;\n}\np { color: red }'], ['b', '\n.note[data-v-1a] { top: 1px }']]) {
			const style = document.head.appendChild(document.createElement('style'));
			style.dataset.viteDevId = window[id].dataset.viteDevId;
			style.textContent = text;
		}
		vue.__vueParentComponent = {type: {__name: 'Card', __file: '/app/Card.vue'}, props: {pin: 'private'}};
		svelte.__svelte_meta = {loc: {file: 'src/Head.svelte', line: 7}, parent: {type: 'component', file: 'src/App.svelte', line: 3}}</script>`))
	c.Must("tab_inspect", Obj{"target": "Note"}).Lacks("private").
		Has("margin: 3px } (/app/base.css:3)", "color: red } (/app/app.css:3)", "top: 1px } (/app/Card.vue:6)", "Card (/app/Card.vue:3)")
	c.Must("tab_inspect", Obj{"target": "Title"}).Has("component: Head (src/Head.svelte:7) in App (src/App.svelte:3)")
	c.Must("tab_inspect", Obj{"target": "Order"}).Has("component: Form (src/Form.jsx:7)")
	c.Must("tab_network", nil).Lacks("@fs")
}
