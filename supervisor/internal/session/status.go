package session

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

// Status is a pool's sessions and health.
type Status struct {
	Sessions []Summary     `json:"sessions"`
	Browser  BrowserStatus `json:"browser"`
	// Browsers are the names that tab_open may give.
	Browsers []string     `json:"browsers,omitempty"`
	Policy   PolicyStatus `json:"policy"`
	// Confinement has the level "unknown" until a worker has started.
	Confinement protocol.Confinement `json:"confinement"`
	Credentials []string             `json:"credentials"`
}

// Summary describes one session.
type Summary struct {
	ID             string   `json:"session_id"`
	State          string   `json:"state"`         // opening, open or lost
	URL            string   `json:"url,omitempty"` // of the last snapshot
	AllowedOrigins []string `json:"allowed_origins,omitempty"`
	Profile        string   `json:"profile,omitempty"`
	WorkerPID      int      `json:"worker_pid,omitempty"`
	Reason         string   `json:"reason,omitempty"` // why it was lost
}

// BrowserStatus describes the browser that a session gets unless it names another.
type BrowserStatus struct {
	Mode    string `json:"mode"`
	Profile string `json:"profile,omitempty"`
	Path    string `json:"path,omitempty"`
	Running bool   `json:"running"`
	// PID and Sandbox are set while it runs, if they are known.
	PID     int          `json:"pid,omitempty"`
	Sandbox *bool        `json:"sandbox,omitempty"`
	Error   *fault.Error `json:"error,omitempty"`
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
			Script: p.settings.Script, UploadDirs: p.uploadDirs(),
		},
		Confinement: protocol.Confinement{Level: "unknown", Detail: "no worker has started yet"},
		Credentials: p.vault.Names(), Browsers: p.browserNames(),
	}
	p.mu.Lock()
	for _, name := range slices.Sorted(maps.Keys(p.slots)) {
		if s := p.slots[name]; s.session != nil || s.lost != nil || s.expected() {
			status.Sessions = append(status.Sessions, s.summary())
		}
	}
	p.mu.Unlock()

	p.host.mu.Lock()
	if p.host.confinement != nil {
		status.Confinement = *p.host.confinement
	}
	b := p.host.running(p.settings.Browser)
	p.host.mu.Unlock()
	status.Browser = describeBrowser(p.settings.Browser, b)
	return status
}

func describeBrowser(o browser.Options, b *shared) BrowserStatus {
	status := BrowserStatus{Mode: cmp.Or(o.Mode, "launch"), Profile: o.Profile, Running: b != nil && b.isUp()}
	switch {
	case status.Running:
		status.Path, status.PID = b.process.Path, b.process.Pid()
		if !o.IsExternal() {
			status.Sandbox = &b.process.Sandboxed
		}
	case o.Mode != browser.ModeAttach:
		var err error
		status.Path, err = browser.Find(o)
		status.Error = fault.AsError(err, fault.BrowserUnavailable)
	}
	return status
}

func (s *slot) summary() Summary {
	switch open := s.session; {
	case open != nil:
		open.mu.Lock()
		defer open.mu.Unlock()
		return Summary{ID: s.name, State: "open", URL: open.lastURL, AllowedOrigins: open.options.policy.Allowed.Strings(), Profile: open.options.browser.Profile, WorkerPID: open.worker.Pid()}
	case s.lost != nil:
		return Summary{ID: s.name, State: "lost", Reason: s.lost.Message}
	}
	return Summary{ID: s.name, State: "opening"}
}
