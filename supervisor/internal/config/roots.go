package config

import (
	"path/filepath"
	"slices"
)

// maxRoots bounds how many of a client's roots count.
const maxRoots = 64

// UploadDirsFor returns the upload folders of a client with these roots. They stand in for the
// working folder, under the same rule, and never for folders that the operator gave.
func (s Settings) UploadDirsFor(roots []string) []string {
	if s.UploadDirsGiven || len(roots) == 0 {
		return s.UploadDirs
	}
	var dirs []string
	for _, root := range roots[:min(len(roots), maxRoots)] {
		if root = filepath.Clean(root); filepath.IsAbs(root) && !slices.Contains(dirs, root) {
			dirs = append(dirs, defaultUploadDirs(root)...)
		}
	}
	return dirs
}
