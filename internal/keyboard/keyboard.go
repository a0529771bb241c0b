// Package keyboard reads the names of keys, and says what events a US keyboard sends for them.
// It sends nothing, so the supervisor can judge a name with no browser.
package keyboard

import (
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tabrein/tabrein/internal/fault"
)

// Key is one key of a US keyboard, as its events describe it.
type Key struct {
	Name, Code, Text string
	Number           int64
	Shifted          bool
}

// Chord is a key, with the modifiers that are held for it.
type Chord struct {
	Modifiers []Key
	Key       Key
}

// ModifierBit is a modifier's bit in CDP's input events, and 0 for any other key.
func ModifierBit(name string) int64 {
	return map[string]int64{"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}[name]
}

// ShortcutModifier is the one that a platform's editing shortcuts use.
func ShortcutModifier() string {
	if runtime.GOOS == "darwin" {
		return "Meta"
	}
	return "Control"
}

func namedKey(name string) (Key, bool) {
	lower := strings.ToLower(name)
	aliases := map[string]string{
		"return": "enter", "esc": "escape", "del": "delete", "ctrl": "control", "cmd": "meta", "command": "meta", "option": "alt",
		"up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright",
		"controlormeta": strings.ToLower(ShortcutModifier()), "mod": strings.ToLower(ShortcutModifier()),
	}
	if alias, ok := aliases[lower]; ok {
		lower = alias
	}
	for known, number := range map[string]int64{
		"Backspace": 8, "Tab": 9, "Enter": 13, "Shift": 16, "Control": 17, "Alt": 18, "CapsLock": 20, "Escape": 27,
		"PageUp": 33, "PageDown": 34, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40,
		"Insert": 45, "Delete": 46, "Meta": 91, "ContextMenu": 93,
	} {
		if strings.ToLower(known) != lower {
			continue
		}
		k := Key{Name: known, Code: known, Number: number}
		if ModifierBit(known) != 0 {
			k.Code += "Left"
		}
		if known == "Enter" {
			k.Text = "\r"
		}
		return k, true
	}
	if digits, ok := strings.CutPrefix(lower, "f"); ok {
		if n, err := strconv.Atoi(digits); err == nil && n >= 1 && n <= 12 {
			return Key{Name: "F" + strconv.Itoa(n), Code: "F" + strconv.Itoa(n), Number: int64(111 + n)}, true
		}
	}
	for _, prefix := range []string{"key", "digit"} {
		if rest, ok := strings.CutPrefix(lower, prefix); ok && len(rest) == 1 {
			return KeyFor(rune(rest[0])), true
		}
	}
	if char, ok := map[string]rune{"space": ' ', "plus": '+', "minus": '-'}[lower]; ok {
		return KeyFor(char), true
	}
	return Key{}, false
}

// KeyFor is the key that types the character. One that no US keyboard has gets no code.
func KeyFor(char rune) Key {
	k := Key{Name: string(char), Text: string(char)}
	const plain, shifted = "`-=[]\\;',./0123456789", "~_+{}|:\"<>?)!@#$%^&*("
	switch at := max(strings.IndexRune(plain, char), strings.IndexRune(shifted, char)); {
	case char == '\n':
		k, _ = namedKey("Enter")
	case char == '\t':
		k, _ = namedKey("Tab")
	case char == ' ':
		k.Code, k.Number = "Space", 32
	case char < utf8.RuneSelf && unicode.IsLetter(char):
		upper := unicode.ToUpper(char)
		k.Code, k.Number, k.Shifted = "Key"+string(upper), int64(upper), char == upper
	case at >= 0:
		k.Shifted = strings.ContainsRune(shifted, char)
		if base := plain[at]; base >= '0' && base <= '9' {
			k.Code, k.Number = "Digit"+string(base), int64(base)
		} else {
			k.Code = strings.Fields("Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash")[at]
			k.Number = []int64{192, 189, 187, 219, 221, 220, 186, 222, 188, 190, 191}[at]
		}
	}
	return k
}

// ParseChord reads a key such as Enter, a, Control+a or Shift++.
func ParseChord(text string) (Chord, *fault.Error) {
	var c Chord
	for {
		name, rest, found := strings.Cut(text, "+")
		if !found || name == "" || rest == "" {
			break
		}
		modifier, ok := namedKey(strings.TrimSpace(name))
		if !ok || ModifierBit(modifier.Name) == 0 {
			return c, fault.Errorf(fault.InvalidArgument, "%.20q is no modifier.", name).
				WithHint("The modifiers are Alt, Control, Meta and Shift, as in Control+a.")
		}
		c.Modifiers, text = append(c.Modifiers, modifier), rest
	}
	if text != " " {
		text = strings.TrimSpace(text)
	}
	var ok bool
	if c.Key, ok = namedKey(text); ok {
		return c, nil
	}
	if utf8.RuneCountInString(text) != 1 {
		return c, fault.Errorf(fault.InvalidArgument, "There is no key of that name.").
			WithHint("Give one character, or Enter, Tab, Escape, Space, Backspace, Delete, Home, End, PageUp, PageDown, " +
				"ArrowUp, ArrowDown, ArrowLeft, ArrowRight or F1 to F12. For text, use type.")
	}
	char, _ := utf8.DecodeRuneInString(text)
	switch bits := c.Bits(); {
	case bits&ModifierBit("Shift") != 0:
		char = unicode.ToUpper(char)
	case bits != 0:
		char = unicode.ToLower(char) // Control+A means the key, not a capital.
	}
	c.Key = KeyFor(char)
	return c, nil
}

// Bits is the sum of the modifiers' bits.
func (c Chord) Bits() int64 {
	var bits int64
	for _, modifier := range c.Modifiers {
		bits |= ModifierBit(modifier.Name)
	}
	return bits
}
