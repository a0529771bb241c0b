package session

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/guard/upload/keyfile"
)

const (
	maxUploadBytes = 50 << 20
	// maxStagedBytes bounds a session's uploads together. Each copy stays until the session ends,
	// because the browser reads a file only when the page sends it.
	maxStagedBytes = 1 << 30
	// maxStagedFiles bounds their number, since each takes a folder however small it is.
	maxStagedFiles = 10_000
)

// staging holds private copies of uploads, so that the file checked is the file sent.
type staging struct {
	parent string

	mu      sync.Mutex
	copies  []stagedCopy
	removed bool
}

type stagedCopy struct {
	dir   string
	bytes int64
}

// stage checks the files that a caller names, and returns the paths of their copies, whose sizes it notes.
func (s *Session) stage(ctx context.Context, names []string, sizes map[string]int64) ([]string, error) {
	paths := make([]string, len(names))
	for i, name := range names {
		if ctx.Err() != nil {
			return nil, errCancelled()
		}
		path, size, err := s.stageFile(name)
		s.note("upload_file", outcome(err), "")
		if err != nil {
			return nil, err
		}
		paths[i], sizes[path] = path, size
	}
	return paths, nil
}

func (s *Session) stageFile(name string) (path string, size int64, err error) {
	file, err := s.pool.openUpload(name)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	if path, err = s.staging.add(file); err != nil {
		return "", 0, err
	}
	// The copy is what the page gets, and nobody can change it meanwhile.
	data, err := os.ReadFile(path)
	if err != nil {
		return "", 0, notStaged(err)
	}
	return path, int64(len(data)), s.pool.refuseKeys(file.Name(), data)
}

func (p *Pool) openUpload(name string) (*os.File, error) {
	if name == "" || strings.ContainsRune(name, 0) {
		return nil, fault.Errorf(fault.InvalidArgument, "files holds something that is no path.").WithHint("Give each file's path.")
	}
	path := p.locate(name)
	root, parts := p.uploadRoot(path)
	if root == "" {
		dirs := strings.Join(p.uploadDirs(), ", ")
		if dirs == "" {
			return nil, denyUpload(path, "is outside upload_dirs, which is empty").WithHint("The operator can add a folder with --upload-dir.")
		}
		return nil, denyUpload(path, "is outside upload_dirs").WithHint("Use a file under %s; the operator can add a folder with --upload-dir.", dirs)
	}
	for i, part := range parts {
		if strings.HasPrefix(part, ".") && (i < len(parts)-1 || !keyfile.IsTemplate(part)) {
			return nil, denyUpload(path, "is hidden, or in a hidden folder").WithHint(nameTheFile)
		}
	}
	file, err := openBeneath(root, parts, path)
	if err != nil {
		return nil, err
	}
	if err := p.judgeUpload(file, filepath.Join(root, filepath.Join(parts...))); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// uploadRoot returns the deepest upload folder that holds path, resolved, and the names below it.
// The operator's folder may itself be reached through links, in either spelling. A file that the
// operator named is its own root.
func (p *Pool) uploadRoot(path string) (root string, parts []string) {
	if file := p.namedFile(path); file != "" {
		return file, nil
	}
	for _, dir := range p.uploadDirs() {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil {
			continue
		}
		for _, spelling := range []string{dir, resolved} {
			rel, err := filepath.Rel(spelling, path)
			if err != nil || rel == "." || !filepath.IsLocal(rel) {
				continue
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
		return nil, denyUpload(path, "is reached through a symlink")
	case err != nil:
		return nil, fault.Errorf(fault.InvalidArgument, "%.500q cannot be read: %v.", path, err).WithHint("Check the path.")
	}
	return os.NewFile(uintptr(fd), path), nil
}

func (p *Pool) judgeUpload(file *os.File, resolved string) error {
	path := file.Name()
	info, err := file.Stat()
	switch {
	case err != nil || !info.Mode().IsRegular():
		return fault.Errorf(fault.InvalidArgument, "%.500q is not a regular file.", path).WithHint("Name each file to upload.")
	case p.owns(resolved):
		return denyUpload(path, "is in Tabrein's own state")
	case p.vault.IsSource(resolved):
		return denyUpload(path, "holds credentials")
	case p.isBrowserData(resolved):
		return denyUpload(path, "is in a browser's data folder")
	case !isFile(resolved, info):
		// The checks above went by name.
		return denyUpload(path, "changed while it was checked")
	case info.Size() > maxUploadBytes:
		return tooLargeToUpload(path)
	}
	return nil
}

// owns reports whether path is among the state and temporary files, which hold other clients' too.
func (p *Pool) owns(path string) bool {
	return userfile.Within(path, p.settings.StateDir) || p.host.owns(path)
}

// isBrowserData reports whether path is in a user_data_dir, which holds sign-ins as a profile does.
func (p *Pool) isBrowserData(path string) bool {
	for _, o := range p.settings.Browsers {
		if userfile.Within(path, o.UserDataDir) {
			return true
		}
	}
	return userfile.Within(path, p.settings.Browser.UserDataDir)
}

func isFile(path string, info fs.FileInfo) bool {
	other, err := os.Lstat(path)
	return err == nil && os.SameFile(other, info)
}

func denyUpload(path, why string) *fault.Error {
	return fault.Errorf(fault.PolicyDenied, "%.500q %s.", path, why).WithHint("Such a file is never uploaded.")
}

func tooLargeToUpload(path string) error {
	return fault.Errorf(fault.LimitExceeded, "%.500q is over %d MiB.", path, maxUploadBytes>>20).WithHint("Upload a smaller file.")
}

// add copies the file under its own name, into a folder to itself.
func (s *staging) add(file *os.File) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var total int64
	for _, c := range s.copies {
		total += c.bytes
	}
	if total >= maxStagedBytes || len(s.copies) >= maxStagedFiles || s.removed {
		return "", fault.Errorf(fault.LimitExceeded, "The session takes no more uploads; its limit is %d MiB in %d files.", maxStagedBytes>>20, maxStagedFiles).
			WithHint("Open a new session.")
	}
	dir, err := os.MkdirTemp(s.parent, "upload")
	if err != nil {
		return "", notStaged(err)
	}
	path := filepath.Join(dir, filepath.Base(file.Name()))
	size, err := copyTo(path, file)
	s.copies = append(s.copies, stagedCopy{dir, size})
	switch {
	case err != nil:
		return "", notStaged(err)
	case size > maxUploadBytes:
		return "", tooLargeToUpload(file.Name())
	}
	return path, nil
}

func copyTo(path string, file *os.File) (int64, error) {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(out, io.LimitReader(file, maxUploadBytes+1))
	if err = errors.Join(err, out.Close()); err != nil {
		return size, err
	}
	// A page sees the file's lastModified.
	info, err := file.Stat()
	if err != nil {
		return size, err
	}
	return size, os.Chtimes(path, info.ModTime(), info.ModTime())
}

func notStaged(err error) error {
	return fault.Errorf(fault.ActionFailed, "The file could not be copied for the browser: %v.", err).WithHint("Free some space in the temporary folder.")
}

// mark and undo remove the copies of a batch that was refused.
func (s *staging) mark() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.copies)
}

func (s *staging) undo(mark int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	mark = min(mark, len(s.copies))
	for _, c := range s.copies[mark:] {
		_ = os.RemoveAll(c.dir)
	}
	s.copies = s.copies[:mark]
}

func (s *staging) remove() {
	s.mu.Lock()
	s.removed = true
	s.mu.Unlock()
	s.undo(0)
}
