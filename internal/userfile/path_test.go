package userfile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// tree makes real/inner, a link to each, and a link to nothing.
func tree(t *testing.T) string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err = errors.Join(err, os.MkdirAll(root+"/real/inner", 0o700), os.Symlink("real", root+"/link"),
		os.Symlink("real/inner", root+"/deep"), os.Symlink("nowhere", root+"/real/dangling")); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestLinksAreFollowedAsFarAsTheyLead(t *testing.T) {
	root := tree(t)
	if got, ok := RealPath(root + "/link/new/file"); !ok || got != root+"/real/new/file" {
		t.Errorf("got %q, %v", got, ok)
	}
	if got, ok := RealPath(root + "/link/dangling/file"); ok || got != "" {
		t.Errorf("a link to nothing gave %q, %v", got, ok)
	}
	t.Chdir(root + "/link")
	for path, want := range map[string]string{
		root + "/link/dangling/file": "/real/dangling/file",
		root + "/deep/..":            "/real",
		"inner":                      "/real/inner",
		"new/file":                   "/real/new/file",
	} {
		if got := NearestRealPath(path); got != root+want {
			t.Errorf("%s leads to %s, want %s", path, got, root+want)
		}
	}
}

func TestWithinGoesByNameAndByIdentity(t *testing.T) {
	root := tree(t)
	for dir, want := range map[string]bool{
		root + "/real": true, root + "/link": true, root + "/real/new": true, root + "/real/new/file": true, "/": true,
		root + "/real/ne": false, root + "/deep": false, "": false,
	} {
		if got := Within(root+"/real/new/file", dir); got != want {
			t.Errorf("within %q: %v", dir, got)
		}
	}
}
