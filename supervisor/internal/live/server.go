// Package live shows a supervisor's sessions to `tabrein watch`, over a private unix socket, and takes a person's
// answers and input. It must never open a TCP port, do any work for a page that is not open, or make a call wait for one.
package live

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// absenceLimit is how long a person keeps control with the page closed. A phone closes it while they fetch a code.
const absenceLimit = 2 * time.Minute

// Server serves one catalog and its forks. It is safe for concurrent use, and idle until there is something to show.
type Server struct {
	life context.Context
	stop context.CancelFunc
	work sync.WaitGroup

	opening  sync.Once
	listener *Listener
	err      error

	mu          sync.Mutex
	watches     map[Address]bool
	viewers     map[*viewer]bool
	subjects    map[int]*subject
	lastSubject int
	sessions    map[*session.Session]func() // each with what ends its showing
	absence     *time.Timer
}

// NewServer must be followed by Close.
func NewServer() *Server {
	s := &Server{
		watches: map[Address]bool{}, viewers: map[*viewer]bool{}, subjects: map[int]*subject{}, sessions: map[*session.Session]func(){},
	}
	s.life, s.stop = context.WithCancel(context.Background())
	return s
}

// Close comes after the sessions have ended. It may be called again.
func (s *Server) Close() {
	s.opening.Do(func() {})
	s.mu.Lock()
	s.stop()
	if s.absence != nil {
		s.absence.Stop()
	}
	s.mu.Unlock()
	if s.listener != nil {
		s.listener.Close()
	}
	s.work.Wait()
}

func (s *Server) open() {
	s.opening.Do(func() {
		if s.listener, s.err = Listen(Supervisor, os.Getpid()); s.err != nil {
			return
		}
		s.work.Go(func() {
			sweep()
			s.listener.Serve(func(conn net.Conn) { s.work.Go(func() { s.serve(conn) }) })
		})
		s.meetWatches()
	})
}

// sweep removes the sockets of supervisors that were killed.
func sweep() {
	for _, other := range List(Supervisor) {
		if errors.Is(syscall.Kill(other.Number(), 0), syscall.ESRCH) {
			// It may only be in another namespace.
			if conn, err := other.Dial(Meet); err == nil {
				_ = conn.Close()
			}
		}
	}
}

func (s *Server) serve(conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(s.life, func() { _ = conn.Close() })()
	lines := Lines(conn, MaxCallBytes)
	switch lines.Scan(); lines.Text() {
	case Meet:
		s.meetWatches()
	case View:
		s.serveViewer(conn, lines)
	}
}

// meetWatches connects to those that it does not know yet.
func (s *Server) meetWatches() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, watch := range List(Watch) {
		if s.watches[watch] || s.life.Err() != nil {
			continue
		}
		conn, err := watch.Dial(string(s.listener.Address))
		if err != nil {
			continue
		}
		s.watches[watch] = true
		s.work.Go(func() {
			defer context.AfterFunc(s.life, func() { _ = conn.Close() })()
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.watches, watch)
			s.closePorts()
			s.awaitReturn()
		})
	}
	s.closePorts()
}

// ClosedPorts are those of the watches that run.
func (s *Server) ClosedPorts() []int {
	s.open()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ports()
}

// Attendance says how near a person is.
func (s *Server) Attendance() session.Attendance {
	s.open()
	s.mu.Lock()
	defer s.mu.Unlock()
	return session.Attendance{Served: len(s.watches) > 0, Open: len(s.viewers) > 0, Err: s.err}
}

// Opened shows a session.
func (s *Server) Opened(opened *session.Session) {
	end := s.Show("session", func(v *Viewing) { showSession(v, opened) })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions[opened] = end
	opened.ClosePorts(s.ports())
}

// Ended ends that.
func (s *Server) Ended(ended *session.Session) {
	s.mu.Lock()
	end := s.sessions[ended]
	delete(s.sessions, ended)
	s.mu.Unlock()
	end()
}

// The methods below need the lock.

func (s *Server) ports() (ports []int) {
	for watch := range s.watches {
		ports = append(ports, watch.Number())
	}
	slices.Sort(ports)
	return ports
}

func (s *Server) closePorts() {
	for open := range s.sessions {
		open.ClosePorts(s.ports())
	}
}

// awaitReturn keeps a person who has gone from locking the agent out for good. Once no watch runs, they cannot return.
func (s *Server) awaitReturn() {
	if s.absence != nil {
		s.absence.Stop()
	}
	if len(s.viewers) > 0 || s.life.Err() != nil {
		return
	}
	wait := absenceLimit
	if len(s.watches) == 0 {
		wait = 0
	}
	s.absence = time.AfterFunc(wait, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(s.viewers) == 0 && s.life.Err() == nil {
			for open := range s.sessions {
				s.work.Go(func() { takeBack(open) })
			}
		}
	})
}
