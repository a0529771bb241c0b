// Package watch serves the page of `tabrein watch` on loopback, and connects it to each of the user's supervisors.
// It holds no session itself. It must never answer a request that lacks its token, or that another site's page has made.
package watch

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/live"
)

const (
	// meetTimeout bounds the wait for a supervisor to have closed the port to its sessions. One that is stopped does so when it wakes.
	meetTimeout = 5 * time.Second
	// headerTimeout bounds the wait for a request's headers.
	headerTimeout = 10 * time.Second
	// maxNameBytes bounds the line with which a supervisor makes itself known.
	maxNameBytes = 256
)

// Watch is a running `tabrein watch`.
type Watch struct {
	origin, token string
	server        *http.Server
	socket        *live.Listener
	life          context.Context
	stop          context.CancelFunc
	work          sync.WaitGroup

	mu          sync.Mutex
	ticket      ticket
	pages       int
	supervisors map[live.Address]bool
	changed     chan struct{}
}

// Start listens on that port of 127.0.0.1, or with 0 on a free one. When it returns, the running sessions have been shut out.
func Start(port uint16) (*Watch, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(port)})
	if err != nil {
		return nil, fault.Errorf(fault.InvalidArgument, "The page cannot be served: %v.", err).
			WithHint("Give another --port; 0 picks a free one.")
	}
	w := &Watch{origin: "http://" + listener.Addr().String(), token: rand.Text(), supervisors: map[live.Address]bool{}}
	if w.socket, err = live.Listen(live.Watch, listener.Addr().(*net.TCPAddr).Port); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	w.changed = make(chan struct{})
	w.life, w.stop = context.WithCancel(context.Background())
	w.work.Go(func() { w.socket.Serve(func(conn net.Conn) { w.work.Go(func() { w.keep(conn) }) }) })
	meetSupervisors()
	w.server = &http.Server{Handler: w.handler(), ReadHeaderTimeout: headerTimeout, ErrorLog: log.New(io.Discard, "", 0)}
	w.work.Go(func() { _ = w.server.Serve(listener) })
	return w, nil
}

// URL is the page's address. Its token is in the query, which histories leave out and the debugging tools hide.
func (w *Watch) URL() string { return w.origin + "/?token=" + w.token }

// Close ends every connection.
func (w *Watch) Close() {
	// The port first: sessions may reach it again when they find the socket closed.
	_ = w.server.Close()
	w.mu.Lock()
	w.stop()
	w.mu.Unlock()
	w.socket.Close()
	w.work.Wait()
}

func meetSupervisors() {
	var meeting sync.WaitGroup
	for _, supervisor := range live.List(live.Supervisor) {
		meeting.Go(func() {
			if conn, err := supervisor.Dial(live.Meet); err == nil {
				defer conn.Close()
				_ = conn.SetDeadline(time.Now().Add(meetTimeout))
				_, _ = io.Copy(io.Discard, conn)
			}
		})
	}
	meeting.Wait()
}

// keep lists a supervisor for as long as its connection lasts.
func (w *Watch) keep(conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(w.life, func() { _ = conn.Close() })()
	lines := live.Lines(conn, maxNameBytes)
	if !lines.Scan() {
		return
	}
	supervisor := live.Address(lines.Text())
	w.update(func() { w.supervisors[supervisor] = true })
	defer w.update(func() { delete(w.supervisors, supervisor) })
	_, _ = io.Copy(io.Discard, conn)
}

func (w *Watch) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	close(w.changed)
	w.changed = make(chan struct{})
}

func (w *Watch) running() (_ map[live.Address]bool, changed <-chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.supervisors), w.changed
}
