// Package background runs a project's supervisor as a process of its own, so that sessions outlast
// each shell command, and calls it over a private unix socket. It must never talk to another user's
// process, run a call under other settings than the caller's, or send a call twice.
package background

import (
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
	"github.com/tabrein/tabrein/internal/usersocket"
)

// socket, with the files beside it, is where one user's supervisor of one project is found.
type socket struct {
	stem string // each of its files is this with an extension
	uid  int
}

func socketOf(root string) socket {
	uid, sum := os.Geteuid(), sha256.Sum256([]byte(root))
	return socket{filepath.Join(usersocket.Folder("shell", uid), fmt.Sprintf("%x", sum[:8])), uid}
}

func (s socket) folder() string    { return filepath.Dir(s.stem) }
func (s socket) path() string      { return s.stem + ".sock" }
func (s socket) lockFile() string  { return s.stem + ".lock" }
func (s socket) flagsFile() string { return s.stem + ".json" }
func (s socket) logFile() string   { return s.stem + ".log" }

// prepare makes the folder, and refuses one that anyone else could have filled.
func (s socket) prepare() error {
	if err := usersocket.Prepare(s.path(), s.uid); err != nil {
		return s.unusable(err)
	}
	return nil
}

func (s socket) unusable(cause error) error {
	return invalid("%s cannot hold the background supervisor's socket: %v.", s.folder(), cause).
		WithHint("Remove it, or set %s to a short path of your own.", usersocket.FolderVariable)
}

// lock returns nil while a supervisor runs, or is being started. The lock passes to a child that
// inherits the file, and the kernel drops it however that ends.
func (s socket) lock() (*os.File, error) {
	file, err := userfile.LockFile(s.lockFile())
	if err != nil && !errors.Is(err, userfile.ErrLocked) {
		return nil, s.unusable(err)
	}
	return file, nil
}

// dial returns nil if nothing listens.
func (s socket) dial(ctx context.Context) (*link, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", s.path())
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, syscall.ECONNRESET),
		errors.Is(err, syscall.EAGAIN):
		return nil, nil
	case err != nil && ctx.Err() != nil:
		return nil, fault.CallCancelled()
	case err != nil:
		return nil, s.unusable(err)
	}
	return s.admit(conn.(*net.UnixConn))
}

// admit closes a connection unless the kernel says that its other end is this user's.
func (s socket) admit(conn *net.UnixConn) (*link, error) {
	pid, err := usersocket.Admit(conn, s.uid)
	if err != nil {
		return nil, s.unusable(err)
	}
	l := newLink(conn)
	l.pid = pid
	return l, nil
}
