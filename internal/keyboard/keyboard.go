// Package keyboard reads the names of keys, and says what events a US keyboard sends for them.
// It sends nothing, so the supervisor can judge a name with no browser.
package keyboard

import (
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tabrein/tabrein/internal/fault"
)

// Key is one key of a US keyboard, as its events describe it.
type Key struct {
	Name, Code, Text string
	Number, Location int64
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
	k, ok := usLayout().byName[strings.ToLower(name)]
	return k, ok
}

// Shift is the key that is held for a Shifted one.
func Shift() Key { return usLayout().byName["shift"] }

// KeyFor is the key that types the character. One that no US keyboard has gets no code.
func KeyFor(char rune) Key {
	if k, ok := usLayout().byChar[char]; ok {
		return k
	}
	return Key{Name: string(char), Text: string(char)}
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
	isNamed, bits := false, c.Bits()
	if c.Key, isNamed = namedKey(text); !isNamed {
		if utf8.RuneCountInString(text) != 1 {
			return c, fault.Errorf(fault.InvalidArgument, "There is no key of that name.").
				WithHint("Give one character, or a key's name or code, such as Enter, Tab, Escape, Space, Backspace, PageDown, " +
					"ArrowUp, F5, KeyA, Numpad1 or ShiftRight. For text, use type.")
		}
		char, _ := utf8.DecodeRuneInString(text)
		switch {
		case bits&ModifierBit("Shift") != 0:
			char = unicode.ToUpper(char)
		case bits != 0:
			char = unicode.ToLower(char) // Control+A means the key, not a capital.
		}
		c.Key = KeyFor(char)
	}
	if shifted, ok := usLayout().shifted[c.Key.Code]; ok && bits&ModifierBit("Shift") != 0 {
		c.Key = shifted
	}
	return c, nil
}

// Types reports whether the chord puts a character into a field.
func (c Chord) Types() bool {
	return c.Key.Text != "" && c.Bits()&^ModifierBit("Shift") == 0
}

// Command is what a chord has the browser do with the clipboard.
type Command string

// The commands.
const (
	Copy  Command = "copy"
	Cut   Command = "cut"
	Paste Command = "paste"
)

// NoCommand is an editing command that always succeeds and, with no value, does nothing. A key event that carries it
// reaches the page as it is, and the browser does not go on to the key's own command.
const NoCommand = "defaultParagraphSeparator"

// ClipboardCommand returns the command of a key's Number under the modifiers' bits, on any platform; "" if it has none.
func ClipboardCommand(number, bits int64) Command {
	const insertKey, deleteKey = 45, 46
	shift := ModifierBit("Shift")
	isShortcut := bits == ModifierBit("Control") || bits == ModifierBit("Meta")
	switch {
	case isShortcut && (number == 'C' || number == insertKey):
		return Copy
	case isShortcut && number == 'X', bits == shift && number == deleteKey:
		return Cut
	case number == 'V' && bits&(ModifierBit("Control")|ModifierBit("Meta")) != 0 && bits&ModifierBit("Alt") == 0,
		bits == shift && number == insertKey:
		return Paste
	}
	return ""
}

// IsPlainPaste reports whether a chord that pastes leaves the formatting out.
func (c Chord) IsPlainPaste() bool { return c.Key.Name == "V" }

// Bits is the sum of the modifiers' bits.
func (c Chord) Bits() int64 {
	var bits int64
	for _, modifier := range c.Modifiers {
		bits |= ModifierBit(modifier.Name)
	}
	return bits
}
