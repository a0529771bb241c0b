package session

import (
	"maps"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
	"github.com/tabrein/tabrein/supervisor/internal/session/instance"
)

// Status is a pool's sessions and health.
type Status struct {
	Sessions []Summary              `json:"sessions"`
	Browser  instance.BrowserStatus `json:"browser"`
	// Browsers are the names that tab_open may give.
	Browsers []string     `json:"browsers,omitempty"`
	Policy   PolicyStatus `json:"policy"`
	// Confinement has the level "unknown" until a worker has started.
	Confinement protocol.Confinement `json:"confinement"`
	Credentials []string             `json:"credentials"`
}

// Summary describes one session.
type Summary struct {
	ID             string      `json:"session_id"`
	State          string      `json:"state"`         // opening, open or lost
	URL            string      `json:"url,omitempty"` // of the last snapshot
	AllowedOrigins []string    `json:"allowed_origins,omitempty"`
	Writes         writes.Mode `json:"writes,omitempty"`
	Profile        string      `json:"profile,omitempty"`
	WorkerPID      int         `json:"worker_pid,omitempty"`
	Reason         string      `json:"reason,omitempty"` // why it was lost
	HumanInControl bool        `json:"human_in_control,omitempty"`
}

// PolicyStatus is what the operator allows.
type PolicyStatus struct {
	AllowedOrigins  []string    `json:"allowed_origins"`
	ResourceOrigins []string    `json:"resource_origins"`
	Script          string      `json:"script"`
	UploadDirs      []string    `json:"upload_dirs"`
	Writes          writes.Mode `json:"writes,omitempty"`
	AllowWrites     []string    `json:"allow_writes,omitempty"`
}

// Status starts nothing, and waits for no call.
func (p *Pool) Status() Status {
	usual := p.settings.Browser
	usual.Enclosed = p.settings.Writes != writes.Allow
	status := Status{
		Policy: PolicyStatus{
			AllowedOrigins: p.settings.Policy.Allowed.Strings(), ResourceOrigins: p.settings.Policy.Resources.Strings(),
			Script: p.settings.Script, UploadDirs: p.uploadDirs(), Writes: p.settings.Writes, AllowWrites: p.settings.AllowWrites,
		},
		Confinement: p.browsers.Confinement(), Browser: p.browsers.Status(usual, p.log),
		Credentials: p.vault.Names(), Browsers: p.browserNames(),
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(p.slots)) {
		if s := p.slots[name]; s.session != nil || s.lost != nil || s.expected() {
			status.Sessions = append(status.Sessions, s.summary())
		}
	}
	return status
}

func (s *slot) summary() Summary {
	switch open := s.session; {
	case open != nil:
		return Summary{
			ID: s.name, State: "open", URL: open.URL(), WorkerPID: open.instance.Worker.Pid(),
			AllowedOrigins: open.options.Policy.Allowed.Strings(), Profile: open.options.Browser.Profile, Writes: open.options.Writes,
			HumanInControl: open.control.isPersons(),
		}
	case s.lost != nil:
		return Summary{ID: s.name, State: "lost", Reason: s.lost.Message}
	}
	return Summary{ID: s.name, State: "opening"}
}
