package actions_test

import (
	"net/http"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestTheLastEditIsCommittedOnceBeforeThePageIsLeft(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	page, other := s.Page(SavingField), s.Page(`Other`)
	call := func(tool string, args Obj) func() { return func() { c.Must(tool, args).Lacks("lost") } }
	for name, leave := range map[string]func(){
		"navigate":        call("tab_navigate", Obj{"url": other}),
		"back":            call("tab_navigate", Obj{"action": "back"}),
		"forward":         call("tab_navigate", Obj{"action": "forward"}),
		"reload":          call("tab_navigate", Obj{"action": "reload"}),
		"a navigate step": func() { c.Act(Obj{"type": "navigate", "url": other}).OK() },
		"tab_open":        func() { c.Open(other) },
		"a new tab":       call("tab_tabs", Obj{"action": "new"}),
		"another tab":     call("tab_tabs", Obj{"action": "switch", "tab_id": "t1"}),
		"closing the tab": call("tab_tabs", Obj{"action": "close"}),
		"tab_state":       call("tab_state", nil),
		"tab_close":       call("tab_close", nil),
	} {
		InTurn(t, c, s, name, func(*testing.T) {
			c.Must("tab_open", Obj{"session_id": "main"})
			c.Must("tab_tabs", Obj{"action": "new", "url": other})
			c.Open(page)
			c.Open(other)
			c.Must("tab_navigate", Obj{"action": "back"})
			c.Act(Fill("Note", "draft")).OK()
			s.Saw()
			leave()
			s.Saw("draft")
			c.Call("tab_close", nil)
			s.Saw()
		})
	}
}

func TestAnEditIsCommittedWhereverAndHoweverItWasMade(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	typed := Obj{"type": "type", "target": "Note", "value": "x"}
	editor := `<div contenteditable aria-label=Note onblur="fetch('/saw', {method: 'POST', body: this.innerText})"></div>`
	shadow := func(mode string) string {
		return `<div><template shadowrootmode=` + mode + `>` + SavingField + `</template></div>`
	}
	for name, kind := range map[string]struct {
		html    string
		actions []Obj
	}{
		"type":               {SavingField, []Obj{typed}},
		"press":              {SavingField, []Obj{Click("Note"), {"type": "press", "key": "x"}}},
		"after Enter":        {SavingField, []Obj{typed, {"type": "press", "key": "Enter"}}},
		"after Tab":          {SavingField, []Obj{typed, {"type": "press", "key": "Tab"}}},
		"frame":              {`<iframe src="` + s.Page(SavingField) + `"></iframe>`, []Obj{Fill("Note", "x")}},
		"cross-site frame":   {`<iframe src="` + s.CrossSitePage(SavingField) + `"></iframe>`, []Obj{Fill("Note", "x")}},
		"open shadow root":   {shadow("open"), []Obj{Fill("Note", "x")}},
		"closed shadow root": {shadow("closed"), []Obj{Click("Note"), {"type": "type", "value": "x"}}},
		"blur of an editor":  {editor, []Obj{Fill("Note", "x")}},
		"beacon":             {`<input aria-label=Note onchange="navigator.sendBeacon('/saw', value)">`, []Obj{Fill("Note", "x")}},
	} {
		InTurn(t, c, s, name, func(*testing.T) {
			c.Open(s.Page(kind.html))
			c.Act(kind.actions...).OK()
			c.Must("tab_close", nil).Lacks("lost")
			s.Saw("x")
		})
	}
}

func TestSuggestionsStayUsableAfterAFill(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<input aria-label=City oninput="cities.hidden = false" onblur="cities.hidden = true"
		onkeydown="saw(event.key + ' ' + !cities.hidden)">
		<div id=cities hidden><button onmousedown="event.preventDefault()" onclick="saw('Paris')">Paris</button></div>`)
	c.Act(Fill("City", "Pa")).OK()
	s.Saw("Unidentified false")
	c.Must("tab_snapshot", nil)
	c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "t1"})
	c.Act(Obj{"type": "press", "key": "ArrowDown"}).OK()
	c.Act(Click("Paris")).OK()
	s.Saw("ArrowDown true", "Paris")

	// After a commit the field has the focus again.
	c.Must("tab_state", nil)
	c.Act(Obj{"type": "press", "key": "Enter"}).OK()
	s.Saw("Enter false")
}

func TestTheLastEditIsCommittedWhenTabreinEnds(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, SavingField)
	c.Act(Fill("Note", "served")).OK()
	_ = c.Session.Close()
	s.Saw("served")
}

func TestACloseSaysWhatItLoses(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	EndlessDownload(s)
	s.Answers("/refuse", http.StatusInternalServerError, "")
	page := s.Page(`<form onsubmit="event.preventDefault()"><input aria-label=Title><input type=password aria-label=PIN>
		<button>Submit</button></form>
		<textarea id=story aria-label=Story></textarea><label><input type=checkbox>Urgent</label><div contenteditable></div>
		<input aria-label=Kept value=same><input type=search aria-label=Filter><a href=/file>Get</a>
		<button onclick="saw(JSON.stringify({story: story.value}))">Save</button><button onclick="saw('other')">Track</button>
		<button onclick="fetch('/refuse', {method: 'POST', body: story.value})">Fail</button><button onclick="story.remove()">Discard</button>`)
	title, story := Fill("Title", "private title"), Fill("Story", "private\nstory é")
	for name, kind := range map[string]struct {
		actions []Obj
		lost    string
	}{
		"unsent":         {[]Obj{title, Fill("PIN", "private"), story, Click("Urgent")}, "Unsaved input was lost: Title, PIN, Story, Urgent."},
		"unnamed":        {[]Obj{{"type": "fill", "selector": "[contenteditable]", "value": "private"}}, "lost: a field with no name."},
		"one form sent":  {[]Obj{title, story, Click("Submit")}, "lost: Story."},
		"edited again":   {[]Obj{title, Click("Submit"), Fill("Title", "private again")}, "lost: Title."},
		"something else": {[]Obj{story, Click("Track")}, "lost: Story."},
		"refused":        {[]Obj{story, Click("Fail")}, "lost: Story."},
		"a download":     {[]Obj{Click("Get")}, "main: Downloads were cancelled: data.bin."},
		"sent by script": {[]Obj{story, Click("Save")}, ""},
		"removed":        {[]Obj{story, Click("Discard")}, ""},
		"page left":      {[]Obj{story, {"type": "reload"}}, ""},
		"no change":      {[]Obj{Fill("Kept", "same"), Click("Urgent"), Click("Urgent"), Fill("Filter", "word")}, ""},
	} {
		InTurn(t, c, s, name, func(t *testing.T) {
			c.Open(page)
			c.Act(kind.actions...).OK()
			if r := c.Must("tab_close", nil).Has(kind.lost).Lacks("private"); kind.lost == "" && r.Text != "closed main" {
				t.Errorf("got %q", r.Text)
			}
		})
	}
	c.Open(page)
	c.Act(title, Click("Get")).OK()
	c.Must("tab_tabs", Obj{"action": "close"}).Has("lost: Title.", "cancelled: data.bin.")
}

func TestANavigationWaitsForTheDialogThatItsCommitOpens(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	page, other := s.Page(`<input aria-label=Note onchange="confirm('Save?') && saw(value)">`), s.Page(`Other`)
	for name, leave := range map[string]func() Reply{
		"tab_navigate":    func() Reply { return c.Call("tab_navigate", Obj{"url": other}) },
		"a navigate step": func() Reply { return c.Act(Obj{"type": "navigate", "url": other}) },
	} {
		InTurn(t, c, s, name, func(*testing.T) {
			c.Open(page)
			c.Act(Fill("Note", "draft")).OK()
			leave().Has("DIALOG_OPEN", "Save?")
			c.Must("tab_dialog", Obj{"action": "accept"})
			s.Saw("draft")
			leave().OK().Has("Other")

			// One that the caller has been told of does not hold up the next.
			c.Open(page)
			c.Act(Fill("Note", "dropped")).OK()
			leave().Has("DIALOG_OPEN")
			leave().OK().Has("Other")
			s.Saw()
		})
	}
}

func TestAClickLetsThePageAnswerTheBlurOfAnEditedField(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	field := func(later string) string {
		return `<input aria-label=Day onblur="const commit = () => top.day = value; ` + later + `">`
	}
	const (
		save      = `<button style="position:fixed;inset:300px 0 0 0;width:200px;height:50px" onclick="saw(window.day ?? 'old')">Save</button>`
		nextFrame = `requestAnimationFrame(commit)`
	)
	fill, saved := Fill("Day", "Monday"), []string{"Monday"}
	runCases(t, s, Start(t), []pageCase{
		{name: "in a frame's time", html: field(nextFrame) + save, actions: []Obj{fill, Click("Save")}, saw: saved},
		{name: "by a short timer, after keys", html: field(`setTimeout(() => `+nextFrame+`, 10)`) + save,
			actions: []Obj{TypeInto("Day", "Monday"), Click("Save")}, saw: saved},
		{name: "a click at a point", html: field(nextFrame) + save, actions: []Obj{fill, atPoint("click_xy", 50, 320)}, saw: saved},
		{name: "a field in a frame", html: `<iframe src="` + s.Page(field(nextFrame)) + `"></iframe>` + save,
			actions: []Obj{fill, Click("Save")}, saw: saved},
		{name: "what is meant to come after the click", html: field(`setTimeout(commit, 900)`) + save,
			actions: []Obj{fill, Click("Save")}, saw: []string{"old"}},
	})
}
