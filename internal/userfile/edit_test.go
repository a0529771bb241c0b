package userfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func appendX(old []byte) ([]byte, error) { return append([]byte("x"), old...), nil }

func wantFile(t *testing.T, path, content string, mode os.FileMode) {
	t.Helper()
	got, _ := os.ReadFile(path)
	info, err := os.Lstat(path)
	if left, _ := os.ReadDir(filepath.Dir(path)); err != nil || string(got) != content || info.Mode() != mode || len(left) != 1 {
		t.Errorf("%s holds %q (%v, %v) among %v; want %q", path, got, info, err, left, content)
	}
}

func TestChangesAtOnceAreAllKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if _, err := Edit(path, 100, appendX); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	wantFile(t, path, strings.Repeat("x", 8), 0o600)
}

func TestLinkAndModeStayAndAFailureChangesNothing(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "file"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.WriteFile(path, []byte("a"), 0o600), os.Chmod(path, 0o664), os.Symlink(path, link)); err != nil {
		t.Fatal(err)
	}
	if changed, err := Edit(link, 2, appendX); !changed || err != nil {
		t.Fatal(changed, err)
	}
	wantFile(t, path, "xa", 0o664)

	for want, change := range map[string]func([]byte) ([]byte, error){
		"limit of its size": appendX,
		"refused":           func([]byte) ([]byte, error) { return []byte("b"), errors.New("refused") },
	} {
		if changed, err := Edit(link, 2, change); changed || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, %v; want %q", changed, err, want)
		}
		wantFile(t, path, "xa", 0o664)
	}
	_, err := Edit(link, 2, func([]byte) ([]byte, error) { return []byte("b"), os.WriteFile(path, []byte("by"), 0o600) })
	if err == nil || !strings.Contains(err.Error(), "another program") {
		t.Errorf("an editor's change: %v", err)
	}
	wantFile(t, path, "by", 0o664)
}

func TestWaitForAHeldFolderEnds(t *testing.T) {
	dir := t.TempDir()
	first, err1 := os.Open(dir)
	second, err2 := os.Open(dir)
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	if !lockFolder(first, 0) || lockFolder(second, lockPoll) {
		t.Error("a free folder was refused, or a held one was given")
	}
	first.Close()
	if !lockFolder(second, 0) {
		t.Error("a released folder was refused")
	}
}
