package recorder

import (
	"encoding/json"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const (
	storedVersion = 1
	// maxStoredBytes leaves room for all that a recording has beside its steps.
	maxStoredBytes = 4 * maxBytes
)

type stored struct {
	Version int `json:"version"`
	state
}

// Save returns the recording, free of secrets, for Restore.
func (r *Recorder) Save(start Start, vault *credential.Vault) json.RawMessage {
	return json.RawMessage(encode(stored{storedVersion, r.cleared(start, vault)}, ""))
}

// Restore puts a saved recording in the place of this one. The tabs that are open now take the
// names of the saved ones, in order.
func (r *Recorder) Restore(raw json.RawMessage) error {
	var saved stored
	_ = json.Unmarshal(raw, &struct{ Version *int }{&saved.Version})
	if saved.Version > storedVersion {
		return fault.Errorf(fault.InvalidArgument, "The recording has version %d, and this Tabrein reads %d.", saved.Version, storedVersion).
			WithHint("Use a newer Tabrein.")
	}
	if len(raw) > maxStoredBytes || json.Unmarshal(raw, &saved) != nil || saved.Version != storedVersion || saved.Start == nil {
		return fault.Errorf(fault.InvalidArgument, "The recording is damaged.").WithHint("Start the run again.")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	open, had := r.tabs(), saved.tabs()
	saved.Tabs = had[:min(len(had), len(open))]
	for i := range saved.Tabs {
		saved.Tabs[i].ID = open[i].ID
	}
	r.state, r.bytes = saved.state, len(raw)
	return nil
}
