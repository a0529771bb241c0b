package browser

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tabrein/tabrein/artifacts"
)

// diskInterval is how often a profile's disk is looked at. The browser writes cookies every 30 s,
// and does not try again those that failed.
const diskInterval = 5 * time.Second

// UnsavedError says that a browser could not write its profile. The browser itself tells nobody.
type UnsavedError struct {
	label string
	cause error
}

func (e *UnsavedError) Error() string {
	return fmt.Sprintf("%s may have lost its newest cookies and storage: %v", e.label, e.cause)
}

// watchDisk returns, once the browser has exited, the first sign that its profile's disk was full.
func (p *Process) watchDisk() (full error) {
	tick := time.NewTicker(diskInterval)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			full = cmp.Or(full, p.CheckDisk())
		case <-p.exited:
			return full
		}
	}
}

// stopSaving is end for a browser with a profile. The disk is tried before its exit too, which frees some room.
func (p *Process) stopSaving() error {
	cause := artifacts.CheckRoom(p.profile.dir, 0)
	if killed := p.end(); killed {
		cause = cmp.Or(cause, fmt.Errorf("its browser had not finished writing after %v", p.grace))
	}
	if cause = cmp.Or(cause, <-p.diskWasFull, artifacts.CheckRoom(p.profile.dir, 0)); cause != nil {
		return &UnsavedError{p.profile.label, cause}
	}
	return nil
}

// CheckDisk says whether the disk of the browser's profile, if it has one, is full.
func (p *Process) CheckDisk() error {
	if p.profile == nil {
		return nil
	}
	return artifacts.CheckFree(p.profile.dir, 0)
}
