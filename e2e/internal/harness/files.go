package harness

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// PlantFile writes a file, and the folders above it, and returns its path.
func PlantFile(t *testing.T, path, content string, mode fs.FileMode) string {
	t.Helper()
	// A child forked during the write would keep the file busy, and a program could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), mode)); err != nil {
		t.Fatal(err)
	}
	return path
}

// PutFile plants a private file. A relative path starts from the server's working folder.
func (c *Client) PutFile(path, content string) string {
	c.T.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Dir, path)
	}
	return PlantFile(c.T, path, content, 0o600)
}

func ReadSample(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// ShortTempDir is short enough for a server to take as its TMPDIR, and for a socket's path.
func ShortTempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "t")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// ConfigFile writes the files and a config.json beside them, and returns the latter's path.
func ConfigFile(t *testing.T, config string, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		PlantFile(t, filepath.Join(dir, name), content, 0o600)
	}
	return PlantFile(t, filepath.Join(dir, "config.json"), config, 0o600)
}

func PrivateFile(t *testing.T, path string) Reply {
	t.Helper()
	data, err := os.ReadFile(path)
	if info, _ := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("%s: %v, %v", path, info, err)
	}
	return Reply{T: t, Text: string(data)}
}
