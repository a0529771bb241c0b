package mcp

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

// workspace gives a client the catalog that has the settings of its projects. Editors start a server
// in the home folder, so only their roots tell which those are.
type workspace struct {
	start config.Server
	warn  func(warnings []string)
	// overHTTP says that the client is not the process that started the server.
	overHTTP bool
	name     string
	// base has the server's own settings.
	base  *catalog.Catalog
	moved atomic.Pointer[catalog.Catalog]

	closing sync.Mutex // is held during a move too
	closed  bool

	// These belong to the request whose turn it is.
	roots    []string
	projects []config.Project
}

func (w *workspace) catalog() *catalog.Catalog {
	if moved := w.moved.Load(); moved != nil {
		return moved
	}
	return w.base
}

func (w *workspace) close() error {
	w.closing.Lock()
	defer w.closing.Unlock()
	w.closed = true
	var err error
	if moved := w.moved.Load(); moved != nil {
		err = moved.Close()
	}
	return errors.Join(err, w.base.Close())
}

// follow adopts the settings under the roots. If it fails, nothing has changed, and it may be called again.
func (w *workspace) follow(roots []string) error {
	if slices.Equal(roots, w.roots) {
		return nil
	}
	projects, err := w.start.ProjectsUnder(roots)
	if err == nil && !slices.Equal(projects, w.projects) {
		err = w.move(projects)
	}
	if err != nil {
		return err
	}
	w.roots, w.projects = roots, projects
	w.catalog().SetRoots(roots)
	return nil
}

func (w *workspace) move(projects []config.Project) (err error) {
	w.closing.Lock()
	defer w.closing.Unlock()
	if w.closed {
		return fault.ShuttingDown()
	}
	settings, old := w.start.Settings, w.catalog()
	if len(projects) > 0 {
		// Behind a tunnel anyone can name any folder, and upload_dirs is how an operator says so.
		if settings, err = w.start.With(projects, w.overHTTP && settings.UploadDirsGiven); err != nil {
			return err
		}
	}
	if !old.Has(settings) {
		if old.InUse() {
			return fault.Errorf(fault.PolicyDenied,
				"The client's folders have changed, and with them the project's settings. Nothing was done.").
				WithHint("Close the open sessions with tab_close, then call again. tab_state and tab_export still save them.")
		}
		var next *catalog.Catalog
		if !w.base.Has(settings) {
			if next, err = w.base.Under(settings, w.overHTTP, w.name); err != nil {
				return err
			}
		}
		if left := w.moved.Swap(next); left != nil {
			_ = left.Close() // It has no session to lose.
		}
	}
	if w.warn != nil {
		told := func(warning string) bool { return slices.Contains(w.start.Warnings, warning) }
		w.warn(slices.DeleteFunc(slices.Clone(settings.Warnings), told))
	}
	return nil
}
