package clip

import "testing"

func TestCutsFallBetweenCharactersAndAreMarked(t *testing.T) {
	const text = "ab界界c" // 5 characters, 9 bytes
	for limit, want := range map[int][4]string{
		0: {"…", "…", "…", ""},
		2: {"ab…", "ab…", "…", "ab"},
		4: {"ab界界…", "ab…", "a…", "ab"},
		5: {text, "ab界…", "ab…", "ab界"},
		8: {text, "ab界界…", "ab界…", "ab界界"},
		9: {text, text, text, text},
	} {
		if got := [4]string{Chars(text, limit), Bytes(text, limit), Fit(text, limit), Head(text, limit)}; got != want {
			t.Errorf("at %d: got %q, want %q", limit, got, want)
		}
	}
}
