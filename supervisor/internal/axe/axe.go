// Package axe finds axe-core on the user's disk, and installs it through the user's npm. It must never run it.
package axe

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
)

const (
	maxBytes = 4 << 20
	// wanted is the major version whose API the audit uses.
	wanted = "axe-core@4"
)

// folder is where Install puts the package.
func folder() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "tabrein", "axe"), err
}

// sourceIn returns "" unless the folder's packages have the library.
func sourceIn(dir string) string {
	source := userfile.Head(filepath.Join(dir, "node_modules", "axe-core", "axe.min.js"), maxBytes+1)
	if len(source) > maxBytes || !bytes.HasPrefix(source, []byte("/*! axe v")) {
		return ""
	}
	return string(source)
}

// Source returns the copy that Install made, or else that of the first project which has one, as Node.js would find it.
func Source(projects []string) (string, error) {
	if dir, err := folder(); err == nil {
		if source := sourceIn(dir); source != "" {
			return source, nil
		}
	}
	for _, dir := range projects {
		// A folder that all may write to, such as /tmp, belongs to no project.
		for last := ""; dir != last && !isShared(dir); last, dir = dir, filepath.Dir(dir) {
			if source := sourceIn(dir); source != "" {
				return source, nil
			}
		}
	}
	return "", fault.Errorf(fault.ActionFailed, "An accessibility audit needs axe-core, which was not found.").
		WithHint("Run `tabrein setup --axe`, or add axe-core to the project with npm.")
}

func isShared(dir string) bool {
	info, err := os.Stat(dir)
	return err != nil || info.Mode().Perm()&0o002 != 0
}

// Install gets the package, or its latest release, and returns its folder. What npm says goes to out.
func Install(ctx context.Context, out io.Writer) (string, error) {
	dir, err := folder()
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		npm := exec.CommandContext(ctx, "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", wanted)
		npm.Dir, npm.Stdout, npm.Stderr = dir, out, out
		err = npm.Run()
	}
	if err == nil && sourceIn(dir) == "" {
		err = os.ErrNotExist
	}
	if err != nil {
		return "", fault.Errorf(fault.ActionFailed, "axe-core was not installed: %v.", err).
			WithHint("Check that `npm view axe-core` works, then run this again.")
	}
	return dir, nil
}
