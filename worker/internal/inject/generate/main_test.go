package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGeneratedFilesAreUpToDate(t *testing.T) {
	files, err := generate("..")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, err := os.ReadFile(filepath.Join("..", name)); err != nil || string(got) != want {
			t.Errorf("%s is stale: run go generate ./worker/internal/inject", name)
		}
		if char := nonASCII.FindString(want); char != "" && filepath.Ext(name) == ".js" {
			t.Errorf("%s holds %q, which is not ASCII", name, char)
		}
	}
}

func TestPatternsAreEscapedByCodeUnit(t *testing.T) {
	if got, want := toASCII("/[a…😀]/u"), `/[a\u2026\ud83d\ude00]/u`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStubsFollowTheJSDoc(t *testing.T) {
	dir := t.TempDir()
	for name, source := range map[string]string{
		"index.js": "export {\n  move,\n} from './a.js';\n",
		"a.js": `/** @typedef {'up' | 'far_down'} Way */
/** @typedef {{url: string}} Link @go protocol.Link */
/**
 * Moves.
 * @param {Element} el @param {{way: Way, by?: Int}} how
 * @returns {Promise<{links: Link[],
 *   at: [number, number] | null}>}
 */
export async function move(el, how) {}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	code, err := stubs(dir)
	for _, want := range []string{
		"func Move(el Node, way Way, by int) Call[MoveResult]", `By int ` + "`" + `json:"by,omitzero"`,
		"Links []protocol.Link", "At *[2]float64", `WayFarDown Way = "far_down"`,
	} {
		if err != nil || !strings.Contains(strings.Join(strings.Fields(code), " "), want) {
			t.Errorf("no %s (%v) in:\n%s", want, err, code)
		}
	}
}
