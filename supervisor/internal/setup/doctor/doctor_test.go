package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestStateFolderThatAServerRefusesFails(t *testing.T) {
	dir := t.TempDir()
	if got := stateFolder(dir); got.Status != OK {
		t.Fatalf("an empty folder: %+v", got)
	}
	if err := os.Symlink(t.TempDir(), filepath.Join(dir, "sessions")); err != nil {
		t.Fatal(err)
	}
	if got := stateFolder(dir); got.Status != Failed || !strings.Contains(got.Detail, "is a symlink") {
		t.Errorf("got %+v", got)
	}
}

func TestFailureWithoutAHintHasARemedy(t *testing.T) {
	if got := failure("browser", errors.New("broken")); got.Remedy == "" {
		t.Errorf("got %+v", got)
	}
}
