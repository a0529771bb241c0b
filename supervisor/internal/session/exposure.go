package session

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const (
	exposureVersion = 1
	// profileExposure is the file in a profile's folder, and attachedExposures the folder of those of running browsers.
	profileExposure   = ".tabrein-exposure"
	attachedExposures = "attached"
)

// exposure is whether a browser context has run a caller's script, and which secrets it has taken. For a
// context that outlasts its session it is also in a file, which is only added to, a line at a time, so that
// servers can share it without a lock.
type exposure struct {
	mu   sync.Mutex
	path string
	// keepsScripts is set where a script's page outlasts its session.
	keepsScripts bool
	entries      []exposureEntry
	// searched are the origins whose storage is known to hold no secret.
	searched []string
}

// exposureEntry is a script, or else a secret.
type exposureEntry struct {
	Version int               `json:"version"`
	Script  bool              `json:"script,omitempty"`
	Source  credential.Source `json:"source,omitzero"`
}

// openExposure finds what the session's context has had before, and hides the secrets among that.
func (s *Session) openExposure(ctx context.Context) error {
	e, b := &s.exposure, s.browser
	switch {
	case b.isExclusive():
		e.path = filepath.Join(b.options.DataDir(b.host.stateDir), profileExposure)
	case b.lendsDefaultContext():
		// The browser's own name for the context is the same over every connection.
		name := sha256.Sum256([]byte(b.gate.DefaultContext(ctx)))
		e.path, e.keepsScripts = filepath.Join(b.host.stateDir, attachedExposures, fmt.Sprintf("%x", name[:16])), true
	}
	_, _, err := e.read()
	s.pool.vault.HideSources(e.sources())
	return err
}

// read takes in what other sessions have added.
func (e *exposure) read() (ranScript, tookSecret bool, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var data []byte
	if e.path != "" {
		if data, err = os.ReadFile(e.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return true, true, errExposureFile(err)
		}
	}
	for line := range bytes.Lines(data) {
		var entry exposureEntry
		_ = json.Unmarshal(line, &entry) // What cannot be read counts as a secret.
		if !slices.Contains(e.entries, entry) {
			e.entries = append(e.entries, entry)
		}
	}
	for _, entry := range e.entries {
		ranScript, tookSecret = ranScript || entry.Script, tookSecret || !entry.Script
	}
	return ranScript, tookSecret, nil
}

func (e *exposure) add(entry exposureEntry) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if entry.Version = exposureVersion; slices.Contains(e.entries, entry) {
		return nil
	}
	if e.path != "" && (e.keepsScripts || !entry.Script) {
		if err := appendJSONLine(e.path, entry); err != nil {
			return errExposureFile(err)
		}
	}
	e.entries = append(e.entries, entry)
	return nil
}

func (e *exposure) sources() (sources []credential.Source) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, entry := range e.entries {
		if entry.Source != (credential.Source{}) {
			sources = append(sources, entry.Source)
		}
	}
	return sources
}

func appendJSONLine(path string, value any) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(value), file.Close())
}

func errExposureFile(err error) error {
	return fault.Errorf(fault.ActionFailed, "The note of whether this browser has had a script or a secret cannot be kept: %v.", err).
		WithHint("Free some space, or correct that file's permissions.")
}
