package keyboard

import (
	"strconv"
	"strings"
	"sync"
)

// The locations of a key that is one of several with its name.
const (
	left = 1 + iota
	right
	// Keypad is the Location of the keys of the numeric keypad.
	Keypad
)

// layout is a US keyboard with its Num Lock on.
type layout struct {
	byName  map[string]Key // by code and by name, in lower case
	byChar  map[rune]Key
	shifted map[string]Key // by code
}

var usLayout = sync.OnceValue(func() layout {
	l := layout{map[string]Key{}, map[rune]Key{}, map[string]Key{}}
	add := func(k Key) { l.byName[strings.ToLower(k.Code)] = k }
	character := func(code string, number int64, plain, shifted rune) {
		l.byChar[plain] = Key{Name: string(plain), Text: string(plain), Code: code, Number: number}
		l.shifted[code] = Key{Name: string(shifted), Text: string(shifted), Code: code, Number: number, Shifted: true}
		l.byChar[shifted] = l.shifted[code]
		add(l.byChar[plain])
	}
	for upper := 'A'; upper <= 'Z'; upper++ {
		character("Key"+string(upper), int64(upper), upper+'a'-'A', upper)
	}
	for n, shifted := range ")!@#$%^&*(" {
		digit := strconv.Itoa(n)
		character("Digit"+digit, int64('0'+n), rune(digit[0]), shifted)
		add(Key{Name: digit, Text: digit, Code: "Numpad" + digit, Number: int64(96 + n), Location: Keypad})
	}
	for _, mark := range []struct {
		code, chars string
		number      int64
	}{
		{"Semicolon", ";:", 186}, {"Equal", "=+", 187}, {"Comma", ",<", 188}, {"Minus", "-_", 189}, {"Period", ".>", 190},
		{"Slash", "/?", 191}, {"Backquote", "`~", 192}, {"BracketLeft", "[{", 219}, {"Backslash", `\|`, 220},
		{"BracketRight", "]}", 221}, {"Quote", `'"`, 222},
	} {
		character(mark.code, mark.number, rune(mark.chars[0]), rune(mark.chars[1]))
	}
	for code, k := range map[string]Key{
		"Multiply": {Name: "*", Number: 106}, "Add": {Name: "+", Number: 107}, "Comma": {Name: ",", Number: 108},
		"Subtract": {Name: "-", Number: 109}, "Decimal": {Name: ".", Number: 110}, "Divide": {Name: "/", Number: 111},
		"Equal": {Name: "=", Number: 187},
	} {
		add(Key{Name: k.Name, Text: k.Name, Code: "Numpad" + code, Number: k.Number, Location: Keypad})
	}
	for name, number := range map[string]int64{
		"Backspace": 8, "Tab": 9, "Pause": 19, "CapsLock": 20, "Convert": 28, "NonConvert": 29, "Escape": 27, "PageUp": 33, "PageDown": 34,
		"End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "PrintScreen": 44, "Insert": 45,
		"Delete": 46, "Help": 47, "ContextMenu": 93, "NumLock": 144, "ScrollLock": 145, "BrowserBack": 166, "BrowserForward": 167,
		"BrowserRefresh": 168, "BrowserStop": 169, "BrowserSearch": 170, "BrowserFavorites": 171, "BrowserHome": 172,
		"AudioVolumeMute": 173, "AudioVolumeDown": 174, "AudioVolumeUp": 175, "MediaTrackNext": 176, "MediaTrackPrevious": 177,
		"MediaStop": 178, "MediaPlayPause": 179,
	} {
		add(Key{Name: name, Code: name, Number: number})
	}
	for n := 1; n <= 24; n++ {
		add(Key{Name: "F" + strconv.Itoa(n), Code: "F" + strconv.Itoa(n), Number: int64(111 + n)})
	}
	for name, numbers := range map[string][2]int64{"Shift": {16, 16}, "Control": {17, 17}, "Alt": {18, 18}, "Meta": {91, 92}} {
		add(Key{Name: name, Code: name + "Left", Number: numbers[0], Location: left})
		add(Key{Name: name, Code: name + "Right", Number: numbers[1], Location: right})
	}
	add(Key{Name: "Enter", Text: "\r", Code: "Enter", Number: 13})
	add(Key{Name: "Enter", Text: "\r", Code: "NumpadEnter", Number: 13, Location: Keypad})
	add(Key{Name: " ", Text: " ", Code: "Space", Number: 32})
	l.byName["altgraph"] = Key{Name: "AltGraph", Code: "AltRight", Number: 225, Location: right}
	l.byChar[' '], l.byChar['\n'], l.byChar['\t'] = l.byName["space"], l.byName["enter"], l.byName["tab"]
	l.byName["plus"] = l.byChar['+']

	shortcut := strings.ToLower(ShortcutModifier()) + "left"
	for alias, code := range map[string]string{
		"shift": "shiftleft", "control": "controlleft", "alt": "altleft", "meta": "metaleft", "ctrl": "controlleft", "cmd": "metaleft",
		"command": "metaleft", "option": "altleft", "controlormeta": shortcut, "mod": shortcut, "return": "enter", "esc": "escape",
		"del": "delete", "up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright",
	} {
		l.byName[alias] = l.byName[code]
	}
	return l
})
