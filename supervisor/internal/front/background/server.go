package background

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/task"
)

const (
	// watchInterval is how often a supervisor looks whether it is idle, or has lost its socket.
	watchInterval = time.Second
	// maxCallers bounds the connections at once. Others are closed ungreeted, and try again.
	maxCallers = 256
)

type server struct {
	socket   socket
	settings config.Settings
	catalog  *catalog.Catalog
	pictures *pictures
	env      *environment
	listener *net.UnixListener
	stop     context.CancelFunc

	mu       sync.Mutex
	greeting greeting
	callers  int
	lastUsed time.Time
}

// Serve is the life of a supervisor that a Client started. It ends when ctx does, when it is stopped,
// or when it has been idle. The lock is never closed, so its release means that the process has gone.
func Serve(ctx context.Context, version string) error {
	var stat syscall.Stat_t
	if syscall.Fstat(starterFD, &stat) != nil || stat.Mode&syscall.S_IFMT != syscall.S_IFSOCK {
		return invalid("Only Tabrein itself runs this command.").WithHint("`tabrein open URL` starts it.")
	}
	syscall.CloseOnExec(lockFD)
	starter, err := linkOn(starterFD)
	if err != nil {
		return err
	}
	var b startup
	var s *server
	if err = starter.receive(&b); err == nil {
		s, err = newServer(b, version)
	}
	// Others may be waiting for this supervisor even if its starter has gone.
	_ = starter.send(response{}.failing(err, fault.InvalidArgument))
	starter.Close()
	if err != nil {
		return errors.New("the supervisor did not start") // the cause may repeat a flag, and this is logged
	}
	return s.serve(ctx)
}

func newServer(b startup, version string) (s *server, err error) {
	s = &server{socket: socketOf(b.Root), env: newEnvironment(), lastUsed: time.Now()}
	if s.settings, err = config.LoadProject(b.Root, b.Flags); err != nil {
		return nil, err
	}
	if s.catalog, err = catalog.New(s.settings, "", task.Offer); err != nil {
		return nil, err
	}
	s.catalog.SetVia("shell")
	s.greeting = greeting{Build: buildOf(version), Fingerprint: s.settings.Fingerprint(), Flags: b.Flags}
	s.pictures = &pictures{stateDir: s.settings.StateDir, maxDownload: s.settings.MaxDownloadBytes}
	if err = s.socket.keep(b.Flags); err == nil {
		_ = os.Remove(s.socket.path()) // we have the lock, so it is a dead process's
		if s.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: s.socket.path()}); err != nil {
			err = s.socket.unusable(err)
		}
	}
	if err != nil {
		_ = s.catalog.Close()
		return nil, err
	}
	return s, nil
}

func (s *server) serve(ctx context.Context) (err error) {
	ctx, s.stop = context.WithCancel(ctx)
	var work sync.WaitGroup
	work.Go(func() {
		s.watch(ctx)
		s.listener.Close()
		err = s.catalog.Close()
	})
	for ctx.Err() == nil {
		conn, failed := s.listener.AcceptUnix()
		if failed != nil {
			_ = pause(ctx) // for descriptors to come free, unless this is the end
		} else if l, _ := s.socket.admit(conn); l != nil {
			work.Go(func() { s.attend(ctx, l) })
		}
	}
	work.Wait()
	return errors.Join(err, s.pictures.close())
}

// watch returns when the supervisor is to end.
func (s *server) watch(ctx context.Context) {
	bound, _ := os.Lstat(s.socket.path())
	tick := time.NewTicker(watchInterval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		if named, _ := os.Lstat(s.socket.path()); !os.SameFile(bound, named) {
			// Nobody can reach us any more, and the name may be a successor's.
			s.listener.SetUnlinkOnClose(false)
			s.stop()
		}
		s.mu.Lock()
		if s.callers == 0 && time.Since(s.lastUsed) >= s.settings.IdleTimeout && !s.catalog.InUse() {
			s.stop()
		}
		s.mu.Unlock()
	}
}

// attend serves one connection. Once it is greeted, the supervisor neither retires nor idles out.
func (s *server) attend(ctx context.Context, l *link) {
	defer l.Close()
	s.mu.Lock()
	s.callers++
	g, welcome := s.greeting, ctx.Err() == nil && s.callers <= maxCallers
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.callers, s.lastUsed = s.callers-1, time.Now()
	}()

	_ = l.SetDeadline(time.Now().Add(answerTimeout))
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	interrupt := context.AfterFunc(ctx, func() { l.Close() })
	var r request
	if !welcome || l.send(g) != nil || l.receive(&r) != nil || !interrupt() {
		return
	}
	_ = l.SetDeadline(time.Time{})
	var reading sync.WaitGroup
	reading.Go(func() {
		_, _ = io.Copy(io.Discard, l)
		cancel()
	})
	answer := s.answer(ctx, r)
	_ = l.SetWriteDeadline(time.Now().Add(answerTimeout))
	_ = l.send(answer) // the caller may have gone
	l.Close()
	reading.Wait()
}

func (s *server) answer(ctx context.Context, r request) response {
	switch r.Op {
	case opStop:
		s.stop()
		return response{Lost: s.catalog.Leave(), Error: fault.AsError(s.catalog.Close(), fault.CleanupIncomplete)}
	case opRetire:
		return s.retire()
	}
	reply, err := s.call(ctx, r)
	return response{Reply: reply}.failing(err, fault.ActionFailed)
}

func (s *server) retire() response {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch open, known := s.sessions(); {
	case len(open) > 0:
		return response{Sessions: open}
	case !known || s.callers > 1:
		return response{Busy: true}
	}
	s.stop()
	return response{}
}

func (s *server) setFlags(f flags) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.greeting.Flags = f
	return s.socket.keep(f)
}
