package printable

import "testing"

func TestNothingIsLeftForATerminalToObey(t *testing.T) {
	const text = "é\x1b[2J\u009b\r\n\t\u202e\u200d\"x"
	if got, want := Strip(text), "é[2J\n\t\u200d\"x"; got != want {
		t.Errorf("Strip gave %q, want %q", got, want)
	}
	if got, want := Escape(text), `é\x1b[2J\u009b\r\n\t\u202e\u200d"x`; got != want {
		t.Errorf("Escape gave %q, want %q", got, want)
	}
}
