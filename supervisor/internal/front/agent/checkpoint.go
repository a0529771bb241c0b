package agent

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
)

const (
	checkpointVersion  = 1
	maxCheckpointBytes = 256 << 20
)

// Checkpoint is a file that one run holds. It has the session's cookies, so it is private.
type Checkpoint struct {
	// Path is absolute.
	Path string
	lock *userfile.Claim
}

// stored is a checkpoint's content. R is release.JSON when it is written.
type stored[R any] struct {
	Version int    `json:"version"`
	Terms   *Terms `json:"policy"`
	Run     R      `json:"run"`
}

// OpenCheckpoint takes the checkpoint at path, which need not exist, until Close or the end of the process.
func OpenCheckpoint(path string) (*Checkpoint, error) {
	err := userfile.CheckPrivate(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	var lock *userfile.Claim
	if err == nil {
		lock, err = userfile.TakeClaim(path)
	}
	switch {
	case errors.Is(err, userfile.ErrLocked):
		return nil, fault.Errorf(fault.InvalidArgument, "Another run is using the checkpoint %s.", path).
			WithHint("Wait for it to end, or name another file.")
	case err != nil:
		return nil, fault.Errorf(fault.InvalidArgument, "The checkpoint cannot be kept: %v.", err).
			WithHint("Name a file in a folder of your own.")
	}
	return &Checkpoint{Path: path, lock: lock}, nil
}

// NewCheckpoint takes a new checkpoint in a folder of Tabrein's own.
func NewCheckpoint(dir string) (*Checkpoint, error) {
	return OpenCheckpoint(filepath.Join(dir, time.Now().UTC().Format("20060102-150405-")+strings.ToLower(rand.Text()[:6])+".json"))
}

// Close lets another run take the checkpoint.
func (c *Checkpoint) Close() { c.lock.Release() }

// Vacant refuses a file that a new run must not replace: any but the checkpoint of a run that has
// finished, or has sent nothing.
func (c *Checkpoint) Vacant() error {
	if info, err := os.Stat(c.Path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	s, _, err := c.Load()
	switch {
	case err != nil:
		return fault.AsError(err, fault.InvalidArgument).WithHint("It was left as it is. Give --checkpoint another file.")
	case s.Ending == nil && len(s.Consent.Inputs)+len(s.Consent.Sent)+len(s.Pending) > 0:
		return fault.Errorf(fault.InvalidArgument, "%s holds a run that has not finished, and starting again could repeat what it did.", c.Path).
			WithHint("Go on with --resume, or remove the file.")
	}
	return nil
}

// Load returns the run, ready to go on, and the terms that it ran under.
func (c *Checkpoint) Load() (*State, Terms, error) {
	data, err := c.read()
	if err != nil {
		return nil, Terms{}, err
	}
	var header struct{ Version int }
	if json.Unmarshal(data, &header) == nil && header.Version > checkpointVersion {
		return nil, Terms{}, fault.Errorf(fault.InvalidArgument, "%s has version %d, and this Tabrein reads up to %d.",
			c.Path, header.Version, checkpointVersion).
			WithHint("Update Tabrein.")
	}
	var file stored[json.RawMessage]
	var s State
	if json.Unmarshal(data, &file) != nil || file.Version < 1 || file.Terms == nil ||
		json.Unmarshal(file.Run, &s) != nil || s.Check() != nil || len(s.History) == 0 {
		return nil, Terms{}, fault.Errorf(fault.InvalidArgument, "%s is not a checkpoint, or is damaged.", c.Path).
			WithHint("Name a file that --checkpoint wrote.")
	}
	s.resume()
	return &s, *file.Terms, nil
}

func (c *Checkpoint) read() ([]byte, error) {
	file, err := os.Open(c.Path)
	var info fs.FileInfo
	var data []byte
	if err == nil {
		defer file.Close()
		info, err = file.Stat()
	}
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(file, maxCheckpointBytes))
	}
	switch {
	case err != nil:
		return nil, fault.Errorf(fault.InvalidArgument, "The checkpoint cannot be read: %v.", err).
			WithHint("Name a file that --checkpoint wrote.")
	case info.Mode().Perm()&0o077 != 0:
		// It names programs and credentials, so one that came with a clone must not pass.
		return nil, fault.Errorf(fault.InvalidArgument, "%s is not private, as a checkpoint is.", c.Path).
			WithHint("If a run of yours wrote it, run chmod 600 on it.")
	}
	return data, nil
}

// Save is on the disk when it returns. It keeps no picture, and no secret that the filter knows.
func (c *Checkpoint) Save(s *State, terms Terms, filter release.Filter) error {
	kept := *s
	kept.History = s.History.withoutImages()
	run, err := json.Marshal(&kept)
	var data []byte
	if err == nil {
		data, err = json.Marshal(stored[release.JSON]{Version: checkpointVersion, Terms: &terms, Run: filter.Stored(run)})
	}
	if err == nil && len(data) >= maxCheckpointBytes {
		return fault.Errorf(fault.LimitExceeded, "The checkpoint would be over %d MiB, so the run stops.", maxCheckpointBytes>>20).
			WithHint("Split the task.")
	}
	if err == nil {
		err = userfile.WritePrivate(c.Path, append(data, '\n'))
	}
	if err != nil {
		return fault.Errorf(fault.ActionFailed, "The checkpoint was not saved, so the run stops: %v.", err).
			WithHint("Remove the cause, then go on with --resume.")
	}
	return nil
}
