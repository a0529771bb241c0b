package attach_test

import (
	"slices"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestUsersClipboardIsNeitherReadNorWritten(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	wantClipboardsApart(t, s, func(url string) *UserBrowser { return StartUserBrowser(t, InstalledBrowser(t), url) })
}

func wantClipboardsApart(t *testing.T, s *Site, start func(url string) *UserBrowser) {
	const page = `<input aria-label=Box id=box onpaste="saw('pasted ' + event.clipboardData.getData('text/plain'))">
		<button onclick="navigator.clipboard.readText().then(text => saw('read ' + text))">Paste</button>
		<button onclick="navigator.clipboard.writeText('by script')">Copy</button>
		<button onclick="box.select(); document.execCommand('copy')">Copy field</button>`
	theirs, ours := s.Page(`<title>Theirs</title>`+page), s.Page(page)
	b := start(theirs)
	b.Loaded("Theirs")
	// userPresses presses Control and a letter in the tab's field, once that holds the text and has it selected.
	userPresses := func(url, text string, letter rune) {
		var attached struct{ SessionID string }
		b.Send("", "Target.attachToTarget", Obj{"targetId": b.Tab(url).TargetID, "flatten": true}, &attached)
		b.Send(attached.SessionID, "Emulation.setFocusEmulationEnabled", Obj{"enabled": true}, nil)
		b.Send(attached.SessionID, "Runtime.evaluate", Obj{"expression": "box.value = '" + text + "'; box.focus(); box.select()"}, nil)
		b.Send(attached.SessionID, "Input.dispatchKeyEvent", Obj{"type": "rawKeyDown", "modifiers": 2, "windowsVirtualKeyCode": letter}, nil)
	}
	// A page takes no key before it has been drawn.
	Eventually(t, "the user has copied", func() bool {
		userPresses(theirs, "private", 'C')
		userPresses(theirs, "", 'V')
		return slices.Contains(s.Take(), "pasted private")
	})
	c := Start(t, "--cdp-url", "http://"+b.Address)
	c.Open(ours)

	c.Act(PressIn("Box", "Control+v")).Fails("ACTION_FAILED")
	c.Act(Click("Paste"), Click("Copy"), Fill("Box", "by key"), Click("Copy field"), PressIn("Box", "Control+c"), Press("Control+x"),
		Press("Control+v")).OK()
	s.Saw("read ", "pasted by key")
	userPresses(theirs, "", 'V')
	s.Saw("pasted private")

	// What the user copies in the session's tab is theirs.
	userPresses(ours, "mine", 'C')
	Eventually(t, "the user can paste it", func() bool {
		userPresses(theirs, "", 'V')
		return slices.Contains(s.Take(), "pasted mine")
	})
	c.Act(PressIn("Box", "Control+v")).OK()
	s.Saw("pasted by key")
}
