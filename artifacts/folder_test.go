package artifacts

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string, limits Limits) *Store {
	t.Helper()
	s, err := Open(dir, limits)
	check(t, err)
	return s
}

func newStore(t *testing.T, limits Limits) *Store {
	t.Helper()
	return open(t, filepath.Join(t.TempDir(), "state", "artifacts"), limits)
}

func folder(t *testing.T, s *Store) *Folder {
	f := s.Folder("main")
	t.Cleanup(func() { check(t, f.Close()) })
	return f
}

func write(t *testing.T, f *Folder, name, text string) string {
	t.Helper()
	path, err := f.Write(name, []byte(text))
	check(t, err)
	return path
}

func dir(t *testing.T, f *Folder, name string) string {
	t.Helper()
	path, err := f.Dir(name)
	check(t, err)
	return path
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Lstat(path)
	check(t, err)
	if info.Mode() != want {
		t.Errorf("%s: mode %v, want %v", path, info.Mode(), want)
	}
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	wantMode(t, path, 0o600)
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s: got %.40q, %v, want %.40q", path, got, err, want)
	}
}

func wantEntries(t *testing.T, path string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(path)
	check(t, err)
	var got []string
	for _, e := range entries {
		got = append(got, e.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

func TestFoldersArePrivateUniqueAndMadeOnFirstUse(t *testing.T) {
	s := newStore(t, Limits{})
	label := "../a b\n" + strings.Repeat("x", 1000)
	a, b := s.Folder(label), s.Folder(label)
	defer a.Close()
	defer b.Close()
	check(t, s.Folder("unused").Close())
	if exists(filepath.Dir(s.Dir())) {
		t.Fatal("the store was made before its first use")
	}
	wantFile(t, write(t, a, "a.txt", "x"), "x")
	for _, path := range []string{s.Dir(), dir(t, a, ""), dir(t, a, "sub"), dir(t, a, "sub")} {
		wantMode(t, path, fs.ModeDir|0o700)
	}
	if path := dir(t, a, ""); path == dir(t, b, "") || filepath.Dir(path) != s.Dir() || !strings.Contains(path, "_a-b-x") {
		t.Errorf("got folders %s and %s", path, dir(t, b, ""))
	}
}

func TestWriteNeverOverwrites(t *testing.T) {
	f := folder(t, newStore(t, Limits{}))
	var wg sync.WaitGroup
	for i := range 3 {
		wg.Go(func() {
			for _, name := range []string{"a.png", "b.tar.gz", "c"} {
				path, err := f.Write(name, []byte(strconv.Itoa(i)))
				if got, _ := os.ReadFile(path); string(got) != strconv.Itoa(i) {
					t.Errorf("%s: got %q, %v", path, got, err)
				}
			}
		})
	}
	wg.Wait()
	wantEntries(t, dir(t, f, ""), "a-2.png", "a-3.png", "a.png", "b-2.tar.gz", "b-3.tar.gz", "b.tar.gz", "c", "c-2", "c-3")
}

func TestHostileNamesStayInTheFolder(t *testing.T) {
	s := newStore(t, Limits{})
	for name, want := range map[string]string{
		"../x": "x", `..\..\x`: "x", "/a/b/": "b", "": "file", "..": "file", ".bashrc": "bashrc", "-rf": "rf",
		"a\x00\n\x1b\xff.txt": "a____.txt", "a\u202efdp.exe": "a_fdp.exe", "Résumé (1).pdf": "Résumé (1).pdf",
		"[7 button Pay].txt": "_7 button Pay].txt", "a［ ７： Pay］": "a_ ７： Pay］", "report [2024] [draft].pdf": "report [2024] [draft].pdf",
		strings.Repeat("界", 1000) + ".pdf": strings.Repeat("界", 65) + ".pdf",
		"a." + strings.Repeat("x", 1000):   "a." + strings.Repeat("x", 198),
	} {
		f := folder(t, s)
		home := dir(t, f, "")
		if got := write(t, f, name, "written"); got != filepath.Join(home, want) {
			t.Errorf("%.20q was written to %s", name, got)
		}
		for i := range 2 {
			src := filepath.Join(dir(t, f, "incoming"), "guid")
			check(t, os.WriteFile(src, []byte(strconv.Itoa(i)), 0o644))
			got, err := f.Adopt(src, "../downloads", name)
			check(t, err)
			if filepath.Dir(got) != filepath.Join(home, "downloads") || exists(src) {
				t.Errorf("%.20q was moved to %s", name, got)
			}
			wantFile(t, got, strconv.Itoa(i))
		}
		wantFile(t, filepath.Join(home, "downloads", want), "0")
	}
}

func TestLinksAndOutsideFilesAreLeftAlone(t *testing.T) {
	f := folder(t, newStore(t, Limits{}))
	home, outside := dir(t, f, ""), filepath.Join(t.TempDir(), "kept")
	in := func(name string) string { return filepath.Join(home, name) }
	inside := write(t, f, "inside", "mine")
	check(t, os.WriteFile(outside, []byte("theirs"), 0o600))
	check(t, os.Link(outside, in("hard")))
	check(t, syscall.Mkfifo(in("pipe"), 0o600))
	for name, target := range map[string]string{"out": outside, "near": "inside", "self": ".", "away": filepath.Dir(outside)} {
		check(t, os.Symlink(target, in(name)))
	}

	for _, name := range []string{"out", "near", "hard"} {
		write(t, f, name, "x")
		check(t, f.Append(name, []byte("x")))
	}
	for _, name := range []string{"self", "away", "inside"} {
		_, made := f.Dir(name)
		_, moved := f.Adopt(inside, name, "x")
		if made == nil || moved == nil {
			t.Errorf("%s passed as a folder: %v, %v", name, made, moved)
		}
	}
	for _, src := range []string{
		outside, in("out"), in("near"), in("hard"), in("pipe"), in("self/inside"), in("away/kept"), in("missing"), home, "inside",
	} {
		if got, err := f.Adopt(src, "", "x"); err == nil {
			t.Errorf("%s was moved to %s", src, got)
		}
	}
	wantFile(t, outside, "theirs")
	moved, err := f.Adopt(inside, "", "x")
	check(t, err)
	wantFile(t, moved, "mine")
}

func TestFullDiskLeavesNothingPartial(t *testing.T) {
	s := newStore(t, Limits{})
	f := folder(t, s)
	check(t, f.Append("log", []byte("one")))
	s.write = func(file *os.File, data []byte) (int, error) {
		n, _ := file.Write(data[:2])
		return n, &fs.PathError{Op: "write", Path: file.Name(), Err: syscall.ENOSPC}
	}
	_, err := f.Write("a.png", []byte("picture"))
	for _, err := range []error{err, f.Append("log", []byte("lost"))} {
		if !errors.Is(err, ErrFull) || !strings.Contains(err.Error(), "free some space") {
			t.Errorf("got %v", err)
		}
	}
	s.write = (*os.File).Write
	check(t, f.Append("log", []byte("two\n")))
	wantEntries(t, dir(t, f, ""), "log")
	wantFile(t, filepath.Join(dir(t, f, ""), "log"), "one\ntwo\n")
}

func TestLogKeepsOneOlderFile(t *testing.T) {
	f := folder(t, newStore(t, Limits{}))
	line := func(s string) string { return strings.Repeat(s, MaxLogBytes/2-1) + "\n" }
	for _, s := range []string{"a", "b", "c", "d", "e"} {
		check(t, f.Append("audit.jsonl", []byte(line(s))))
	}
	if f.Append("audit.jsonl", []byte("a\nb")) == nil || f.Append("audit.jsonl", bytes.Repeat([]byte("x"), MaxLogBytes)) == nil {
		t.Error("an entry of two lines, or over the limit, was taken")
	}
	home := dir(t, f, "")
	wantEntries(t, home, "audit.jsonl", "audit.jsonl.1")
	wantFile(t, filepath.Join(home, "audit.jsonl.1"), line("c")+line("d"))
	wantFile(t, filepath.Join(home, "audit.jsonl"), line("e"))
}

func TestCloseKeepsFilesAndRemovesAnEmptyFolder(t *testing.T) {
	s := newStore(t, Limits{})
	used, empty := folder(t, s), folder(t, s)
	path := write(t, used, "a", "x")
	dir(t, empty, "incoming")
	check(t, errors.Join(used.Close(), empty.Close()))
	if _, err := empty.Write("late", nil); !errors.Is(err, ErrClosed) {
		t.Errorf("a write after Close gave %v", err)
	}
	wantFile(t, path, "x")
	wantEntries(t, s.Dir(), filepath.Base(filepath.Dir(path)))
}

func TestSessionGoesOnAfterTheStoreIsDeleted(t *testing.T) {
	s := newStore(t, Limits{})
	f := folder(t, s)
	check(t, f.Append("log", []byte("before")))
	check(t, os.RemoveAll(s.Dir()))
	check(t, f.Append("log", []byte("after")))
	wantFile(t, filepath.Join(filepath.Dir(write(t, f, "a", "x")), "log"), "after\n")
}
