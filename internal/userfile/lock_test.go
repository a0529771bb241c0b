package userfile

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestOneHolderAtATimeAndNothingIsLeft(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	first, err := TakeClaim(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := TakeClaim(path); !errors.Is(err, ErrLocked) {
		t.Errorf("a second holder got %v", err)
	}
	first.Release()

	var holders atomic.Int32
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for range 200 {
				lock, err := TakeClaim(path)
				if errors.Is(err, ErrLocked) {
					continue
				} else if err != nil {
					t.Error(err)
					return
				}
				holders.Add(1)
				if _, err := os.Stat(lock.file.Name()); err != nil || holders.Add(-1) != 0 {
					t.Errorf("the lock is shared, or its file is gone: %v", err)
				}
				lock.Release()
			}
		})
	}
	all.Wait()
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestFileOfADeadHolderIsTakenOver(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	dead, err := TakeClaim(path)
	if err != nil {
		t.Fatal(err)
	}
	dead.file.Close()
	next, err := TakeClaim(path)
	if err != nil {
		t.Fatal(err)
	}
	next.Release()
}
