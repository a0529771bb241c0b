package page

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestBundleWritesImportsFirstAndListsExportedFunctions(t *testing.T) {
	bundle, err := Bundle(fstest.MapFS{
		"js/a.js": {Data: []byte("// Comment.\nimport { Z } from './z.js';\n\nconst A = Z;\n/** Doc. */\nexport async function first() {}\nfunction hidden() {}\n")},
		"js/z.js": {Data: []byte("export const Z = 1;\n")},
	})
	if want := "const Z = 1;\nconst A = Z;\nasync function first() {}\nfunction hidden() {}\nreturn {first};"; err != nil || !strings.Contains(bundle, want) {
		t.Errorf("got %v:\n%s", err, bundle)
	}
}

func TestBundleIsASCIIWithoutTypeComments(t *testing.T) {
	bundle, err := Bundle(fstest.MapFS{"js/a.js": {Data: []byte("const f = (/** @type {string} */ a) => /** @type {any} */ (a + '…😀');\n")}})
	if want := `const f = (a) => (a + '\u2026\ud83d\ude00');`; err != nil || !strings.Contains(bundle, want+"\n") {
		t.Errorf("got %v:\n%s", err, bundle)
	}
}

func TestBundleRefusesTwoOfOneName(t *testing.T) {
	for _, source := range []string{"function twin() {}", "export const twin = 1;", "let twin;", "class twin {}"} {
		twin := &fstest.MapFile{Data: []byte(source + "\n")}
		if _, err := Bundle(fstest.MapFS{"js/a.js": twin}, fstest.MapFS{"js/b.js": twin}); err == nil || !strings.Contains(err.Error(), "twin") {
			t.Errorf("%s: got %v", source, err)
		}
	}
}
