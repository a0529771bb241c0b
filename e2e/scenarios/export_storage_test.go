package scenarios_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestStorageAndKeysAreExportedAndReplayed(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<p>Rain is due</p><input aria-label=Note id=note value=abc>
		<button onclick="saw([localStorage.theme, document.cookie, note.value])">Send</button>
		<button onclick="print()">Print</button>`)
	c.Must("tab_storage", Obj{"action": "set", "kind": "local", "name": "theme", "value": "dark"})
	c.Must("tab_storage", Obj{"action": "set", "kind": "cookies", "name": "lang", "value": ""})
	c.Must("tab_storage", nil)
	c.Act(Obj{"type": "select_text", "text": "due"}, Press("Control+c"), With(PressIn("Note", "Backspace"), "repeat", 2),
		Press("Control+v"), Click("Print"), Click("Send")).OK()
	s.Saw("dark,lang=,adue")

	file := exportSession(c).hasSteps(
		"{storage,action:set,kind:local,name:theme,value:dark}", "{storage,action:set,kind:cookies,name:lang,value:}",
		"{select_text,text:due}", "{press,key:Control+c}", "{press,target:Note,key:Backspace,repeat:2}", "{press,key:Control+v}",
		"{click,target:Print}", "{click,target:Send}")
	if out, code := RunCommand(t, "test", "--state-dir", t.TempDir(), file.path); code != 0 {
		t.Fatalf("the replay failed:\n%s", out.Text)
	}
	s.Saw("dark,lang=,adue")

	c.Must("tab_script", Obj{"code": `await tab.storage("set", "local", "theme", "light"); await tab.selectText("Rain");
		await tab.press("Control+c"); await tab.press("Note", "Control+v", {repeat: 2}); await tab.click("Send")`})
	s.Saw("light,lang=,adueRainRain")
}
