package tool

import (
	"cmp"
	"context"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

var list = defineOnCatalog(spec{
	Name:    "tab_list",
	Summary: "List sessions, credential names, policy and health.",
	Effect:  reads,
}, func(c *Catalog, _ struct{}) ([]*session.Turn, handler, error) {
	return nil, func(context.Context) (result, error) { return listResult{c.pool.Status(), c.providerStatus()}, nil }, nil
})

type listResult struct {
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
func (c *Catalog) providerStatus() *providerStatus {
	if c.model == nil {
		return nil
	}
	p, err := c.pool.Settings().Provider, c.model.Ready()
	return &providerStatus{Kind: p.Kind, Model: p.Model, Ready: err == nil, Error: fault.AsError(err, fault.ProviderFailed)}
}

func (r listResult) write(w *writer) {
	join := func(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }
	if len(r.Sessions) == 0 {
		w.line("no sessions")
	}
	for _, s := range r.Sessions {
		w.line("session %s: %s", s.ID, strings.TrimSpace(s.State+" "+cmp.Or(w.vault.RedactSentence(s.Reason), w.clip(s.URL, maxURLBytes))))
		if own := join(s.AllowedOrigins); s.State == "open" && own != join(r.Policy.AllowedOrigins) {
			w.line("  allowed origins: %s", own)
		}
	}
	switch b := r.Browser; {
	case b.Error != nil:
		w.line("browser: %s", b.Error)
	case !b.Running:
		w.line("browser: %s, not running", cmp.Or(b.Path, b.Mode))
	case b.Sandbox == nil:
		w.line("browser: %s, running", cmp.Or(b.Path, b.Mode))
	case *b.Sandbox:
		w.line("browser: %s, running, sandbox on", b.Path)
	default:
		w.line("browser: %s, running, sandbox off", b.Path)
	}
	if r.Browser.Profile != "" {
		w.line("profile: %s", r.Browser.Profile)
	}
	if len(r.Browsers) > 0 {
		w.line("other browsers: %s", join(r.Browsers))
	}
	w.line("confinement: %s (%s)", r.Confinement.Level, r.Confinement.Detail)
	w.line("allowed origins: %s", join(r.Policy.AllowedOrigins))
	if len(r.Policy.ResourceOrigins) > 0 {
		w.line("resource origins: %s", join(r.Policy.ResourceOrigins))
	}
	w.line("script: %s", r.Policy.Script)
	w.line("upload folders: %s", join(r.Policy.UploadDirs))
	w.line("credentials: %s", join(r.Credentials))
	if p := r.Provider; p != nil && p.Ready {
		w.line("provider: %s %s, ready", p.Kind, p.Model)
	} else if p != nil {
		w.line("provider: %s %s, not ready: %s", p.Kind, p.Model, p.Error)
	}
}
