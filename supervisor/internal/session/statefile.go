package session

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/session/storage"
)

const (
	statePrefix = "state-"
	// stateNameChars of chance keep one client of a server from guessing another's file.
	stateNameChars = 16
)

type stateFile struct {
	path string
	sum  [sha256.Size]byte
}

// SetOwner keeps the pool's state files from the pools of other owners, and theirs from it. It must
// come before the first call.
func (p *Pool) SetOwner(owner string) {
	sum := sha256.Sum256([]byte(owner))
	p.ownerTag = hex.EncodeToString(sum[:8]) + "-"
}

func (p *Pool) newStateName(extension string) string {
	return statePrefix + p.ownerTag + strings.ToLower(rand.Text()[:stateNameChars]) + extension
}

// SaveState writes State to a private file, or names the file that has that very state already.
func (s *Session) SaveState(ctx context.Context) (path string, state State, err error) {
	if state, err = s.state(ctx); err != nil {
		// A browser cannot even read a profile's databases then, and calls that an unknown error.
		if full := s.browser.process.CheckDisk(); full != nil && fault.HasCode(err, fault.ActionFailed) {
			err = fault.Errorf(fault.LimitExceeded, "The state was not saved: %v.", full).WithHint("Free some space, as with `tabrein prune`.")
		}
		return "", State{}, err
	}
	sum := sha256.Sum256(state.Data)
	if i := slices.IndexFunc(s.stored.files, func(f stateFile) bool { return f.sum == sum && exists(f.path) }); i >= 0 {
		return s.stored.files[i].path, state, nil
	}
	if path, err = s.Save(s.pool.newStateName(".json"), state.Data); err != nil {
		return "", State{}, err
	}
	s.stored.files = append(s.stored.files, stateFile{path, sum})
	return path, state, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// AdoptState checks a state, and keeps it at a path that tab_open accepts until the pool closes.
func (p *Pool) AdoptState(data []byte) (path string, err error) {
	if _, err := storage.Read("the saved state", bytes.NewReader(data)); err != nil {
		return "", err
	}
	folder := p.store.Folder("state")
	path, err = folder.Write(p.newStateName(".tmp"), data) // so that a full store takes it, and a crash does not leave it
	discard := func() {
		_ = os.Remove(path)
		_ = folder.Close()
	}
	if err != nil {
		discard()
		return "", fault.Errorf(fault.ActionFailed, "The state was not saved: %v.", err).WithHint("Free some space, or give another --state-dir.")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		discard()
		return "", errShutDown()
	}
	p.work.Go(func() {
		<-p.life.Done()
		discard()
	})
	return path, nil
}

// readState reads a file that tab_state wrote, or one under upload_dirs. It follows no symlink.
func (p *Pool) readState(name string) (*storage.State, error) {
	if strings.TrimSpace(name) == "" || strings.ContainsRune(name, 0) {
		return nil, fault.Errorf(fault.InvalidArgument, "storage_state is no path.").WithHint("Give the path that tab_state returned.")
	}
	path := p.locate(name)
	root, parts, err := p.placeOfState(path)
	if err != nil {
		return nil, err
	}
	file, err := openBeneath(root, parts, path)
	if fault.HasCode(err, fault.PolicyDenied) {
		return nil, fault.AsError(err, fault.PolicyDenied).WithHint("Give the real file's path.")
	}
	if err != nil {
		return nil, fault.AsError(err, fault.InvalidArgument).WithHint("Check the path. If the file was removed, sign in and save again.")
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, fault.Errorf(fault.InvalidArgument, "%.500q is not a regular file.", path).WithHint("Give the path of a state file.")
	}
	return storage.Read(path, file)
}

// placeOfState returns the folder that vouches for path, and the names below it.
func (p *Pool) placeOfState(path string) (root string, parts []string, err error) {
	deny := func(why, hint string) (string, []string, error) {
		return "", nil, fault.Errorf(fault.PolicyDenied, "storage_state %.500q %s.", path, why).WithHint("%s", hint)
	}
	// Downloads are in a folder further down, so no page can name a file here.
	if session, name := filepath.Split(path); filepath.Dir(filepath.Clean(session)) == p.store.Dir() && strings.HasPrefix(name, statePrefix+p.ownerTag) {
		return p.store.Dir(), []string{filepath.Base(session), name}, nil
	}
	root, parts = p.uploadRoot(path)
	switch resolved := filepath.Join(root, filepath.Join(parts...)); {
	case root == "":
		return deny("is neither from tab_state nor under upload_dirs", "The operator can add its folder with --upload-dir.")
	case slices.ContainsFunc(parts, func(part string) bool { return strings.HasPrefix(part, ".") }):
		return deny("is hidden, or in a hidden folder", "The operator can name that folder itself with --upload-dir.")
	case p.owns(resolved), p.vault.IsSource(resolved):
		return deny("is Tabrein's own, or holds credentials", "Give a file that tab_state or Playwright wrote.")
	}
	return root, parts, nil
}
