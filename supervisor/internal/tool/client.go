package tool

import (
	"cmp"
	"crypto/rand"
)

// HTTPToken reads the bearer token of the HTTP server.
func (c *Catalog) HTTPToken() (string, error) {
	return c.pool.Settings().ReadHTTPToken(c.pool.Vault())
}

// ForClient is Fork for a client of the HTTP server. Only the same name finds its files again.
func (c *Catalog) ForClient(name string) (*Catalog, error) {
	fork, err := c.Fork(c.pool.Settings())
	if err == nil {
		fork.pool.Vault().Join(c.pool.Vault().Redactor)
		fork.pool.SetOwner(cmp.Or(name, rand.Text()))
		if name != "" {
			fork.SetClient("http " + name)
		}
	}
	return fork, err
}
