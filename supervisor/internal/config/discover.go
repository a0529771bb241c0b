package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
)

const (
	projectFolder = ".tabrein"
	fileName      = "config.json"
)

// discoverLayers reads the layers that nobody named, from the lowest to the highest.
func discoverLayers(workDir, configFile string) ([]layer, error) {
	variables, err := variableLayer(os.Environ(), workDir)
	if err != nil {
		return nil, err
	}
	user, err := userLayer()
	if err != nil {
		return nil, err
	}
	root, found := findProject(workDir)
	// A file given by --config is trusted, even if it is the project's own.
	if !found || userfile.Same(projectFile(root), configFile) {
		return []layer{variables, user}, nil
	}
	project, err := projectLayer(root, "")
	return []layer{variables, user, project}, err
}

// userDir holds the user's file and what they trust. No setting can move it.
func userDir() (string, error) {
	// Go ignores this variable on macOS, where people who set it expect it to hold too.
	base := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(base) {
		// A relative folder would lie in the project, which could then trust itself.
		home := os.Getenv("HOME")
		if !filepath.IsAbs(home) {
			return "", invalid("There is no home folder to keep settings in.").WithHint("Set HOME or XDG_CONFIG_HOME.")
		}
		base = filepath.Join(home, configFolder())
	}
	return filepath.Join(base, "tabrein"), nil
}

// configFolder is the system's place for a user's settings, within their home.
func configFolder() string {
	if runtime.GOOS == "darwin" {
		return "Library/Application Support"
	}
	return ".config"
}

func userLayer() (layer, error) {
	none := layer{name: FromUser}
	dir, err := userDir()
	if err != nil {
		return none, nil //nolint:nilerr // without a home there is no such file
	}
	path := filepath.Join(dir, fileName)
	switch _, err := os.Lstat(path); {
	case isAbsent(err):
		return none, nil
	case errors.Is(err, fs.ErrPermission):
		// After su or sudo -u, HOME may still be someone else's.
		none.warnings = []string{fmt.Sprintf("%s was not looked for: its folder is closed to this user.", path)}
		return none, nil
	}
	file, err := readRegular(path)
	if err != nil {
		return none, err
	}
	return fileLayer(FromUser, file, dir)
}

// findProject returns the nearest folder with a project file: workDir, or one above it within its
// repository. The home folder, and a folder that everyone can write, are nobody's project. Without a
// file it returns where one belongs: the repository's top, or else workDir.
func findProject(workDir string) (root string, found bool) {
	workDir = userfile.NearestRealPath(workDir)
	for dir := workDir; ; {
		if mayHaveProjectFile(dir) {
			return dir, true
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, false
		}
		above := filepath.Dir(dir)
		info, err := os.Stat(above)
		if above == dir || err != nil || info.Mode().Perm()&0o002 != 0 || isHome(above) || isHome(dir) {
			return workDir, false
		}
		dir = above
	}
}

// mayHaveProjectFile also holds for a project's folder that cannot be looked into, since it may hide a list of origins.
func mayHaveProjectFile(dir string) bool {
	_, err := os.Lstat(projectFile(dir))
	if err != nil && !isAbsent(err) {
		_, err = os.Lstat(filepath.Join(dir, projectFolder))
	}
	return err == nil
}

func projectFile(root string) string { return filepath.Join(root, projectFolder, fileName) }

// projectLayer reads a project's file. With a reason, even a trusted one gives only the keys that may narrow.
func projectLayer(root, limitedBecause string) (layer, error) {
	file, err := readRegular(projectFile(root))
	if err != nil {
		return layer{}, err
	}
	state, err := trustIn(file)
	if err != nil {
		return layer{}, err
	}
	if state == trusted && limitedBecause == "" {
		return fileLayer(FromProject, file, root)
	}
	l := layer{name: FromProject, file: file.Path, untrusted: true}
	var ignored []string
	heeded := func(k key) bool {
		return k.harmless || state == trusted && (k.name == "script" || k.name == "require_confinement")
	}
	if l.entries, ignored, err = rootOf(file, root).settings(heeded); len(ignored) > 0 {
		why, cure := "is not trusted", " Read it, then run `tabrein config trust`."
		switch state {
		case changed:
			why = "has changed since it was trusted"
		case trusted:
			why, cure = limitedBecause, ""
		}
		l.warnings = []string{fmt.Sprintf("%s %s, so these keys are ignored: %s.%s", file.Path, why, strings.Join(ignored, ", "), cure)}
	}
	return l, err
}

// readRegular refuses a device or a pipe: a cloned link to /dev/stdin would eat the client's messages.
func readRegular(path string) (*jsonfile.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, at(path, invalid("This is not a regular file.").WithHint("Remove it, or put a JSON file of settings there."))
	}
	return jsonfile.Read(path, maxFileBytes)
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func isHome(dir string) bool { return userfile.Same(dir, os.Getenv("HOME")) }

// firstLink returns path's folder or path itself if that is a symlink, which a clone could point anywhere.
func firstLink(path string) (link string, found bool) {
	for _, part := range []string{filepath.Dir(path), path} {
		if _, err := os.Readlink(part); err == nil {
			return part, true
		}
	}
	return "", false
}
