package exposure

import (
	"bytes"
	"encoding/json"
	"errors"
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
	version = 1
	// profileFile is the file in a profile's folder, and attachedFolder the folder of those of running browsers.
	profileFile    = ".tabrein-exposure"
	attachedFolder = "attached"
)

// history is whether a browser context has run a caller's script, and which secrets it has taken. For a
// context that outlasts its session it is also in a file, which is only added to, a line at a time, so that
// servers can share it without a lock.
type history struct {
	mu   sync.Mutex
	path string
	// inUsersBrowser is set where a script's page outlasts its session too.
	inUsersBrowser bool
	entries        []entry
}

// entry is a script, or else a secret.
type entry struct {
	Version int               `json:"version"`
	Script  bool              `json:"script,omitempty"`
	Source  credential.Source `json:"source,omitzero"`
}

// read takes in what other sessions have added.
func (h *history) read() (ranScript, tookSecret bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var data []byte
	if h.path != "" {
		if data, err = os.ReadFile(h.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return true, true, errFile(err)
		}
	}
	for line := range bytes.Lines(data) {
		var e entry
		_ = json.Unmarshal(line, &e) // What cannot be read counts as a secret.
		if !slices.Contains(h.entries, e) {
			h.entries = append(h.entries, e)
		}
	}
	for _, e := range h.entries {
		ranScript, tookSecret = ranScript || e.Script, tookSecret || !e.Script
	}
	return ranScript, tookSecret, nil
}

func (h *history) add(e entry) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if e.Version = version; slices.Contains(h.entries, e) {
		return nil
	}
	if h.path != "" && (h.inUsersBrowser || !e.Script) {
		if err := appendJSONLine(h.path, e); err != nil {
			return errFile(err)
		}
	}
	h.entries = append(h.entries, e)
	return nil
}

func (h *history) sources() (sources []credential.Source) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range h.entries {
		if e.Source != (credential.Source{}) {
			sources = append(sources, e.Source)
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

func errFile(err error) error {
	return fault.Errorf(fault.ActionFailed, "The note of whether this browser has had a script or a secret cannot be kept: %v.", err).
		WithHint("Free some space, or correct that file's permissions.")
}
