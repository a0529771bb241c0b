// Package background runs a project's supervisor as a process of its own, so that sessions outlast
// each shell command, and calls it over a private unix socket. It must never talk to another user's
// process, run a call under other settings than the caller's, or send a call twice.
package background

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
)

const (
	// folderVariable moves the sockets. TMPDIR and XDG_RUNTIME_DIR do not, because they differ between
	// a user's terminals, editors and agents, which must all find the same supervisor.
	folderVariable = "TABREIN_SOCKET_DIR"
	// maxSocketPath is what a socket address holds on macOS.
	maxSocketPath = 103
)

// place is where one user's supervisor of one project is found.
type place struct {
	stem string // each of its files is this with an extension
	uid  int
}

func placeOf(root string) place {
	uid, sum := os.Geteuid(), sha256.Sum256([]byte(root))
	folder := filepath.Join(cmp.Or(os.Getenv(folderVariable), "/tmp"), fmt.Sprintf("tabrein-shell-%d", uid))
	return place{filepath.Join(folder, fmt.Sprintf("%x", sum[:8])), uid}
}

func (p place) folder() string    { return filepath.Dir(p.stem) }
func (p place) socket() string    { return p.stem + ".sock" }
func (p place) lockFile() string  { return p.stem + ".lock" }
func (p place) flagsFile() string { return p.stem + ".json" }
func (p place) logFile() string   { return p.stem + ".log" }

// prepare makes the folder, and refuses one that anyone else could have filled.
func (p place) prepare() error {
	if !filepath.IsAbs(p.stem) || len(p.socket()) > maxSocketPath {
		return p.unusable(fmt.Errorf("a socket's path must be absolute, and of at most %d bytes", maxSocketPath))
	}
	if err := os.MkdirAll(p.folder(), 0o700); err != nil {
		return p.unusable(err)
	}
	info, err := os.Lstat(p.folder())
	switch {
	case err != nil:
		return p.unusable(err)
	case !info.IsDir():
		return p.unusable(errors.New("it is a symlink"))
	case userfile.Owner(info) != p.uid:
		return p.unusable(errors.New("it belongs to another user"))
	case info.Mode().Perm() != 0o700:
		return p.unusable(fmt.Errorf("its mode is %04o, not 0700", info.Mode().Perm()))
	}
	return nil
}

func (p place) unusable(cause error) error {
	return fault.Errorf(fault.InvalidArgument, "%s cannot hold the background supervisor's socket: %v.", p.folder(), cause).
		WithHint("Remove it, or set %s to a short path of your own.", folderVariable)
}

// lock returns nil while a supervisor runs, or is being started. The lock passes to a child that
// inherits the file, and the kernel drops it however that ends.
func (p place) lock() (*os.File, error) {
	file, err := userfile.LockFile(p.lockFile())
	if err != nil && !errors.Is(err, userfile.ErrLocked) {
		return nil, p.unusable(err)
	}
	return file, nil
}

// dial returns nil if nothing listens.
func (p place) dial(ctx context.Context) (*link, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", p.socket())
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EAGAIN):
		return nil, nil
	case err != nil && ctx.Err() != nil:
		return nil, errCancelled()
	case err != nil:
		return nil, p.unusable(err)
	}
	return p.admit(conn.(*net.UnixConn))
}

// admit closes a connection unless the kernel says that its other end is this user's.
func (p place) admit(conn *net.UnixConn) (*link, error) {
	var uid, pid int
	raw, err := conn.SyscallConn()
	if err == nil {
		var asked error
		err = raw.Control(func(fd uintptr) { uid, pid, asked = peer(int(fd)) })
		err = cmp.Or(err, asked)
	}
	if err == nil && uid != p.uid {
		err = errors.New("another user's process is at the other end")
	}
	if err != nil {
		conn.Close()
		return nil, p.unusable(err)
	}
	l := newLink(conn)
	l.pid = pid
	return l, nil
}
