package tool

import (
	"cmp"
	"context"
	"strings"

	"github.com/tabrein/tabrein/supervisor/internal/session"
)

var list = defineQueued(spec{
	Name:    "tab_list",
	Summary: "List sessions, credential names, policy and health.",
	Effect:  reads,
}, func(pool *session.Pool, _ struct{}) ([]*session.Turn, handler, error) {
	return nil, func(context.Context) (result, error) { return listResult{pool.Status()}, nil }, nil
})

type listResult struct{ session.Status }

func (r listResult) write(w *writer) {
	join := func(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }
	if len(r.Sessions) == 0 {
		w.line("no sessions")
	}
	for _, s := range r.Sessions {
		w.line("session %s: %s", s.ID, strings.TrimSpace(s.State+" "+cmp.Or(s.Reason, w.clip(s.URL, maxURLBytes))))
		if own := join(s.AllowedOrigins); s.State == "open" && own != join(r.Policy.AllowedOrigins) {
			w.line("  allowed origins: %s", own)
		}
	}
	switch b := r.Browser; {
	case b.Error != nil:
		w.line("browser: %s", b.Error)
	case !b.Running:
		w.line("browser: %s, not running", b.Path)
	case *b.Sandbox:
		w.line("browser: %s, running, sandbox on", b.Path)
	default:
		w.line("browser: %s, running, sandbox off", b.Path)
	}
	w.line("confinement: %s (%s)", r.Confinement.Level, r.Confinement.Detail)
	w.line("allowed origins: %s", join(r.Policy.AllowedOrigins))
	if len(r.Policy.ResourceOrigins) > 0 {
		w.line("resource origins: %s", join(r.Policy.ResourceOrigins))
	}
	w.line("script: %s", r.Policy.Script)
	w.line("upload folders: %s", join(r.Policy.UploadDirs))
	w.line("credentials: %s", join(r.Credentials))
}
