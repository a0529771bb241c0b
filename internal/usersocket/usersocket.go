// Package usersocket is where one user's processes find each other's unix sockets. It must never accept a
// folder that another user could have filled, or a connection with another user at its other end.
package usersocket

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/tabrein/tabrein/internal/userfile"
)

const (
	// FolderVariable moves the sockets. TMPDIR and XDG_RUNTIME_DIR do not, because they differ between
	// a user's terminals, editors and agents, which must all find the same sockets.
	FolderVariable = "TABREIN_SOCKET_DIR"
	// maxPath is what a socket address holds on macOS.
	maxPath = 103
)

// Folder is the user's folder for sockets of one purpose.
func Folder(purpose string, uid int) string {
	return filepath.Join(cmp.Or(os.Getenv(FolderVariable), "/tmp"), fmt.Sprintf("tabrein-%s-%d", purpose, uid))
}

// Prepare makes the folder of a socket, or says why that cannot be used.
func Prepare(socket string, uid int) error {
	if !filepath.IsAbs(socket) || len(socket) > maxPath {
		return fmt.Errorf("a socket's path must be absolute, and of at most %d bytes", maxPath)
	}
	if err := os.MkdirAll(filepath.Dir(socket), 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(filepath.Dir(socket))
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return errors.New("it is a symlink")
	case userfile.Owner(info) != uid:
		return errors.New("it belongs to another user")
	case info.Mode().Perm() != 0o700:
		return fmt.Errorf("its mode is %04o, not 0700", info.Mode().Perm())
	}
	return nil
}

// Admit closes a connection unless the kernel says that its other end is the user's. It returns that process's id, if known.
func Admit(conn *net.UnixConn, uid int) (pid int, err error) {
	var other int
	raw, err := conn.SyscallConn()
	if err == nil {
		var asked error
		err = raw.Control(func(fd uintptr) { other, pid, asked = peer(int(fd)) })
		err = cmp.Or(err, asked)
	}
	if err == nil && other != uid {
		err = errors.New("another user's process is at the other end")
	}
	if err != nil {
		_ = conn.Close()
	}
	return pid, err
}
