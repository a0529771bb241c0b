package action

import (
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tabrein/tabrein/internal/ipc"
)

// key is one key of a US keyboard, as its events describe it.
type key struct {
	name, code, text string
	number           int64
	shifted          bool
}

// chord is a key, with the modifiers that are held for it.
type chord struct {
	modifiers []key
	key       key
}

func modifierBit(name string) int64 {
	return map[string]int64{"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}[name]
}

// shortcutModifier is the one that a platform's editing shortcuts use.
func shortcutModifier() string {
	if runtime.GOOS == "darwin" {
		return "Meta"
	}
	return "Control"
}

func namedKey(name string) (key, bool) {
	lower := strings.ToLower(name)
	aliases := map[string]string{
		"return": "enter", "esc": "escape", "del": "delete", "ctrl": "control", "cmd": "meta", "command": "meta", "option": "alt",
		"up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright",
		"controlormeta": strings.ToLower(shortcutModifier()), "mod": strings.ToLower(shortcutModifier()),
	}
	if alias, ok := aliases[lower]; ok {
		lower = alias
	}
	for known, number := range map[string]int64{
		"Backspace": 8, "Tab": 9, "Enter": 13, "Shift": 16, "Control": 17, "Alt": 18, "CapsLock": 20, "Escape": 27, "PageUp": 33, "PageDown": 34,
		"End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46, "Meta": 91, "ContextMenu": 93,
	} {
		if strings.ToLower(known) != lower {
			continue
		}
		k := key{name: known, code: known, number: number}
		if modifierBit(known) != 0 {
			k.code += "Left"
		}
		if known == "Enter" {
			k.text = "\r"
		}
		return k, true
	}
	if digits, ok := strings.CutPrefix(lower, "f"); ok {
		if n, err := strconv.Atoi(digits); err == nil && n >= 1 && n <= 12 {
			return key{name: "F" + strconv.Itoa(n), code: "F" + strconv.Itoa(n), number: int64(111 + n)}, true
		}
	}
	for _, prefix := range []string{"key", "digit"} {
		if rest, ok := strings.CutPrefix(lower, prefix); ok && len(rest) == 1 {
			return keyFor(rune(rest[0])), true
		}
	}
	if char, ok := map[string]rune{"space": ' ', "plus": '+', "minus": '-'}[lower]; ok {
		return keyFor(char), true
	}
	return key{}, false
}

// keyFor is the key that types the character. One that no US keyboard has gets no code.
func keyFor(char rune) key {
	k := key{name: string(char), text: string(char)}
	const plain, shifted = "`-=[]\\;',./0123456789", "~_+{}|:\"<>?)!@#$%^&*("
	switch at := max(strings.IndexRune(plain, char), strings.IndexRune(shifted, char)); {
	case char == '\n':
		k, _ = namedKey("Enter")
	case char == '\t':
		k, _ = namedKey("Tab")
	case char == ' ':
		k.code, k.number = "Space", 32
	case char < utf8.RuneSelf && unicode.IsLetter(char):
		upper := unicode.ToUpper(char)
		k.code, k.number, k.shifted = "Key"+string(upper), int64(upper), char == upper
	case at >= 0:
		k.shifted = strings.ContainsRune(shifted, char)
		if base := plain[at]; base >= '0' && base <= '9' {
			k.code, k.number = "Digit"+string(base), int64(base)
		} else {
			k.code = strings.Fields("Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash")[at]
			k.number = []int64{192, 189, 187, 219, 221, 220, 186, 222, 188, 190, 191}[at]
		}
	}
	return k
}

// parseChord reads a key such as Enter, a, Control+a or Shift++.
func parseChord(text string) (chord, *ipc.Error) {
	var c chord
	for {
		name, rest, found := strings.Cut(text, "+")
		if !found || name == "" || rest == "" {
			break
		}
		modifier, ok := namedKey(strings.TrimSpace(name))
		if !ok || modifierBit(modifier.name) == 0 {
			return c, ipc.Errorf(ipc.InvalidArgument, "%.20q is no modifier.", name).WithHint("The modifiers are Alt, Control, Meta and Shift, as in Control+a.")
		}
		c.modifiers, text = append(c.modifiers, modifier), rest
	}
	if text != " " {
		text = strings.TrimSpace(text)
	}
	var ok bool
	if c.key, ok = namedKey(text); ok {
		return c, nil
	}
	if utf8.RuneCountInString(text) != 1 {
		return c, ipc.Errorf(ipc.InvalidArgument, "There is no key of that name.").
			WithHint("Give one character, or Enter, Tab, Escape, Space, Backspace, Delete, Home, End, PageUp, PageDown, ArrowUp, ArrowDown, ArrowLeft, ArrowRight or F1 to F12. For text, use type.")
	}
	char, _ := utf8.DecodeRuneInString(text)
	switch bits := c.bits(); {
	case bits&modifierBit("Shift") != 0:
		char = unicode.ToUpper(char)
	case bits != 0:
		char = unicode.ToLower(char) // Control+A means the key, not a capital.
	}
	c.key = keyFor(char)
	return c, nil
}

func (c chord) bits() int64 {
	var bits int64
	for _, modifier := range c.modifiers {
		bits |= modifierBit(modifier.name)
	}
	return bits
}
