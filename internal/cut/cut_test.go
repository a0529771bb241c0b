package cut

import (
	"slices"
	"strings"
	"testing"
)

func TestCutKeepsWhatFollowed(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []Part
	}{
		"bytes":                {Bytes("aé bcd", 2), []Part{{Text: "a", After: "é bcd"}, {}}},
		"characters":           {Chars("aé bcd", 3), []Part{{Text: "aé", After: " bcd"}, {}}},
		"what fits":            {Chars("aé b", 4), []Part{{Text: "aé b"}}},
		"a cut of a cut":       {Chars(Chars("abcdefgh", 6), 3), []Part{{Text: "ab", After: "cdefgh"}, {}}},
		"a mark counts as one": {Chars(Chars("abcdefgh", 3)+"x", 4), []Part{{Text: "ab", After: "cdefgh"}, {Text: "x"}}},
		"a long rest":          {Bytes(strings.Repeat("a", 9000), 1), []Part{{Text: "a", After: strings.Repeat("a", Context)}, {}}},
		"both sides":           {"b…⟦63:78⟧y", []Part{{Text: "b", After: "c"}, {Before: "x", Text: "y"}}},
		"a page's lookalike":   {"a…⟦7 button⟧ …⟦6:⟧ …⟦", []Part{{Text: "a…⟦7 button⟧ …⟦6:⟧ …⟦"}}},
	} {
		if got := Parts(c.text); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestLenIsWhatAReaderSees(t *testing.T) {
	if got := Len(Bytes("abcdef", 2) + "x"); got != len("ab…x") {
		t.Errorf("got %d", got)
	}
}
