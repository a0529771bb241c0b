package e2e

import (
	"fmt"
	"io"
	"net/http"
	"testing"
)

// savingField saves on change, a moment later and without holding up the page.
const savingField = `<input aria-label=Note onchange="setTimeout(() => fetch('/saw', {method: 'POST', body: value}), 100)">`

func TestTheLastEditIsCommittedOnceBeforeThePageIsLeft(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	page, other := s.page(savingField), s.page(`Other`)
	call := func(tool string, args obj) func() { return func() { c.must(tool, args).lacks("lost") } }
	for name, leave := range map[string]func(){
		"navigate":        call("tab_navigate", obj{"url": other}),
		"back":            call("tab_navigate", obj{"action": "back"}),
		"forward":         call("tab_navigate", obj{"action": "forward"}),
		"reload":          call("tab_navigate", obj{"action": "reload"}),
		"a navigate step": func() { c.act(obj{"type": "navigate", "url": other}).ok() },
		"tab_open":        func() { c.open(other) },
		"a new tab":       call("tab_tabs", obj{"action": "new"}),
		"another tab":     call("tab_tabs", obj{"action": "switch", "tab_id": "t1"}),
		"closing the tab": call("tab_tabs", obj{"action": "close"}),
		"tab_state":       call("tab_state", nil),
		"tab_close":       call("tab_close", nil),
	} {
		inTurn(t, c, s, name, func(*testing.T) {
			c.must("tab_open", obj{"session_id": "main"})
			c.must("tab_tabs", obj{"action": "new", "url": other})
			c.open(page)
			c.open(other)
			c.must("tab_navigate", obj{"action": "back"})
			c.act(fill("Note", "draft")).ok()
			s.saw()
			leave()
			s.saw("draft")
			c.call("tab_close", nil)
			s.saw()
		})
	}
}

func TestAnEditIsCommittedWhereverAndHoweverItWasMade(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	typed := obj{"type": "type", "target": "Note", "value": "x"}
	editor := `<div contenteditable aria-label=Note onblur="fetch('/saw', {method: 'POST', body: this.innerText})"></div>`
	shadow := func(mode string) string {
		return `<div><template shadowrootmode=` + mode + `>` + savingField + `</template></div>`
	}
	for name, kind := range map[string]struct {
		html    string
		actions []obj
	}{
		"type":               {savingField, []obj{typed}},
		"press":              {savingField, []obj{click("Note"), {"type": "press", "key": "x"}}},
		"after Enter":        {savingField, []obj{typed, {"type": "press", "key": "Enter"}}},
		"after Tab":          {savingField, []obj{typed, {"type": "press", "key": "Tab"}}},
		"frame":              {`<iframe src="` + s.page(savingField) + `"></iframe>`, []obj{fill("Note", "x")}},
		"cross-site frame":   {`<iframe src="` + s.crossSitePage(savingField) + `"></iframe>`, []obj{fill("Note", "x")}},
		"open shadow root":   {shadow("open"), []obj{fill("Note", "x")}},
		"closed shadow root": {shadow("closed"), []obj{click("Note"), {"type": "type", "value": "x"}}},
		"blur of an editor":  {editor, []obj{fill("Note", "x")}},
		"beacon":             {`<input aria-label=Note onchange="navigator.sendBeacon('/saw', value)">`, []obj{fill("Note", "x")}},
	} {
		inTurn(t, c, s, name, func(*testing.T) {
			c.open(s.page(kind.html))
			c.act(kind.actions...).ok()
			c.must("tab_close", nil).lacks("lost")
			s.saw("x")
		})
	}
}

func TestSuggestionsStayUsableAfterAFill(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<input aria-label=City oninput="cities.hidden = false" onblur="cities.hidden = true"
		onkeydown="saw(event.key + ' ' + !cities.hidden)">
		<div id=cities hidden><button onmousedown="event.preventDefault()" onclick="saw('Paris')">Paris</button></div>`)
	c.act(fill("City", "Pa")).ok()
	c.must("tab_snapshot", nil)
	c.must("tab_tabs", obj{"action": "switch", "tab_id": "t1"})
	c.act(obj{"type": "press", "key": "ArrowDown"}).ok()
	c.act(click("Paris")).ok()
	s.saw("ArrowDown true", "Paris")

	// After a commit the field has the focus again.
	c.must("tab_state", nil)
	c.act(obj{"type": "press", "key": "Enter"}).ok()
	s.saw("Enter false")
}

func TestTheLastEditIsCommittedWhenTabreinEnds(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, savingField)
	c.act(fill("Note", "served")).ok()
	_ = c.session.Close()
	s.saw("served")

	d := newScenarioDir(t)
	d.add("a", obj{"url": s.URL + "/p1"}, fill("Note", "played"))
	d.exits(0, "test", ".")
	s.saw("played")

	e := newErrand(t, "ollama", modelScript(modelActs(fill("Note", "run")), modelChecks("Ready"), modelFinishes("done")))
	e.begin("--start-url", s.page(savingField+"Ready")).exits(0)
	s.saw("run")
}

// endlessDownload serves /file, which ends once release is closed.
func endlessDownload(s *site) (release chan struct{}) {
	release = make(chan struct{})
	s.mux.HandleFunc("/file", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=data.bin")
		fmt.Fprintf(w, "%5000s", "")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-release:
			_, _ = io.WriteString(w, "end")
		case <-r.Context().Done():
		}
	})
	return release
}

func TestACloseSaysWhatItLoses(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	endlessDownload(s)
	s.answers("/refuse", http.StatusInternalServerError, "")
	page := s.page(`<form onsubmit="event.preventDefault()"><input aria-label=Title><input type=password aria-label=PIN>
		<button>Submit</button></form>
		<textarea id=story aria-label=Story></textarea><label><input type=checkbox>Urgent</label><div contenteditable></div>
		<input aria-label=Kept value=same><input type=search aria-label=Filter><a href=/file>Get</a>
		<button onclick="saw(JSON.stringify({story: story.value}))">Save</button><button onclick="saw('other')">Track</button>
		<button onclick="fetch('/refuse', {method: 'POST', body: story.value})">Fail</button><button onclick="story.remove()">Discard</button>`)
	title, story := fill("Title", "private title"), fill("Story", "private\nstory é")
	for name, kind := range map[string]struct {
		actions []obj
		lost    string
	}{
		"unsent":         {[]obj{title, fill("PIN", "private"), story, click("Urgent")}, "Unsaved input was lost: Title, PIN, Story, Urgent."},
		"unnamed":        {[]obj{{"type": "fill", "selector": "[contenteditable]", "value": "private"}}, "lost: a field with no name."},
		"one form sent":  {[]obj{title, story, click("Submit")}, "lost: Story."},
		"edited again":   {[]obj{title, click("Submit"), fill("Title", "private again")}, "lost: Title."},
		"something else": {[]obj{story, click("Track")}, "lost: Story."},
		"refused":        {[]obj{story, click("Fail")}, "lost: Story."},
		"a download":     {[]obj{click("Get")}, "main: Downloads were cancelled: data.bin."},
		"sent by script": {[]obj{story, click("Save")}, ""},
		"removed":        {[]obj{story, click("Discard")}, ""},
		"page left":      {[]obj{story, {"type": "reload"}}, ""},
		"no change":      {[]obj{fill("Kept", "same"), click("Urgent"), click("Urgent"), fill("Filter", "word")}, ""},
	} {
		inTurn(t, c, s, name, func(t *testing.T) {
			c.open(page)
			c.act(kind.actions...).ok()
			if r := c.must("tab_close", nil).has(kind.lost).lacks("private"); kind.lost == "" && r.text != "closed main" {
				t.Errorf("got %q", r.text)
			}
		})
	}
	c.open(page)
	c.act(title, click("Get")).ok()
	c.must("tab_tabs", obj{"action": "close"}).has("lost: Title.", "cancelled: data.bin.")
}

func TestANavigationWaitsForTheDialogThatItsCommitOpens(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	page, other := s.page(`<input aria-label=Note onchange="confirm('Save?') && saw(value)">`), s.page(`Other`)
	for name, leave := range map[string]func() reply{
		"tab_navigate":    func() reply { return c.call("tab_navigate", obj{"url": other}) },
		"a navigate step": func() reply { return c.act(obj{"type": "navigate", "url": other}) },
	} {
		inTurn(t, c, s, name, func(*testing.T) {
			c.open(page)
			c.act(fill("Note", "draft")).ok()
			leave().has("DIALOG_OPEN", "Save?")
			c.must("tab_dialog", obj{"action": "accept"})
			s.saw("draft")
			leave().ok().has("Other")

			// One that the caller has been told of does not hold up the next.
			c.open(page)
			c.act(fill("Note", "dropped")).ok()
			leave().has("DIALOG_OPEN")
			leave().ok().has("Other")
			s.saw()
		})
	}
}
