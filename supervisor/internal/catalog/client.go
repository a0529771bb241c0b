package catalog

import (
	"bytes"
	"cmp"
	"crypto/rand"

	"github.com/tabrein/tabrein/supervisor/internal/config"
)

// HTTPToken reads the bearer token of the HTTP server.
func (c *Catalog) HTTPToken() (string, error) {
	return c.pool.Settings().ReadHTTPToken(c.pool.Vault())
}

// Fork returns a catalog for another client, with its own settings, sessions and secrets. It shares
// browser processes with c, and ends when c does, if not before.
func (c *Catalog) Fork(settings config.Settings) (*Catalog, error) {
	pool, err := c.pool.Fork(settings)
	if err != nil {
		return nil, err
	}
	return c.child(pool, "")
}

// ForClient is Fork for a client of the HTTP server. Only the same name finds its files and its chat again.
func (c *Catalog) ForClient(name string) (*Catalog, error) {
	pool, err := c.pool.Fork(c.Settings())
	if err != nil {
		return nil, err
	}
	pool.Vault().Join(c.pool.Vault().Redactor)
	pool.SetOwner(cmp.Or(name, rand.Text()))
	return c.child(pool, httpIdentity(name))
}

func httpIdentity(name string) string {
	if name == "" {
		return ""
	}
	return "http " + name
}

// Under returns a catalog for the same client under the settings of its project. It must be closed before c.
// A client of the HTTP server keeps the chat of its name, and any other gets that of the project's folder.
func (c *Catalog) Under(settings config.Settings, overHTTP bool, name string) (*Catalog, error) {
	pool, err := c.pool.Under(settings)
	if err != nil {
		return nil, err
	}
	if overHTTP {
		return c.child(pool, httpIdentity(name))
	}
	return c.child(pool, "folder "+settings.WorkDir)
}

// Has reports whether the catalog runs under those settings.
func (c *Catalog) Has(settings config.Settings) bool {
	return c.Settings().Fingerprint() == settings.Fingerprint()
}

// SetRoots makes a client's folders the upload folders, unless the operator gave some.
func (c *Catalog) SetRoots(roots []string) { c.pool.SetRoots(roots) }

// WantsRoots reports whether a call is worth a round trip, for a client that cannot announce a change of its roots.
func (c *Catalog) WantsRoots(name string, args []byte) bool {
	d, _ := c.Find(name)
	return d.FreshRoots || d.Uploads && !c.Settings().UploadDirsGiven && bytes.Contains(args, []byte("files"))
}
