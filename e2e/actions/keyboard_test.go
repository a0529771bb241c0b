package actions_test

import (
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestKeysArriveAsAKeyboardSendsThem(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<input aria-label=Keys id=field>`+ReportValues+`<script>
		field.onkeydown = field.onkeyup = e => saw([e.type.slice(3), e.key, e.code, e.keyCode, e.location,
			...['Shift', 'Control', 'Meta'].filter(name => e.getModifierState(name))].join(' '));
		</script>`)
	const shiftDown, shiftUp = "down Shift ShiftLeft 16 1 Shift", "up Shift ShiftLeft 16 1"
	for _, key := range [][]string{
		{"Shift+KeyA", shiftDown, "down A KeyA 65 0 Shift", "up A KeyA 65 0 Shift", shiftUp},
		{"Shift+Digit3", shiftDown, "down # Digit3 51 0 Shift", "up # Digit3 51 0 Shift", shiftUp},
		{"Shift+/", shiftDown, "down ? Slash 191 0 Shift", "up ? Slash 191 0 Shift", shiftUp},
		{"!", shiftDown, "down ! Digit1 49 0 Shift", "up ! Digit1 49 0 Shift", shiftUp},
		{"Shift", shiftDown, shiftUp},
		{"Meta", "down Meta MetaLeft 91 1 Meta", "up Meta MetaLeft 91 1"},
		{"ControlRight", "down Control ControlRight 17 2 Control", "up Control ControlRight 17 2"},
		{"NumpadEnter", "down Enter NumpadEnter 13 3", "up Enter NumpadEnter 13 3"},
		{"Numpad7", "down 7 Numpad7 103 3", "up 7 Numpad7 103 3"},
		{"AudioVolumeUp", "down AudioVolumeUp AudioVolumeUp 175 0", "up AudioVolumeUp AudioVolumeUp 175 0"},
	} {
		c.Act(PressIn("Keys", key[0])).OK()
		s.Saw(key[1:]...)
	}
	c.Act(Click("Report")).OK()
	s.Saw("A#?!7")

	c.Open(s.Page(`<input aria-label=A value=abcdef><input aria-label=B><input aria-label=C><a href=/next>Next</a>` + ReportValues))
	c.Act(With(PressIn("A", "Backspace"), "repeat", 4), With(PressIn("A", "Tab"), "repeat", 2),
		With(Press("x"), "repeat", 3), Click("Report")).OK()
	s.Saw("ab||xxx")
	c.Act(With(Press("x"), "repeat", 0)).FailsSaying("repeat")
	s.At("/next", `<button autofocus onclick="saw('pressed')">Delete</button>`)
	c.Act(With(PressIn("Next", "Enter"), "repeat", 3)).Fails("ACTION_FAILED").Has("after 1 of 3")
	s.Saw()
}

func TestTypeReadsItsOutcomeBack(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const field = `<input aria-label=Field `
	for _, test := range []struct {
		name, html, text, says string
		fails                  bool
	}{
		{"a decimal comma is dropped", field + `type=number>`, "1,5", `it holds "15"`, true},
		{"letters are dropped", field + `type=number>`, "abc", `it holds ""`, true},
		{"a sign is dropped", field + `oninput="value = value.replace('-', '')">`, "-5", `it holds "5"`, true},
		{"the field is full", field + `maxlength=3 value=abc>`, "abc", `it holds "abc"`, true},
		{"a wrong value is not sent", `<form onsubmit="saw('sent'); return false">` + field + `type=number></form>`, "1,5\n", "not sent", true},
		{"a password is not shown", field + `type=password maxlength=4>`, "hunter2", "something else", true},
		{"a mask dresses it", field + `oninput="value = value.replace(/^(\d{3})(\d)/, '$1-$2')">`,
			"5551234", `reformatted it to "555-1234"`, false},
		{"it becomes chips", `<div>` + field + `onkeyup="if (event.key == ',') { this.before(value.slice(0, -1) + ' '); value = '' }"></div>`,
			"red,blue,", `now holds ""`, false},
		{"it is added", field + `value=Lon>`, "don", `"London"`, false},
		{"Enter empties it", `<textarea aria-label=Field onkeydown="if (event.key == 'Enter') { value = ''; return false }"></textarea>`,
			"one\ntwo\n", "1 of 1 done", false},
	} {
		Subtest(t, c, s, test.name, func(t *testing.T) {
			c.Open(s.Page(test.html))
			if reply := c.Act(TypeInto("Field", test.text)).Has(test.says).Lacks("hunt"); reply.Failed != test.fails {
				t.Errorf("want failed %v:\n%s", test.fails, reply.Text)
			}
			s.Saw()
		})
	}

	c.Open(s.Page(`<input aria-label=Name><input aria-label=Amount type=number>` +
		strings.Repeat(`<input aria-label=Digit maxlength=1 oninput="nextSibling.focus()">`, 3) + ReportValues))
	c.Act(Obj{"type": "type", "value": "lost"}).OK().Has("no field had the focus")
	c.Act(Click("Name"), Obj{"type": "type", "value": "Ada\t1,5\t123"}).Fails("ACTION_FAILED").Has("Amount", `"15"`)
	c.Act(Press("Tab"), Obj{"type": "type", "value": "123"}, Click("Report")).OK()
	s.Saw("Ada|15|1|2|3")
}

func TestSelectTextSelectsExactlyThoseWords(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const quote = `<script>onmouseup = () => saw('released on ' + getSelection())</script>`
	c.Open(s.Page(`<p>Rain is due by noon. Bring the washing in before then.</p><p hidden>Bring the washing in</p>
		<p id=second>It’s <b>very</b>
			wet by noon</p><p dir=rtl>שלום עולם טוב</p><div style="height: 2000px"></div><p>Far below</p>
		<p><a href=/gone>Read the terms</a></p><p style="user-select: none">Locked words</p>
		<textarea aria-label=Notes id=notes>a first draft</textarea><div contenteditable aria-label=Story id=story>Once upon a time</div>
		<input type=password aria-label=Password value=swordfish>
		<button onclick="saw('quoted: ' + getSelection())">Quote</button>
		<button onclick="saw(notes.value + '|' + story.innerText)">Report</button>
		<script>onmouseup = e => e.target.closest('button') || saw('released on ' + getSelection())</script>`))
	words := func(text string) Obj { return Obj{"type": "select_text", "text": text} }

	c.Act(words("Bring the washing in"), Click("Quote")).OK()
	s.Saw("released on Bring the washing in", "quoted: Bring the washing in")
	c.Act(words("it's very wet"), words("עולם"), words("Far"), With(words("by noon"), "selector", "#second")).OK()
	s.Saw("released on It’s very wet", "released on עולם", "released on Far", "released on by noon")
	c.Act(words("the terms"), Click("Quote")).OK().Lacks("navigated")
	s.Saw("quoted: the terms")
	c.Act(With(words("first"), "target", "Notes"), Obj{"type": "type", "value": "last"},
		words("upon"), Obj{"type": "type", "value": "in"}, Click("Report")).OK()
	s.Saw("released on upon", "a last draft|Once in a time")

	c.Act(words("by noon")).Fails("AMBIGUOUS_TARGET").Has("2 times")
	c.Act(words("Locked")).Fails("ACTION_FAILED")
	c.Act(With(words("sword"), "timeout_ms", 0)).Fails("NOT_FOUND")
	s.Saw()

	c.Open(s.Page(`<h1>Outer</h1><iframe src="` + s.CrossSitePage(`<p>Words in a frame</p>`+quote) + `"></iframe>`))
	c.Act(words("in a")).OK()
	s.Saw("released on in a")
}
