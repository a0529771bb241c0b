package artifacts

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	holdEnv = "ARTIFACTS_TEST_HOLD"
	// picture is the name of a file that expires.
	picture = "capture-120000.000.png"
)

// TestMain doubles as another process that holds a folder until it is killed.
func TestMain(m *testing.M) {
	store := os.Getenv(holdEnv)
	if store == "" {
		os.Exit(m.Run())
	}
	s, err := Open(store, Limits{})
	if err != nil {
		panic(err)
	}
	f := s.Folder("other")
	defer f.Close()
	path, err := f.Write(picture, []byte("x"))
	if err != nil {
		panic(err)
	}
	fmt.Println(path)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// backdate ages a file and its folder.
func backdate(t *testing.T, path string, age time.Duration) {
	t.Helper()
	then := time.Now().Add(-age)
	check(t, errors.Join(os.Chtimes(path, then, then), os.Chtimes(filepath.Dir(path), then, then)))
}

// finished leaves a closed session's file.
func finished(t *testing.T, s *Store, size int, age time.Duration) string {
	t.Helper()
	f := s.Folder("done")
	path := write(t, f, picture, strings.Repeat("x", size))
	check(t, f.Close())
	backdate(t, path, age)
	return path
}

func TestUnsafeStoreFolderIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(string) error{
		"is a symlink": func(path string) error { return os.Symlink(t.TempDir(), path) },
		"is a file":    func(path string) error { return os.WriteFile(path, nil, 0o600) },
		"writable by others": func(path string) error {
			return errors.Join(os.Mkdir(path, 0o700), os.Chmod(path, 0o770))
		},
	} {
		path := filepath.Join(t.TempDir(), "store")
		early := open(t, path, Limits{})
		check(t, spoil(path))
		_, atOpen := Open(path+"/", Limits{})
		_, atUse := folder(t, early).Write("a", nil)
		for _, err := range []error{atOpen, atUse} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
	s := newStore(t, Limits{})
	s.uid++
	if _, err := folder(t, s).Write("a", nil); err == nil || !strings.Contains(err.Error(), "another user") {
		t.Errorf("got %v for another user's folder", err)
	}
}

func TestFirstUseRemovesOnlyOurExpiredFolders(t *testing.T) {
	const old = DefaultMaxAge + time.Hour
	s := newStore(t, Limits{})
	expired, recent, edited := finished(t, s, 1, old), finished(t, s, 1, DefaultMaxAge-time.Hour), finished(t, s, 1, old)
	check(t, os.WriteFile(edited, []byte("new"), 0o600))
	foreign, linked := filepath.Join(s.Dir(), "my_own_projects", "a"), filepath.Join(t.TempDir(), "a")
	check(t, os.Mkdir(filepath.Dir(foreign), 0o700))
	for _, path := range []string{foreign, linked} {
		check(t, os.WriteFile(path, nil, 0o600))
		backdate(t, path, old)
	}
	check(t, os.Symlink(filepath.Dir(linked), filepath.Join(s.Dir(), folderName("link"))))

	dir(t, folder(t, open(t, s.Dir(), Limits{})), "")

	for path, want := range map[string]bool{filepath.Dir(expired): false, recent: true, edited: true, foreign: true, linked: true} {
		if exists(path) != want {
			t.Errorf("%s: exists is %v", path, !want)
		}
	}
}

func TestOldestFoldersMakeRoom(t *testing.T) {
	s := newStore(t, Limits{MaxBytes: 1000})
	newer, oldest, older := finished(t, s, 300, time.Hour), finished(t, s, 300, 3*time.Hour), finished(t, s, 300, 2*time.Hour)
	f := folder(t, s)
	write(t, f, "a", strings.Repeat("x", 300))
	if exists(oldest) || !exists(older) {
		t.Fatalf("after a write: oldest %v, older %v", exists(oldest), exists(older))
	}
	src := filepath.Join(dir(t, f, "incoming"), "guid")
	check(t, os.WriteFile(src, make([]byte, 300), 0o600))
	_, err := f.Adopt(src, "", "b")
	check(t, err)
	if exists(older) || !exists(newer) {
		t.Fatalf("after a download: older %v, newer %v", exists(older), exists(newer))
	}
}

func TestOpenFoldersFillTheStoreUntilClosed(t *testing.T) {
	s := newStore(t, Limits{MaxBytes: 1000})
	first, second := folder(t, s), folder(t, s)
	held := write(t, first, picture, strings.Repeat("x", 1000))
	if _, err := second.Write(picture, []byte("x")); !errors.Is(err, ErrFull) {
		t.Fatalf("got %v", err)
	}
	check(t, second.Append("log", []byte("still audited")))
	check(t, first.Close())
	if _, err := second.Write(picture, make([]byte, 1001)); !errors.Is(err, ErrFull) || !exists(held) {
		t.Fatalf("a file that can never fit gave %v; the older file exists: %v", err, exists(held))
	}
	write(t, second, picture, "x")
	if exists(held) {
		t.Error("the closed folder was kept")
	}
}

func TestAnotherProcessKeepsItsFolderUntilItDies(t *testing.T) {
	store := newStore(t, Limits{}).Dir()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), holdEnv+"="+store)
	stdin, err := cmd.StdinPipe()
	check(t, err)
	defer stdin.Close()
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	held := strings.TrimSpace(line)
	backdate(t, held, 2*DefaultMaxAge)

	dir(t, folder(t, open(t, store, Limits{})), "")
	wantFile(t, held, "x")

	check(t, cmd.Process.Kill())
	_ = cmd.Wait()
	dir(t, folder(t, open(t, store, Limits{})), "")
	if exists(held) {
		t.Error("a dead process's folder was kept")
	}
}
