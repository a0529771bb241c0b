package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestGeneratedFilesAreUpToDate(t *testing.T) {
	files, err := generate("..")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, err := os.ReadFile(filepath.Join("..", name)); err != nil || string(got) != want {
			t.Errorf("%s is stale: run go generate ./worker/internal/inject", name)
		}
		if char := nonASCII.FindString(want); char != "" && filepath.Ext(name) == ".js" {
			t.Errorf("%s holds %q, which is not ASCII", name, char)
		}
	}
}

func TestPatternsAreEscapedByCodeUnit(t *testing.T) {
	if got, want := toASCII("/[a…😀]/u"), `/[a\u2026\ud83d\ude00]/u`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
