package actions_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestCopyCutAndPaste(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<input aria-label=From id=from oncopy="saw('copy')"><input aria-label=To>`+ReportValues+`
		<button onclick="navigator.clipboard.writeText('abc').then(() => saw('copied'), saw)">Copy link</button>
		<button onclick="from.select(); saw(document.execCommand('copy'))">Copy field</button>
		<button onclick="navigator.clipboard.write([new ClipboardItem({
			'text/plain': new Blob(['bold'], {type: 'text/plain'}),
			'text/html': new Blob(['<b>bold</b><img src=x onerror=saw(1)>'], {type: 'text/html'})})])">Copy markup</button>
		<button onclick="navigator.clipboard.write([new ClipboardItem({
			'image/png': new Blob(['12345'], {type: 'image/png'})})])">Copy chart</button>
		<button onclick="navigator.clipboard.readText().then(saw, saw)">Paste</button>
		<div contenteditable aria-label=Story oninput="saw(querySelector('b')?.outerHTML)"></div>
		<div tabindex=0 role=grid aria-label=Sheet oncopy="event.clipboardData.setData('text/plain', 'A1'); return false"
			onpaste="saw(event.clipboardData.files[0].size)">Cells</div>
		<input aria-label=Own onkeydown="return false">`)
	paste := func(target string) Obj { return PressIn(target, "Control+v") }

	c.Act(paste("To")).Fails("ACTION_FAILED").Has("copied nothing")
	c.Act(Click("Copy link"), paste("To"), Click("Report"), Click("Paste")).OK().Has("clipboard: abc")
	s.Saw("copied", "|abc|", "abc")
	c.Act(Fill("From", "x1"), Press("Control+a"), Press("Control+c"), Fill("To", ""), paste("To"), Press("Shift+Insert"), Click("Report")).
		OK().Has("clipboard: x1")
	s.Saw("copy", "x1|x1x1|")
	c.Act(PressIn("To", "Control+a"), Press("Control+x"), paste("From"), paste("Own"), Click("Report")).OK()
	s.Saw("x1x1x1||")
	c.Act(Fill("From", "older way"), Click("Copy field"), paste("To"), Click("Report")).OK().Has("clipboard: older way")
	s.Saw("copy", "true", "older way|older way|")
	c.Act(Click("Copy markup"), paste("Story")).OK()
	s.Saw("<b>bold</b>")
	c.Act(Click("Copy chart"), With(Press("Control+v"), "selector", "[role=grid]"), Press("Control+c")).
		OK().Has("clipboard: (image/png)", "clipboard: A1")
	s.Saw("5")
	c.Act(Click("To"), Press("Control+c")).OK().Has("nothing was copied")
}

func TestPromptsAreDismissedAndNamed(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<button onclick="print(); saw('after print')">Print</button>
		<button onclick="navigator.mediaDevices.getDisplayMedia().catch(e => saw(e.name))">Share screen</button>
		<button onclick="navigator.geolocation.getCurrentPosition(saw, e => saw(e.code == e.PERMISSION_DENIED))">Locate</button>
		<button onclick="frames[0].document.execCommand('print'); saw('frame printed')">Receipt</button><iframe hidden></iframe>
		<script>onbeforeprint = onafterprint = e => saw(e.type)</script>`)
	c.Act(Click("Print"), Click("Share screen")).OK().Has("dialog: print dismissed", "dialog: screen sharing dismissed")
	s.Saw("beforeprint", "afterprint", "after print", "NotAllowedError")
	c.Act(Click("Receipt")).OK().Has("dialog: print dismissed")
	s.Saw("frame printed")
	c.Act(Click("Locate")).OK()
	Eventually(t, "the page has been refused", func() bool { return len(s.Take()) == 1 })
}
