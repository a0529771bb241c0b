//go:build components

package watch_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestComponentAxeFindsNothingInThePage(t *testing.T) {
	t.Parallel()
	packages, _ := filepath.Abs("../components/testdata/node_modules")
	audit := func(p person) {
		_ = os.Symlink(packages, filepath.Join(p.Dir, "node_modules")) // It is there from the first audit on.
		p.Must("tab_audit", Obj{"kind": "accessibility"}).Has("no findings")
	}
	watchAndHelp(t, audit)
	workWithTasks(t, audit)
}
