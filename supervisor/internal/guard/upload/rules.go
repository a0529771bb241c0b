// Package upload decides which local files a caller may give to a browser, and copies them for it. It must
// never follow a link below an upload folder, or pass a file of keys, of sign-ins or of Tabrein's own.
package upload

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/debuglog"
	"github.com/tabrein/tabrein/supervisor/internal/guard/upload/keyfile"
)

const maxUploadBytes = 50 << 20

// Rules say which files a caller may name.
type Rules struct {
	// Dirs hold those files. They are the client's roots, unless the operator named others.
	Dirs []string
	// Named are the operator's own upload_dirs. A file among them is sent whatever it holds.
	Named []string
	// Base is where a relative name starts.
	Base string
	// IsOwn reports whether a path is among Tabrein's own files, which hold other clients' too.
	IsOwn func(path string) bool
	// BrowserDirs are the user_data_dir folders, which hold sign-ins as a profile does.
	BrowserDirs []string
	Vault       *credential.Vault
}

// Locate makes a caller's path absolute.
func (r Rules) Locate(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(r.Base, name)
}

// Read returns a file that may be given to a page, if it has at most limit bytes.
func (r Rules) Read(name string, limit int) ([]byte, error) {
	file, err := r.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, fault.Errorf(fault.InvalidArgument, "%.500q is a folder.", file.Name()).WithHint("Name a file in it.")
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		err = fault.Errorf(fault.InvalidArgument, "The file cannot be read: %v.", err).WithHint("Give a file's path.")
	} else if len(data) > limit {
		err = fault.Errorf(fault.LimitExceeded, "%.500q is over %d MiB.", file.Name(), limit>>20).WithHint("Serve it over HTTP.")
	}
	if err = cmp.Or(err, r.judgeContent(file.Name(), data)); err != nil {
		return nil, err
	}
	return data, nil
}

func (r Rules) open(name string) (*os.File, error) {
	if name == "" || strings.ContainsRune(name, 0) {
		return nil, fault.Errorf(fault.InvalidArgument, "files holds something that is no path.").WithHint("Give each file's path.")
	}
	path := r.Locate(name)
	root, parts := r.root(path)
	if root == "" {
		dirs := strings.Join(r.Dirs, ", ")
		if dirs == "" {
			return nil, deny(path, "is outside upload_dirs, which is empty").WithHint("The operator can add a folder with --upload-dir.")
		}
		return nil, deny(path, "is outside upload_dirs").WithHint("Use a file under %s; the operator can add a folder with --upload-dir.", dirs)
	}
	for i, part := range parts {
		if isHidden(part, i < len(parts)-1) {
			return nil, deny(path, "is hidden, or in a hidden folder").WithHint(nameTheFile)
		}
	}
	file, err := openBeneath(root, parts, path)
	if err != nil {
		return nil, err
	}
	if err := r.judge(file, filepath.Join(root, filepath.Join(parts...))); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func isHidden(name string, isFolder bool) bool {
	return strings.HasPrefix(name, ".") && (isFolder || !keyfile.IsTemplate(name))
}

// root returns the deepest upload folder that holds path, resolved, and the names below it.
// The operator's folder may itself be reached through links, in either spelling. A file that the
// operator named is its own root.
func (r Rules) root(path string) (root string, parts []string) {
	if file := r.namedFile(path); file != "" {
		return file, nil
	}
	for _, dir := range r.Dirs {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil {
			continue
		}
		for _, spelling := range []string{dir, resolved} {
			rel, err := filepath.Rel(spelling, path)
			if err != nil || !filepath.IsLocal(rel) {
				continue
			}
			if rel == "." {
				return resolved, nil
			}
			if below := strings.Split(rel, string(filepath.Separator)); root == "" || len(below) < len(parts) {
				root, parts = resolved, below
			}
		}
	}
	return root, parts
}

// openBeneath opens one name at a time and follows no link, so no swap can lead it elsewhere.
func openBeneath(root string, parts []string, path string) (*os.File, error) {
	// Opening a FIFO must not wait for a writer.
	const flags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC
	fd, err := unix.Open(root, flags, 0)
	for _, part := range parts {
		if err != nil {
			break
		}
		dir := fd
		fd, err = unix.Openat(dir, part, flags|unix.O_NOFOLLOW, 0)
		_ = unix.Close(dir)
	}
	switch {
	case errors.Is(err, unix.ELOOP):
		return nil, deny(path, "is reached through a symlink")
	case err != nil:
		return nil, fault.Errorf(fault.InvalidArgument, "%.500q cannot be read: %v.", path, err).WithHint("Check the path.")
	}
	return os.NewFile(uintptr(fd), path), nil
}

func (r Rules) judge(file *os.File, resolved string) error {
	path := file.Name()
	info, err := file.Stat()
	switch {
	case err != nil || !info.Mode().IsRegular() && !info.IsDir():
		return fault.Errorf(fault.InvalidArgument, "%.500q is not a regular file.", path).WithHint("Name a file or a folder.")
	case r.IsOwn(resolved):
		return deny(path, "is in Tabrein's own state")
	case r.Vault.IsSource(resolved):
		return deny(path, "holds credentials")
	case slices.ContainsFunc(r.BrowserDirs, func(dir string) bool { return userfile.Within(resolved, dir) }):
		return deny(path, "is in a browser's data folder")
	case !isFile(resolved, info):
		// The checks above went by name.
		return deny(path, "changed while it was checked")
	case info.Size() > maxUploadBytes:
		return tooLarge(path)
	}
	return nil
}

func isFile(path string, info fs.FileInfo) bool {
	other, err := os.Lstat(path)
	return err == nil && os.SameFile(other, info)
}

func deny(path, why string) *fault.Error {
	return fault.Errorf(fault.PolicyDenied, "%.500q %s.", path, why).WithHint("Such a file is never uploaded.")
}

func tooLarge(path string) error {
	return fault.Errorf(fault.LimitExceeded, "%.500q is over %d MiB.", path, maxUploadBytes>>20).WithHint("Upload a smaller file.")
}

const nameTheFile = "If it is meant to be sent, the operator can name that very file with --upload-dir."

// namedFile returns path, resolved, if it is itself one of the operator's upload_dirs.
func (r Rules) namedFile(path string) string {
	for _, entry := range r.Named {
		if resolved, err := filepath.EvalSymlinks(entry); err == nil && (path == entry || path == resolved) {
			return resolved
		}
	}
	return ""
}

// judgeContent fails for a debug log, and for a file that holds keys or sign-ins unless the operator named it.
func (r Rules) judgeContent(path string, data []byte) error {
	if debuglog.IsLog(data) {
		return deny(path, "is a debug log of Tabrein's")
	}
	if r.namedFile(path) != "" {
		return nil
	}
	if why := keyfile.Check(path, data, r.Vault.Locate); why != "" {
		return deny(path, why).WithHint(nameTheFile)
	}
	return nil
}
