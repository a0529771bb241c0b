package ipc

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestReplacedProgramRunsFromACopy(t *testing.T) {
	name := filepath.Join(t.TempDir(), "program")
	install := func(word string) {
		t.Helper()
		err := os.WriteFile(name+".new", []byte("#!/bin/sh\nprintf "+word), 0o700)
		if err = errors.Join(err, os.Rename(name+".new", name)); err != nil {
			t.Fatal(err)
		}
	}
	install("old")
	file, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if path, _, err := pathOfProgram(file); path != name || err != nil {
		t.Errorf("before the upgrade: %s, %v", path, err)
	}
	install("new")
	path, release, err := pathOfProgram(file)
	if err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(path).Output(); string(out) != "old" {
		t.Errorf("the copy said %q, %v", out, err)
	}
	release()
	if _, err := os.Stat(filepath.Dir(path)); err == nil {
		t.Error("the copy was left")
	}
}
