package session

import (
	"path/filepath"
	"slices"

	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

// Under returns a pool for the same client under other settings. It hides p's secrets, and finds its files.
func (p *Pool) Under(settings config.Settings) (moved *Pool, err error) {
	store, err := openStore(settings)
	if err != nil {
		return nil, err
	}
	if settings.StateDir == p.settings.StateDir {
		moved, err = p.Fork(settings)
	} else {
		moved, err = NewPool(settings, p.host.worker) // Browsers belong with their profiles.
	}
	if err != nil {
		return nil, err
	}
	moved.store, moved.ownerTag = store, p.ownerTag
	moved.vault.Join(p.vault.Redactor)
	for _, key := range p.settings.Keys() {
		moved.vault.Reserve(key.Source)
	}
	return moved, nil
}

// SetRoots says which folders the client works in.
func (p *Pool) SetRoots(roots []string) { p.roots.Store(new(p.settings.UploadDirsFor(roots))) }

func (p *Pool) uploadDirs() []string {
	if dirs := p.roots.Load(); dirs != nil {
		return *dirs
	}
	return p.settings.UploadDirs
}

// locate makes a call's path absolute. A client that started us elsewhere means its own first root.
func (p *Pool) locate(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	base := p.settings.WorkDir
	if dirs := p.uploadDirs(); !p.settings.UploadDirsGiven && len(dirs) > 0 && !slices.ContainsFunc(dirs, func(dir string) bool { return userfile.Within(base, dir) }) {
		base = dirs[0]
	}
	return filepath.Join(base, name)
}
