package debuglog

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
)

func open(t *testing.T) (l *Log, read func() string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log")
	l, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Close)
	return l, func() string {
		data, _ := os.ReadFile(path)
		return string(data)
	}
}

func TestATextIsRedactedBeforeItIsCut(t *testing.T) {
	l, read := open(t)
	secrets := redact.New()
	secrets.Add(redact.Secret{Name: "pw", Value: "c0rrect-horse-battery-staple"})
	l.Hide(secrets)
	l.message("cdp in", []byte(`{"id":1,"error":{"message":"`+strings.Repeat("x ", maxTextBytes/2-8)+`c0rrect-horse-battery-staple"}}`))
	if got := read(); strings.Contains(got, "c0rrect") || !strings.Contains(got, "«pw»") {
		t.Error(got)
	}
}

func TestAFullLogSaysSoAndGoesOnOnceEmptied(t *testing.T) {
	l, read := open(t)
	_ = l.file.Truncate(maxFileBytes - 1)
	l.Call("first", "", "ok", 0)
	l.Call("second", "", "ok", 0)
	if tail := read()[maxFileBytes-1:]; !strings.HasSuffix(tail, lastLine) || strings.Contains(tail, "second") {
		t.Error(tail)
	}
	_ = l.file.Truncate(0)
	if l.Call("third", "", "ok", 0); !IsLog([]byte(read())) || !strings.Contains(read(), "third") {
		t.Error(read())
	}
}

func TestOnlyALogIsAddedToAndNeverThroughALink(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(
		os.WriteFile("notes", []byte("mine"), 0o644), os.WriteFile("empty", nil, 0o644), os.WriteFile("old", []byte(firstLine), 0o644),
		os.Symlink("old", "soft"), os.Symlink("absent", "dangling"), os.Link("empty", "hard"), os.Symlink(".", "folder"),
	); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"notes", "soft", "dangling", "hard", "folder/notes", ".", "absent/log"} {
		if _, err := Open(name); err == nil {
			t.Errorf("%s was opened", name)
		}
	}
	l, err := Open("old")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	if info, _ := l.file.Stat(); info.Mode().Perm() != 0o600 || info.Size() == 0 {
		t.Errorf("an earlier log has mode %v and %d bytes", info.Mode(), info.Size())
	}
}
