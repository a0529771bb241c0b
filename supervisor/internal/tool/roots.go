package tool

import (
	"bytes"

	"github.com/tabrein/tabrein/supervisor/internal/config"
)

// Has reports whether the catalog runs under those settings.
func (c *Catalog) Has(settings config.Settings) bool {
	return c.pool.Settings().Fingerprint() == settings.Fingerprint()
}

// Under returns a catalog for the same client under the settings of its project. It must be closed before c.
// A client of the HTTP server keeps the chat of its name, and any other gets that of the project's folder.
func (c *Catalog) Under(settings config.Settings, overHTTP bool, name string) (*Catalog, error) {
	pool, err := c.pool.Under(settings)
	if err != nil {
		return nil, err
	}
	moved, err := catalogOn(c.life, pool)
	switch {
	case err != nil:
	case !overHTTP:
		moved.SetClient("folder " + settings.WorkDir)
	case name != "":
		moved.SetClient("http " + name)
	}
	return moved, err
}

// Refuse is Admit for a call that fails before it begins.
func (c *Catalog) Refuse(err error) *Call { return &Call{catalog: c, err: err} }

// SetRoots makes a client's folders the upload folders, unless the operator gave some.
func (c *Catalog) SetRoots(roots []string) { c.pool.SetRoots(roots) }

// WantsRoots reports whether a call is worth a round trip, for a client that cannot announce a change of its roots.
func (c *Catalog) WantsRoots(name string, args []byte) bool {
	switch name {
	case "tab_open", "tab_navigate", "tab_list", "tab_script", "task_start":
		return true
	}
	return name == "tab_act" && !c.pool.Settings().UploadDirsGiven && bytes.Contains(args, []byte("files"))
}
