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

func TestBundleRefusesTwoFunctionsOfOneName(t *testing.T) {
	twin := &fstest.MapFile{Data: []byte("function twin() {}\n")}
	if _, err := Bundle(fstest.MapFS{"js/a.js": twin}, fstest.MapFS{"js/b.js": twin}); err == nil || !strings.Contains(err.Error(), "twin") {
		t.Errorf("got %v", err)
	}
}
