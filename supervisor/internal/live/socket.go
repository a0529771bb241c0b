package live

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/usersocket"
)

// Every supervisor with something to show, and every `tabrein watch`, listens in one folder. A supervisor connects to
// each watch, tells its name, and stays connected: for so long the watch's port is closed to its sessions. A watch
// connects to a supervisor, and sends one of these words.
const (
	// Meet has a supervisor look for new watches. It hangs up when it has connected to them.
	Meet = "meet"
	// View is for one open page. Lines of JSON follow, both ways.
	View = "view"
)

// Role is the first part of a socket's name. The second is a supervisor's process id, or a watch's port.
type Role string

// The roles.
const (
	Supervisor Role = "supervisor"
	Watch      Role = "watch"
)

const (
	// MaxCallBytes bounds a line from a page.
	MaxCallBytes = 2 << 20
	// staleAge is how long a socket that refuses is left alone, since its process may be about to listen.
	staleAge = 10 * time.Second
)

// Address is a socket's name, which is also that of its process.
type Address string

func folder() string { return usersocket.Folder("watch", os.Geteuid()) }

func (a Address) path() string { return filepath.Join(folder(), filepath.Base(string(a))) }

// Number is a supervisor's process id, or a watch's port.
func (a Address) Number() int {
	_, rest, _ := strings.Cut(string(a), "-")
	digits, _, _ := strings.Cut(rest, "-")
	number, _ := strconv.Atoi(digits)
	return number
}

// Listener takes only connections of this user's.
type Listener struct {
	Address Address
	unix    *net.UnixListener
}

// Listen makes a socket, which Close removes.
func Listen(role Role, number int) (*Listener, error) {
	l := &Listener{Address: Address(fmt.Sprintf("%s-%d-%s", role, number, strings.ToLower(rand.Text()[:6])))}
	err := usersocket.Prepare(l.Address.path(), os.Geteuid())
	if err == nil {
		l.unix, err = net.ListenUnix("unix", &net.UnixAddr{Name: l.Address.path(), Net: "unix"})
	}
	if err != nil {
		return nil, fault.Errorf(fault.InvalidArgument, "%s cannot hold the sockets of `tabrein watch`: %v.", folder(), err).
			WithHint("Remove it, or set %s to a short path of your own.", usersocket.FolderVariable)
	}
	return l, nil
}

// Serve passes on each connection until Close.
func (l *Listener) Serve(take func(net.Conn)) {
	for {
		conn, err := l.unix.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(100 * time.Millisecond) // Descriptors have run out.
		} else if _, err := usersocket.Admit(conn, os.Geteuid()); err == nil {
			take(conn)
		}
	}
}

// Close ends Serve.
func (l *Listener) Close() { _ = l.unix.Close() }

// List returns the sockets of a role. It is for a process that listens, and so has checked the folder.
func List(role Role) (found []Address) {
	entries, _ := os.ReadDir(folder())
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), string(role)+"-") {
			found = append(found, Address(entry.Name()))
		}
	}
	return found
}

// Dial connects and sends the first line. It removes a socket whose process was killed.
func (a Address) Dial(first string) (net.Conn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: a.path(), Net: "unix"})
	if errors.Is(err, syscall.ECONNREFUSED) {
		if info, err := os.Lstat(a.path()); err == nil && time.Since(info.ModTime()) > staleAge {
			_ = os.Remove(a.path())
		}
	}
	if err != nil {
		return nil, err
	}
	if _, err := usersocket.Admit(conn, os.Geteuid()); err != nil {
		return nil, err
	}
	if _, err := fmt.Fprintln(conn, first); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// Lines reads what a page or a process sends, up to limit bytes a line.
func Lines(conn net.Conn, limit int) *bufio.Scanner {
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, limit)
	return lines
}

// Call is a line from a page.
type Call struct {
	ID int `json:"call"`
	// Subject is a supervisor's Address, a slash and a number.
	Subject string          `json:"subject"`
	Do      string          `json:"do"`
	Args    json.RawMessage `json:"args"`
}

// Message is a line to a page: the latest value of a subject's topic, or the answer to a call.
type Message struct {
	Subject string       `json:"subject,omitempty"`
	Kind    string       `json:"kind,omitempty"`
	Topic   string       `json:"topic,omitempty"`
	Call    int          `json:"call,omitempty"`
	Value   any          `json:"value,omitempty"`
	Error   *fault.Error `json:"error,omitempty"`
}

// Ended is the last topic of a subject. Of an Address alone, it ends all the subjects of that process.
const Ended = "ended"

// Gone answers a call whose subject has ended.
func Gone(c Call) Message {
	return Message{Call: c.ID, Error: fault.Errorf(fault.SessionClosed, "That has ended.")}
}
