package security_test

import (
	"slices"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMovesDropsAndTheWheelStayOutOfAFrameThatMayNotBeActedIn(t *testing.T) {
	t.Parallel()
	s, outside := NewSite(t), NewSite(t)
	// A new document swallows input for half a second by itself, so the frame says when that is over.
	frame := outside.Page(`<body style="height:100vh"><script>setTimeout(() => saw('aged'), 600);
		for (const type of ['mousemove', 'mouseup', 'wheel']) addEventListener(type, () => saw(type))</script>`)
	// The frame lies between the knob and the bin. It comes over the bin as a drag arrives there.
	board := s.Page(`<body style="user-select:none"><p>Board</p><p>Knob</p>
		<iframe id=ad style="width:100%;height:200px;border:0" src="` + frame + `"></iframe>
		<p onpointermove="ad.style = 'position:fixed;inset:0;width:100%;height:100%'">Bin</p>`)
	open := func(c *Client) {
		c.Open(board)
		Eventually(t, "the frame has aged", func() bool { return slices.Contains(outside.Take(), "aged") })
	}
	across, onto := Obj{"type": "drag", "path": "20,58 20,180 600,20"}, Obj{"type": "drag", "target": "Knob", "to": "Bin"}
	inFrame := []Obj{
		{"type": "hover", "x": 20, "y": 180}, {"type": "scroll", "x": 20, "y": 180},
		{"type": "drag", "path": "20,180 20,600"}, {"type": "drag", "path": "20,600 20,180"},
	}

	c := Start(t, "--allow-origin", s.URL, "--resource-origin", outside.URL)
	open(c)
	for _, action := range inFrame {
		c.Act(action).Fails("ORIGIN_BLOCKED").Has("mutation none")
	}
	c.Act(across).OK()
	c.Act(onto).Fails("ORIGIN_BLOCKED")
	outside.Saw()

	control := Start(t)
	open(control)
	for event, action := range map[string]Obj{"mousemove": across, "wheel": inFrame[1]} {
		control.Act(action).OK()
		if seen := outside.Take(); !slices.Contains(seen, event) {
			t.Errorf("without an allowlist the frame saw %q, and no %s", seen, event)
		}
	}
	control.Act(onto).OK()
	if seen := outside.Take(); !slices.Contains(seen, "mouseup") {
		t.Errorf("without an allowlist the frame saw %q, and no release", seen)
	}
}

func TestTheWheelOfFindAndSelectStaysOutOfAFrameThatComesOverTheList(t *testing.T) {
	t.Parallel()
	s, outside := NewSite(t), NewSite(t)
	frame := outside.Page(`<body style="height:100vh"><script>setTimeout(() => saw('aged'), 600); onwheel = () => saw('wheel')</script>`)
	// The frame comes over the list as the pointer arrives to turn the wheel.
	list := s.Page(`<div id=box role=listbox aria-label=Rows style="height:100px;width:200px;overflow:hidden"></div>
		<iframe id=ad src="` + frame + `"></iframe><script>
		for (let n = 0; n < 9; n++) box.insertAdjacentHTML('beforeend', '<div role=option style="height:20px">Row ' + n + '</div>');
		box.addEventListener('wheel', e => e.preventDefault(), {passive: false});
		box.onscroll = () => box.scrollTop = 0;
		box.onpointermove = () => ad.style = 'position:fixed;inset:0;width:100%;height:100%'</script>`)
	guarded, control := Start(t, "--allow-origin", s.URL, "--resource-origin", outside.URL), Start(t)
	for tool, args := range map[string]Obj{"tab_find": {"text": "Row 99"}, "tab_act": {"actions": []Obj{Choose("Rows", "Row 99")}}} {
		call := func(c *Client) Reply {
			c.Open(list)
			Eventually(t, "the frame has aged", func() bool { return slices.Contains(outside.Take(), "aged") })
			defer c.Act(Obj{"type": "navigate", "url": s.Page(`Away`)}, Obj{"type": "hover", "x": 600, "y": 600})
			return c.Call(tool, args)
		}
		call(guarded).Fails("ORIGIN_BLOCKED")
		outside.Saw()
		call(control)
		if seen := outside.Take(); !slices.Contains(seen, "wheel") {
			t.Errorf("without an allowlist the frame saw %q of %s, and no wheel", seen, tool)
		}
	}
}
