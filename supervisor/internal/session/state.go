package session

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/session/storage"
)

const (
	statePrefix = "state-"
	// stateNameChars of chance keep one client of a server from guessing another's file.
	stateNameChars = 16
)

// State is a session's cookies and storage.
type State = storage.Saved

// State reads the state of the named session, or the only one. It takes no turn, so a call of that
// session may be running, or waiting for it.
func (p *Pool) State(ctx context.Context, name string) (State, error) {
	s, err := p.Peek(name)
	if err != nil {
		return State{}, err
	}
	return s.storage.Save(ctx)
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
	if state, err = s.storage.Save(ctx); err != nil {
		// A browser cannot even read a profile's databases then, and calls that an unknown error.
		if full := s.browser.Process.CheckDisk(); full != nil && fault.HasCode(err, fault.ActionFailed) {
			err = fault.Errorf(fault.LimitExceeded, "The state was not saved: %v.", full).WithHint("Free some space, as with `tabrein prune`.")
		}
		return "", State{}, err
	}
	sum := sha256.Sum256(state.Data)
	if _, err := os.Lstat(s.stateFiles[sum]); err == nil {
		return s.stateFiles[sum], state, nil
	}
	if path, err = s.Save(s.pool.newStateName(".json"), release.Verbatim(state.Data)); err != nil {
		return "", State{}, err
	}
	s.stateFiles[sum] = path
	return path, state, nil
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
		return "", fault.ShuttingDown()
	}
	p.work.Go(func() {
		<-p.life.Done()
		discard()
	})
	return path, nil
}

func (p *Pool) readState(name string) (*storage.State, error) {
	file, err := p.uploadRules().OpenState(name, p.store.Dir(), statePrefix+p.ownerTag)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return storage.Read(file.Name(), file)
}

// CookiesOf returns the cookies of a page that the session may read.
func (s *Session) CookiesOf(url string) (storage.PageCookies, error) { return s.storage.CookiesOf(url) }
