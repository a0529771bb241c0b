package e2e

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// plantFile writes a file, and the folders above it, and returns its path.
func plantFile(t *testing.T, path, content string, mode fs.FileMode) string {
	t.Helper()
	// A child forked during the write would keep the file busy, and a program could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), mode)); err != nil {
		t.Fatal(err)
	}
	return path
}

// putFile plants a private file. A relative path starts from the server's working folder.
func (c *client) putFile(path, content string) string {
	c.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.dir, path)
	}
	return plantFile(c.t, path, content, 0o600)
}

func readSample(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// shortTempDir is short enough for a server to take as its TMPDIR, and for a socket's path.
func shortTempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "t")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func entriesOf(dir string) []string {
	entries, _ := filepath.Glob(filepath.Join(dir, "*"))
	return entries
}

// configFile writes the files and a config.json beside them, and returns the latter's path.
func configFile(t *testing.T, config string, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		plantFile(t, filepath.Join(dir, name), content, 0o600)
	}
	return plantFile(t, filepath.Join(dir, "config.json"), config, 0o600)
}
