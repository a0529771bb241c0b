package credential

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
)

const (
	maxFileBytes = 256 << 10
	// maxDirEntries bounds the search of the credential folders for a link to a file.
	maxDirEntries = 10_000
	// Opening a FIFO must not wait for a writer, nor opening a terminal adopt it.
	openFlags = os.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOCTTY
)

// granted returns the credential folder that really holds file, and the path inside it.
func (v *Vault) granted(file string) (dir, inside string, ok bool) {
	if file, ok = userfile.RealPath(file); !ok {
		return "", "", false
	}
	for _, configured := range v.grants.Dirs {
		if dir, ok = userfile.RealPath(configured); !ok {
			continue
		}
		if inside, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(inside) {
			return dir, inside, true
		}
	}
	return "", "", false
}

// isSameFile compares by path, which holds while a file is replaced, and by identity, which sees
// hard links and other letter case. info is nil for a missing file.
func isSameFile(configured, realFile string, info os.FileInfo) bool {
	if resolved, ok := userfile.RealPath(configured); ok && resolved == realFile {
		return true
	}
	other, err := os.Stat(configured)
	return err == nil && os.SameFile(info, other)
}

// IsSource reports whether the path leads, by any link, to a configured or reserved file or to
// anything under the credential folders. When it cannot tell, it says yes.
func (v *Vault) IsSource(absPath string) bool {
	resolved, ok := userfile.RealPath(absPath)
	if _, _, inside := v.granted(absPath); inside || !ok {
		return true
	}
	info, err := os.Stat(absPath)
	for _, c := range slices.AppendSeq(v.reservedSources(), maps.Values(v.grants.Credentials)) {
		if c.File != "" && isSameFile(c.File, resolved, info) {
			return true
		}
	}
	return err == nil && slices.ContainsFunc(v.grants.Dirs, func(dir string) bool { return mayLinkTo(dir, info) })
}

func mayLinkTo(dir string, target os.FileInfo) bool {
	found, entries := false, 0
	// The final slash enters a folder that is itself a link. An unreadable part is skipped:
	// no credential can be found there either.
	_ = filepath.WalkDir(dir+"/", func(path string, _ fs.DirEntry, _ error) error {
		entries++
		if info, err := os.Stat(path); entries > maxDirEntries || err == nil && os.SameFile(info, target) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func (v *Vault) readFile(ref Reference) (string, error) {
	file, err := v.open(ref)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", unreadable(ref, err)
	}
	if !info.Mode().IsRegular() {
		return "", unavailable(ref.Name, "%s is not a regular file", ref.source.File).WithHint("Name a text file.")
	}
	if ref.bound {
		// The rules were chosen for the file that the path led to at the time.
		twins, err := v.fileTwins(ref.Name, filepath.Clean(file.Name()), info, ref.source.Key)
		if err != nil {
			return "", err
		}
		if !slices.Equal(twins, ref.twins) {
			return "", fault.Errorf(fault.PolicyDenied, "The file of credential %q was replaced during the call.", ref.Name).
				WithHint("Call again.")
		}
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return "", unreadable(ref, err)
	}
	if len(data) > maxFileBytes {
		return "", unavailable(ref.Name, "%s is larger than %d KiB", ref.source.File, maxFileBytes>>10).
			WithHint("Keep credentials in a file of their own.")
	}
	value, problem := valueIn(data, ref.source.Key)
	if problem != nil {
		return "", unavailable(ref.Name, "%s %s", ref.source.File, problem.what).WithHint("%s", problem.hint)
	}
	return value, nil
}

func (v *Vault) open(ref Reference) (*os.File, error) {
	open, name := os.OpenFile, ref.source.File
	if ref.bound {
		dir, inside, ok := v.granted(name)
		if !ok {
			return nil, v.outsideDirs(ref.Name)
		}
		// A Root refuses a link that is swapped in after the check. With the final dot, a FIFO
		// in the folder's place fails instead of blocking.
		root, err := os.OpenRoot(dir + "/.")
		if err != nil {
			return nil, unreadable(ref, err)
		}
		defer root.Close()
		open, name = root.OpenFile, inside
	}
	file, err := open(name, openFlags, 0)
	if err != nil {
		return nil, unreadable(ref, err)
	}
	return file, nil
}

func unreadable(ref Reference, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return unavailable(ref.Name, "%s cannot be read (%v)", ref.source.File, err).
		WithHint("Check that the file exists and that this user may read it.")
}
