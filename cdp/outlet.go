package cdp

import (
	"io"
	"net"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxOffer is the largest message that TryWrite takes. A larger one is not worth a copy, and would seldom fit.
const maxOffer = 16 << 10

// outlet is the writing half of a transport. It keeps what each caller writes in one piece.
type outlet struct {
	mu  sync.Mutex
	to  io.Writer
	raw syscall.RawConn // nil unless to is a descriptor that never blocks
}

func newOutlet(to io.Writer) *outlet {
	o := &outlet{to: to}
	if conn, ok := to.(syscall.Conn); ok {
		if raw, err := conn.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { // It fails only on a closed descriptor.
				if flags, err := unix.FcntlInt(fd, unix.F_GETFL, 0); err == nil && flags&unix.O_NONBLOCK != 0 {
					o.raw = raw
				}
			})
		}
	}
	return o
}

func (o *outlet) write(data net.Buffers) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, err := data.WriteTo(o.to)
	return err
}

// mayTry reports whether a message is worth framing for try.
func (o *outlet) mayTry(parts [][]byte) bool { return o.raw != nil && totalSize(parts) <= maxOffer }

// try takes over data if the system accepts any of it at once. A failure is left for write to report.
func (o *outlet) try(data []byte) bool {
	if !o.mu.TryLock() {
		return false
	}
	n := 0
	_ = o.raw.Write(func(fd uintptr) bool {
		n, _ = syscall.Write(int(fd), data)
		return true
	})
	if n <= 0 || n == len(data) {
		o.mu.Unlock()
		return n > 0
	}
	// The lock goes with the rest, so that later writes and wait come after it.
	go func() {
		defer o.mu.Unlock()
		_, _ = o.to.Write(data[n:])
	}()
	return true
}

// wait returns once no write is under way.
func (o *outlet) wait() { _ = o.write(nil) }
