package userfile

import (
	"os"
	"path/filepath"
)

// RealPath follows every link in an absolute path whose last parts may not exist yet. It fails on a
// link that leads nowhere, so it suits a guard that grants.
func RealPath(path string) (string, bool) {
	if resolved, sure := resolve(path); sure {
		return resolved, true
	}
	return "", false
}

// NearestRealPath makes path absolute and follows the links that it can. Any other keeps its own name.
func NearestRealPath(path string) string {
	// Before Abs, which would take "link/.." for nothing, and after, for the working folder's links.
	path, _ = resolve(path)
	if abs, err := filepath.Abs(path); err == nil && abs != path {
		path, _ = resolve(abs)
	}
	return path
}

func resolve(path string) (_ string, sure bool) {
	missing, sure := "", true
	for ; ; path, missing = filepath.Dir(path), filepath.Join(filepath.Base(path), missing) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(resolved, missing), sure
		}
		if path == filepath.Dir(path) {
			return filepath.Join(path, missing), false
		}
		if _, err := os.Lstat(path); err == nil {
			sure = false
		}
	}
}

// Within reports whether a resolved path is dir or lies under it. It goes by name, which holds for
// a folder that is yet to be made, and by identity, since one folder can have two spellings or be
// mounted twice. Nothing is within "".
func Within(path, dir string) bool {
	if dir == "" {
		return false
	}
	for ; path != dir; path = filepath.Dir(path) {
		if Same(path, dir) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

// Same reports whether two paths lead to one file that exists.
func Same(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
