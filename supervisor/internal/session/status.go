package session

import (
	"maps"
	"slices"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

// Status is a pool's sessions and health.
type Status struct {
	Sessions []Summary     `json:"sessions"`
	Browser  BrowserStatus `json:"browser"`
	Policy   PolicyStatus  `json:"policy"`
	// Confinement has the level "unknown" until a worker has started.
	Confinement ipc.Confinement `json:"confinement"`
	Credentials []string        `json:"credentials"`
}

// Summary describes one session.
type Summary struct {
	ID             string   `json:"session_id"`
	State          string   `json:"state"`         // opening, open or lost
	URL            string   `json:"url,omitempty"` // of the last snapshot
	AllowedOrigins []string `json:"allowed_origins,omitempty"`
	WorkerPID      int      `json:"worker_pid,omitempty"`
	Reason         string   `json:"reason,omitempty"` // why it was lost
}

// BrowserStatus describes the shared browser.
type BrowserStatus struct {
	Path    string `json:"path,omitempty"`
	Running bool   `json:"running"`
	// PID and Sandbox are set while it runs.
	PID     int        `json:"pid,omitempty"`
	Sandbox *bool      `json:"sandbox,omitempty"`
	Error   *ipc.Error `json:"error,omitempty"`
}

// PolicyStatus is what the operator allows.
type PolicyStatus struct {
	AllowedOrigins  []string `json:"allowed_origins"`
	ResourceOrigins []string `json:"resource_origins"`
	Script          string   `json:"script"`
	UploadDirs      []string `json:"upload_dirs"`
}

// Status starts nothing, and waits for no call.
func (p *Pool) Status() Status {
	status := Status{
		Policy: PolicyStatus{
			AllowedOrigins: p.settings.Policy.Allowed.Strings(), ResourceOrigins: p.settings.Policy.Resources.Strings(),
			Script: p.settings.Script, UploadDirs: p.settings.UploadDirs,
		},
		Confinement: ipc.Confinement{Level: "unknown", Detail: "no worker has started yet"},
		Credentials: p.vault.Names(),
	}
	p.mu.Lock()
	for _, name := range slices.Sorted(maps.Keys(p.slots)) {
		if s := p.slots[name]; s.session != nil || s.lost != nil || s.expected() {
			status.Sessions = append(status.Sessions, s.summary())
		}
	}
	if p.confinement != nil {
		status.Confinement = *p.confinement
	}
	b := p.shared
	p.mu.Unlock()

	if b != nil && b.life.Err() == nil {
		status.Browser = BrowserStatus{Path: b.process.Path, Running: true, PID: b.process.Pid(), Sandbox: &b.process.Sandboxed}
	} else {
		path, err := browser.Find(p.browserOptions())
		status.Browser = BrowserStatus{Path: path, Error: ipc.AsError(err, ipc.BrowserUnavailable)}
	}
	return status
}

func (s *slot) summary() Summary {
	switch open := s.session; {
	case open != nil:
		open.mu.Lock()
		defer open.mu.Unlock()
		return Summary{ID: s.name, State: "open", URL: open.lastURL, AllowedOrigins: open.options.policy.Allowed.Strings(), WorkerPID: open.worker.Pid()}
	case s.lost != nil:
		return Summary{ID: s.name, State: "lost", Reason: s.lost.Message}
	}
	return Summary{ID: s.name, State: "opening"}
}
