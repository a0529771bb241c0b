package tool

import "bytes"

// SetRoots makes a client's folders the upload folders, unless the operator gave some.
func (c *Catalog) SetRoots(roots []string) { c.pool.SetRoots(roots) }

// WantsRoots reports whether a call may depend on the client's roots, so that no other waits for them.
func (c *Catalog) WantsRoots(name string, args []byte) bool {
	if c.pool.Settings().UploadDirsGiven {
		return false
	}
	switch name {
	case "tab_act":
		return bytes.Contains(args, []byte("files"))
	case "tab_open":
		return bytes.Contains(args, []byte("storage_state"))
	}
	return name == "tab_list" || name == "tab_script" || name == "task_start"
}
