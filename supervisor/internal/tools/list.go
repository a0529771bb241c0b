package tools

import (
	"cmp"
	"context"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// List is tab_list.
var List = defineJob(Spec{
	Name: "tab_list", Effect: Reads, WindsUp: true, FreshRoots: true,
	Summary: "List sessions, credential names, policy and health.",
}, func(h Host, _ struct{}) (Job, error) {
	return Job{Run: func(context.Context) (Result, error) { return ListResult{h.Pool.Status(), h.providerStatus()}, nil }}, nil
})

// ListResult is the reply of tab_list.
type ListResult struct {
	session.Status
	Provider *providerStatus `json:"provider,omitempty"`
}

type providerStatus struct {
	Kind  string       `json:"kind"`
	Model string       `json:"model"`
	Ready bool         `json:"ready"`
	Error *fault.Error `json:"error,omitempty"`
}

// providerStatus uses no network, so a ready provider may still refuse its key.
func (h Host) providerStatus() *providerStatus {
	if h.Model == nil {
		return nil
	}
	p, err := h.Pool.Settings().Provider, h.Model.Ready()
	return &providerStatus{Kind: p.Kind, Model: p.Model, Ready: err == nil, Error: fault.AsError(err, fault.ProviderFailed)}
}

// Render implements Result.
func (r ListResult) Render(w *Writer) {
	join := func(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }
	if len(r.Sessions) == 0 {
		w.Line("no sessions")
	}
	for _, s := range r.Sessions {
		w.Line("session %s: %s", s.ID, strings.TrimSpace(s.State+" "+cmp.Or(w.filter.Sentence(s.Reason), w.clip(s.URL, maxURLBytes))))
		if own := join(s.AllowedOrigins); s.State == "open" && own != join(r.Policy.AllowedOrigins) {
			w.Line("  allowed origins: %s", own)
		}
		if s.State == "open" && s.Writes != r.Policy.Writes {
			w.Line("  writes: %s", s.Writes)
		}
		if s.HumanInControl {
			w.Line("  a person has control")
		}
	}
	switch b := r.Browser; {
	case b.Error != nil:
		w.Line("browser: %s", b.Error)
	case !b.Running:
		w.Line("browser: %s, not running", cmp.Or(b.Path, b.Mode))
	case b.Sandbox == nil:
		w.Line("browser: %s, running", cmp.Or(b.Path, b.Mode))
	case *b.Sandbox:
		w.Line("browser: %s, running, sandbox on", b.Path)
	default:
		w.Line("browser: %s, running, sandbox off", b.Path)
	}
	if r.Browser.Profile != "" {
		w.Line("profile: %s", r.Browser.Profile)
	}
	if len(r.Browsers) > 0 {
		w.Line("other browsers: %s", join(r.Browsers))
	}
	w.Line("confinement: %s (%s)", r.Confinement.Level, r.Confinement.Detail)
	w.Line("allowed origins: %s", join(r.Policy.AllowedOrigins))
	if len(r.Policy.ResourceOrigins) > 0 {
		w.Line("resource origins: %s", join(r.Policy.ResourceOrigins))
	}
	if r.Policy.Writes != "" {
		w.Line("writes: %s; always allowed: %s", r.Policy.Writes, join(r.Policy.AllowWrites))
	}
	w.Line("script: %s", r.Policy.Script)
	w.Line("upload folders: %s", join(r.Policy.UploadDirs))
	w.Line("credentials: %s", join(r.Credentials))
	if p := r.Provider; p != nil && p.Ready {
		w.Line("provider: %s %s, ready", p.Kind, p.Model)
	} else if p != nil {
		w.Line("provider: %s %s, not ready: %s", p.Kind, p.Model, p.Error)
	}
}
