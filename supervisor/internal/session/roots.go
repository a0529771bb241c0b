package session

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/guard/upload"
)

// SetRoots says which folders the client works in.
func (p *Pool) SetRoots(roots []string) { p.roots.Store(new(p.settings.UploadDirsFor(roots))) }

func (p *Pool) uploadDirs() []string {
	if dirs := p.roots.Load(); dirs != nil {
		return *dirs
	}
	return p.settings.UploadDirs
}

// ScriptFolders are the folders whose npm packages may run in a page: none, if the operator allows no scripts.
func (s *Session) ScriptFolders() []string {
	if s.pool.settings.Script == "off" {
		return nil
	}
	if s.pool.settings.UploadDirsGiven {
		return []string{s.pool.settings.WorkDir}
	}
	return append([]string{s.pool.settings.WorkDir}, s.pool.uploadDirs()...)
}

// ReadPicture returns a PNG that a caller has named.
func (s *Session) ReadPicture(name string) ([]byte, error) {
	return s.pool.uploadRules().ReadPicture(name, s.pool.store.Dir(), protocol.MaxEarlierBytes)
}

// UploadBases are the real paths of the folders that an export names its uploads from, the best first.
func (s *Session) UploadBases() (bases []string) {
	rules := s.pool.uploadRules()
	home, _ := os.UserHomeDir()
	for _, dir := range append([]string{rules.Base}, rules.Dirs...) {
		if info, err := os.Stat(dir); err == nil && !info.IsDir() {
			dir = filepath.Dir(dir)
		}
		// A path from the home folder, or from above it, is this machine's too.
		if dir != "" && !userfile.Within(home, dir) {
			bases = append(bases, userfile.NearestRealPath(dir))
		}
	}
	return bases
}

func (p *Pool) uploadRules() upload.Rules {
	s := p.settings
	rules := upload.Rules{Dirs: p.uploadDirs(), Named: s.UploadDirs, Base: s.WorkDir, Vault: p.vault}
	rules.BrowserDirs = []string{s.Browser.UserDataDir}
	rules.IsOwn = func(path string) bool { return userfile.Within(path, s.StateDir) || p.browsers.Owns(path) }
	for _, o := range s.Browsers {
		rules.BrowserDirs = append(rules.BrowserDirs, o.UserDataDir)
	}
	// A client that started us elsewhere means its own first root.
	holdsWorkDir := func(dir string) bool { return userfile.Within(s.WorkDir, dir) }
	if !s.UploadDirsGiven && len(rules.Dirs) > 0 && !slices.ContainsFunc(rules.Dirs, holdsWorkDir) {
		rules.Base = rules.Dirs[0]
	}
	return rules
}
