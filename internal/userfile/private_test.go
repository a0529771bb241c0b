package userfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func privateDir(t *testing.T, mode os.FileMode) string {
	dir := t.TempDir()
	if err := os.Chmod(dir, mode); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestWritePrivateReplacesWholeOrNotAtAll(t *testing.T) {
	dir := privateDir(t, 0o777)
	path := filepath.Join(dir, "new", "report.json")
	if err := CheckPrivate(path); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Fatalf("the check left %v", left)
	}
	for _, content := range []string{"first", "second"} {
		if err := WritePrivate(path, []byte(content)); err != nil {
			t.Fatal(err)
		}
		if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
			t.Errorf("mode %v", info.Mode())
		}
		_ = os.Chmod(path, 0o644)
	}
	broken := errors.New("broken")
	err := StreamPrivate(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<16))
		return broken
	})
	got, _ := os.ReadFile(path)
	left, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, broken) || string(got) != "second" || len(left) != 1 {
		t.Errorf("after a failed write: %v, %q, %v", err, got, left)
	}
}

func TestWritePrivateRefusesUnsafePlaces(t *testing.T) {
	dir := privateDir(t, 0o700)
	target, pipe := filepath.Join(dir, "target"), filepath.Join(dir, "pipe")
	check(t, syscall.Mkfifo(pipe, 0o600))
	if err := errors.Join(os.WriteFile(target, []byte("kept"), 0o600), os.Symlink(target, filepath.Join(dir, "link"))); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		filepath.Join(dir, "link"):               "is a symlink",
		filepath.Join(privateDir(t, 0o777), "x"): "others can write",
		filepath.Join(target, "x"):               "not a directory",
		filepath.Join(pipe, "x"):                 "not a directory",
		dir:                                      "is a folder",
		dir + "/x/":                              "names no file",
	} {
		for _, err := range []error{CheckPrivate(path), WritePrivate(path, []byte("new"))} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", path, err, want)
			}
		}
	}
	if got, _ := os.ReadFile(target); string(got) != "kept" {
		t.Errorf("the link's target holds %q", got)
	}

	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	if err := checkPlace(root, "target", os.Geteuid()); err != nil {
		t.Errorf("the user's own file: %v", err)
	}
	if err := checkPlace(root, "target", os.Geteuid()+1); err == nil || !strings.Contains(err.Error(), "another user") {
		t.Errorf("another user's file: %v", err)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
