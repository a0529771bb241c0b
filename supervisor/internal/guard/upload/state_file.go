package upload

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
)

// OpenState opens a storage_state under Dirs, or one that tab_state wrote: that is in a session's
// folder under store, and its name begins with its owner's prefix.
func (r Rules) OpenState(name, store, prefix string) (*os.File, error) {
	if strings.TrimSpace(name) == "" || strings.ContainsRune(name, 0) {
		return nil, fault.Errorf(fault.InvalidArgument, "storage_state is no path.").WithHint("Give the path that tab_state returned.")
	}
	path := r.Locate(name)
	root, parts, err := r.placeOfState(path, store, prefix)
	if err != nil {
		return nil, err
	}
	file, err := openBeneath(root, parts, path)
	if fault.HasCode(err, fault.PolicyDenied) {
		return nil, fault.AsError(err, fault.PolicyDenied).WithHint("Give the real file's path.")
	}
	if err != nil {
		return nil, fault.AsError(err, fault.InvalidArgument).WithHint("Check the path. If the file was removed, sign in and save again.")
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, fault.Errorf(fault.InvalidArgument, "%.500q is not a regular file.", path).WithHint("Give the path of a state file.")
	}
	return file, nil
}

// placeOfState returns the folder that vouches for path, and the names below it.
func (r Rules) placeOfState(path, store, prefix string) (root string, parts []string, err error) {
	refuse := func(why, hint string) (string, []string, error) {
		return "", nil, fault.Errorf(fault.PolicyDenied, "storage_state %.500q %s.", path, why).WithHint("%s", hint)
	}
	// Downloads are in a folder further down, so no page can name a file here.
	if session, name := filepath.Split(path); filepath.Dir(filepath.Clean(session)) == store && strings.HasPrefix(name, prefix) {
		return store, []string{filepath.Base(session), name}, nil
	}
	root, parts = r.root(path)
	switch resolved := filepath.Join(root, filepath.Join(parts...)); {
	case root == "":
		return refuse("is neither from tab_state nor under upload_dirs", "The operator can add its folder with --upload-dir.")
	case slices.ContainsFunc(parts, func(part string) bool { return strings.HasPrefix(part, ".") }):
		return refuse("is hidden, or in a hidden folder", "The operator can name that folder itself with --upload-dir.")
	case r.IsOwn(resolved), r.Vault.IsSource(resolved):
		return refuse("is Tabrein's own, or holds credentials", "Give a file that tab_state or Playwright wrote.")
	}
	return root, parts, nil
}
