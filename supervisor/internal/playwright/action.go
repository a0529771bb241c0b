package playwright

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
)

// screenShare is how much of what it scrolls one turn of the wheel moves by default.
const screenShare = "0.85"

// actions write each of protocol.ActionTypes.
var actions = map[string]func(*writer){
	"click": (*writer).click, "double_click": (*writer).click, "click_xy": (*writer).clickAt, "hover": (*writer).hover,
	"fill": (*writer).fill, "type": (*writer).typeText, "press": (*writer).press, "select_text": (*writer).selectText,
	"select": (*writer).choose, "check": (*writer).tick, "scroll": (*writer).scroll, "drag": (*writer).drag,
	"upload": (*writer).upload, "upload_chooser": (*writer).upload, "wait": (*writer).wait, "read": (*writer).read,
	"navigate": (*writer).navigate, "capture": (*writer).capture,
	"back":    func(w *writer) { w.do("%s.goBack()", w.page) },
	"forward": func(w *writer) { w.do("%s.goForward()", w.page) },
	"reload":  func(w *writer) { w.do("%s.reload()", w.page) },
}

// aimed returns the step's element, after pointing at its row if it shows only then.
func (w *writer) aimed(use string) string {
	if at := w.seen.Element; w.seen.Hovered && at != nil && len(at.Queries) > 1 {
		w.do("%s.hover()", w.chain(w.frameOf(at), at.Queries[:len(at.Queries)-1]))
	} else if w.seen.Hovered {
		hidden := strings.TrimSuffix(w.element(use), visibleOnly)
		if at != nil && len(at.Queries) == 1 && at.Queries[0].By == "role" && at.Queries[0].Text != "" {
			hidden = regexp.MustCompile(` \}\)$`).ReplaceAllString(hidden, ", includeHidden: true })")
		}
		w.do("%s.locator('xpath=ancestor::*')%s.last().hover()", hidden, visibleOnly)
	}
	return w.element(use)
}

func (w *writer) modifiers() string {
	return when(len(w.step.Modifiers) > 0, "modifiers: "+list(w.step.Modifiers))
}

func (w *writer) button() string {
	s := w.step
	return arguments(when(s.Button != "left", member("button", s.Button)),
		when(duration(s.HoldMS) > 0, "delay: "+milliseconds(duration(s.HoldMS))))
}

func (w *writer) taps() bool { return w.emulated.isTouch && w.button()+w.modifiers() == "" }

func (w *writer) click() {
	method := "click"
	if w.step.Type == "double_click" {
		method = "dblclick"
	} else if w.taps() {
		method = "tap"
	}
	on := w.aimed(useAny)
	w.do("%s.%s(%s)", on, method, options(w.button(), w.modifiers(), w.force(on, w.seen.Element)))
}

func (w *writer) point() string { return number(*w.step.X) + ", " + number(*w.step.Y) }

// holding writes input to a point, with the step's modifiers down.
func (w *writer) holding(write func()) {
	for _, key := range w.step.Modifiers {
		w.do("%s.keyboard.down(%s)", w.page, quote(key))
	}
	write()
	for _, key := range w.step.Modifiers {
		w.do("%s.keyboard.up(%s)", w.page, quote(key))
	}
}

func (w *writer) clickAt() {
	if w.taps() {
		w.do("%s.touchscreen.tap(%s)", w.page, w.point())
		return
	}
	w.holding(func() { w.do("%s.mouse.click(%s)", w.page, arguments(w.point(), options(w.button()))) })
}

func (w *writer) hover() {
	if w.step.Named() {
		on := w.aimed(useAny)
		w.do("%s.hover(%s)", on, options(w.modifiers(), w.force(on, w.seen.Element)))
		return
	}
	w.holding(func() { w.do("%s.mouse.move(%s)", w.page, w.point()) })
}

// value returns the code for what the step enters.
func (w *writer) value() string {
	switch s := w.step; {
	case s.Compose != "":
		w.refuse("compose needs a model")
	case s.Credential != "":
		return w.secret(s.Credential)
	}
	return quote(*cmp.Or(w.step.Value, new("")))
}

func (w *writer) fill() {
	switch widget, value := widgetOf(w.seen.Element), w.value(); {
	case len(w.seen.Inputs) > 0:
		w.inputs()
	case w.seen.Boxes:
		w.do("%s.pressSequentially(%s, { delay: 50 })", w.aimed(useField), value)
	case widget == protocol.WidgetEditor:
		w.do("%s(%s, %s)", w.helper("replaceCode"), w.aimed(useField), value)
	case widget == protocol.WidgetSlider:
		w.do("%s(%s, %s)", w.helper("slide"), w.aimed(useField), value)
	default:
		w.do("%s.fill(%s)", w.aimed(useField), value)
	}
}

// inputs writes how the step was seen to work a widget.
func (w *writer) inputs() {
	for _, in := range w.seen.Inputs {
		on := w.page + ".keyboard"
		if in.On != nil {
			on = w.locator(protocol.Element{}, in.On, useAny)
		}
		switch in.Do {
		case protocol.InputClick:
			w.do("%s.click(%s)", on, options(w.force(on, in.On)))
		case protocol.InputPress:
			w.do("%s.press(%s)", on, quote(in.Text))
		case protocol.InputReplace, protocol.InputType:
			// What is typed may rename the field, so it is found once.
			w.do("%s.%s", on, cmp.Or(when(in.Do == protocol.InputReplace, "press('ControlOrMeta+a')"), "focus()"))
			w.do("%s.keyboard.%s", w.page, cmp.Or(when(in.Text == "", "press('Delete')"), "type("+quote(in.Text)+")"))
		case protocol.InputFill:
			w.do("%s.fill(%s)", w.element(useList), quote(in.Text))
		case protocol.InputBlur:
			w.blur()
		case protocol.InputScroll:
			w.do("%s(%s, %s)", w.helper("scrollToText"), w.page, quote(in.Text))
		default:
			w.refuse("it works its control in a way that this Tabrein does not know")
		}
	}
}

func (w *writer) choose() {
	var labels []string
	for _, in := range w.seen.Inputs {
		if in.Do == protocol.InputOption {
			labels = append(labels, options("label: "+quote(in.Text)))
		}
	}
	switch {
	case len(labels) == 1:
		w.do("%s.selectOption(%s)", w.aimed(useList), labels[0])
	case len(labels) > 0 || len(w.step.Values) == 0:
		w.do("%s.selectOption([%s])", w.aimed(useList), arguments(labels...))
	case len(w.seen.Inputs) > 0:
		w.inputs()
	default:
		w.do("%s(%s, %s)", w.helper("choose"), w.element(useList), list(w.step.Values))
	}
}

func (w *writer) tick() {
	want, box := *cmp.Or(w.step.Checked, new(true)), w.aimed(useCheck)
	if widgetOf(w.seen.Element) == protocol.WidgetToggle {
		w.line("if (await %s.getAttribute('aria-pressed') !== '%t') await %[1]s.click();", box, want)
		return
	}
	// A box that was not seen may be one of the many that a page draws over.
	seen := cmp.Or(w.seen.Element, &protocol.Located{Covered: true})
	w.do("%s.%scheck(%s)", box, when(!want, "un"), options(w.force(box, seen)))
}

// keysTo returns what takes the step's keys, with the caret at the end of a field that it has to focus.
func (w *writer) keysTo(mayHoldText bool) string {
	at := w.seen.Element
	if !w.step.Named() {
		return w.page + ".keyboard"
	}
	field := w.aimed(useField)
	if widgetOf(at) == protocol.WidgetEditor {
		field += ".getByRole('textbox')"
	}
	if at == nil && mayHoldText || at != nil && at.Unfocused {
		w.do("%s.press('Control+End')", field)
	}
	return field
}

func (w *writer) typeText() {
	if w.step.Credential != "" {
		field := w.page + ".locator(':focus')"
		if w.step.Named() || w.seen.Element != nil && len(w.seen.Element.Queries) > 0 {
			field = w.aimed(useField)
		}
		w.do("%s.clear()", field)
		w.do("%s.pressSequentially(%s)", field, arguments(w.value(), when(w.seen.Boxes, "{ delay: 50 }")))
		return
	}
	to := w.keysTo(true)
	for _, keys := range regexp.MustCompile(`\r\n|[\t\r\n]|[^\t\r\n]+|^$`).FindAllString(*w.step.Value, -1) {
		switch {
		case strings.ContainsAny(keys, "\t\r\n"):
			w.do("%s.press(%s)", to, quote(cmp.Or(when(keys == "\t", "Tab"), "Enter")))
		case to == w.page+".keyboard":
			w.do("%s.type(%s)", to, quote(keys))
		default:
			w.do("%s.pressSequentially(%s)", to, quote(keys))
		}
		to = w.page + ".keyboard"
	}
}

func (w *writer) press() {
	chord, err := keyboard.ParseChord(w.step.Key)
	if err != nil {
		w.refuse("its key is unknown")
		return
	}
	var names []string
	for _, key := range append(chord.Modifiers, chord.Key) {
		isNamed := key.Name != " " && key.Location != keyboard.Keypad
		names = append(names, cmp.Or(when(isNamed, key.Name), key.Code))
	}
	call := "press(" + quote(strings.Join(names, "+")) + ")"
	to := w.page + ".keyboard"
	if w.step.Named() && w.step.Seen == nil {
		to = w.element(useAny)
	} else if w.step.Named() {
		to = w.keysTo(false)
	}
	first := 0
	if chord.Key.Code == "" { // No US keyboard has it, so Playwright can only type it.
		if call = "type(" + quote(chord.Key.Name) + ")"; len(chord.Modifiers) > 0 {
			w.refuse("Playwright holds modifiers only for the keys of a US keyboard")
		}
	}
	times := *cmp.Or(w.step.Repeat, new(1))
	if w.step.Named() || times == 1 {
		w.do("%s.%s", to, cmp.Or(when(w.step.Named() && chord.Key.Code == "", "pressSequentially("+quote(chord.Key.Name)+")"), call))
		first = 1
	}
	if first < times {
		w.line("for (let i = %d; i < %d; i++) await %s.keyboard.%s;", first, times, w.page, call)
	}
}

func (w *writer) selectText() {
	within := w.frameOf(w.seen.Element) + ".locator('body')"
	if w.step.Named() {
		within = w.element(useAny)
	}
	w.do("%s(%s, %s)", w.helper("selectWords"), within, quote(w.step.Text))
}

func (w *writer) scroll() {
	s, size := w.step, w.page+".viewportSize()!"
	switch {
	case s.Named() && s.Direction == "" && s.Pixels == nil:
		w.do("%s.scrollIntoViewIfNeeded()", w.element(useAny))
		return
	case s.Named():
		w.do("%s.hover()", w.element(useAny))
		size = "(await " + w.element(useAny) + ".boundingBox())!"
	case s.X != nil:
		w.do("%s.mouse.move(%s)", w.page, w.point())
	default:
		w.do("%s.mouse.move(%s.width / 2, %[2]s.height / 2)", w.page, size)
	}
	isAcross := s.Direction == "left" || s.Direction == "right"
	by := size + cmp.Or(when(isAcross, ".width"), ".height") + " * " + screenShare
	if s.Pixels != nil {
		by = fmt.Sprint(*s.Pixels)
	}
	by = when(s.Direction == "up" || s.Direction == "left", "-") + by
	w.do("%s.mouse.wheel(%s)", w.page, cmp.Or(when(isAcross, by+", 0"), "0, "+by))
}

func (w *writer) drag() {
	s := w.step
	var stops []string
	if s.Named() {
		stops = append(stops, w.aimed(useAny))
	}
	points, _ := s.Points() // The step is valid.
	if s.X != nil {
		points = append(points, [2]float64{*s.X, *s.Y})
	}
	for _, p := range points {
		stops = append(stops, options("x: "+number(p[0]), "y: "+number(p[1])))
	}
	if s.To != "" {
		stops = append(stops, w.locator(protocol.Element{Target: s.To}, w.seen.Onto, useAny))
	}
	if w.emulated.isTouch {
		w.refuse("on a touch screen it is a swipe, which Playwright cannot make")
	}
	hold := when(duration(s.HoldMS) > 0, milliseconds(duration(s.HoldMS)))
	w.do("%s(%s)", w.helper("drag"), arguments(w.page, "["+arguments(stops...)+"]", hold))
}

func (w *writer) upload() {
	to, files := w.aimed(useUpload), oneOrList(w.step.Files)
	if len(w.step.Files) > 0 {
		w.note("The paths of uploads start at the folder where Playwright is run.")
	}
	if widgetOf(w.seen.Element) == protocol.WidgetFile {
		w.do("%s.setInputFiles(%s)", to, files)
		return
	}
	if w.seen.Element == nil {
		w.do("%s(%s, %s)", w.helper("upload"), to, files)
		return
	}
	chooser := w.variable("chooser")
	w.line("const %s = %s.waitForEvent('filechooser');", chooser, w.page)
	w.do("%s.click()", to)
	w.do("(await %s).setFiles(%s)", chooser, files)
}

func (w *writer) wait() {
	switch s := w.step; {
	case s.MS != nil:
		w.do("%s.waitForTimeout(%s)", w.page, milliseconds(duration(s.MS)))
	case s.Text != "":
		w.check(protocol.Check{Kind: "text", Contains: &s.Text}, w.seen.Element)
	default:
		w.assert(w.anyOf(s.Element, w.seen.Element, useAny), false, "toBeVisible")
	}
}

func (w *writer) navigate() {
	until := when(w.step.WaitUntil != "settled" && w.step.WaitUntil != "load", member("waitUntil", w.step.WaitUntil))
	// Playwright takes an address that leads to a download for a failure.
	w.do("%s.goto(%s)%s", w.page, arguments(w.address(w.step.URL), options(until)), when(w.seen.Effects.Downloads > 0, ".catch(() => {})"))
}

func (w *writer) read() {
	w.settle()
	from, method := w.page+".locator('body')", "innerText"
	if w.step.Named() {
		from = w.element(useAny)
	}
	if widget := widgetOf(w.seen.Element); widget == protocol.WidgetField || widget == protocol.WidgetSelect {
		method = "inputValue"
	}
	w.do("test.info().attach('step %d', { body: await %s.%s() })", w.number, from, method)
}

func (w *writer) capture() {
	w.settle()
	of := w.page
	if w.step.Named() {
		of = w.element(useAny)
	}
	w.do("test.info().attach('step %d', { body: await %s.screenshot(), contentType: 'image/png' })", w.number, of)
}

func (w *writer) find() {
	text, _ := w.step.Args["text"].(string)
	w.do("%s(%s, %s)", w.helper("scrollToText"), w.page, quote(text))
}

func (w *writer) evaluate() {
	// Playwright runs a text as it is, with no await, return or call of a function.
	if regexp.MustCompile(`\b(await|return|function)\b|=>|^\s*\{`).MatchString(w.step.Text) {
		w.do("%s(%s, %s)", w.helper("runScript"), w.page, quote(w.step.Text))
	} else {
		w.do("%s.evaluate(%s)", w.page, quote(w.step.Text))
	}
}
