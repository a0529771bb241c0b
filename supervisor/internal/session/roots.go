package session

import (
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
