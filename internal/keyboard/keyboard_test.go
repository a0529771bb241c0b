package keyboard

import (
	"fmt"
	"testing"
)

func TestChordsReadAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"Enter": `0 "Enter" Enter 13`, "esc": `0 "Escape" Escape 27`, "f5": `0 "F5" F5 116`, "Space": `0 " " Space 32`, " ": `0 " " Space 32`,
		"A": `0 "A" KeyA 65`, "ctrl+A": `2 "a" KeyA 65`, "Control + Shift + z": `10 "Z" KeyZ 90`, "KeyQ": `0 "q" KeyQ 81`,
		"+": `0 "+" Equal 187`, "Control++": `2 "+" Equal 187`, "?": `0 "?" Slash 191`, "!": `0 "!" Digit1 49`, "é": `0 "é"  0`,
		"Shift+KeyA": `8 "A" KeyA 65`, "Shift+Digit3": `8 "#" Digit3 51`, "Shift+/": `8 "?" Slash 191`, "Shift+é": `8 "É"  0`,
		"ShiftRight+Comma": `8 "<" Comma 188`, "Numpad7": `0 "7" Numpad7 103`, "MetaRight": `0 "Meta" MetaRight 92`, "F24": `0 "F24" F24 135`,
	} {
		c, err := ParseChord(text)
		if got := fmt.Sprintf("%d %q %s %d", c.Bits(), c.Key.Name, c.Key.Code, c.Key.Number); err != nil || got != want {
			t.Errorf("%q is %s, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"Entr", "a+b", "Control+", "F25", "Key1", "DigitA", "hello"} {
		if _, err := ParseChord(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
