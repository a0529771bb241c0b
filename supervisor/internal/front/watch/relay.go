package watch

import (
	"context"
	"encoding/json"
	"net"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/websocket"

	"github.com/tabrein/tabrein/supervisor/internal/live"
)

const (
	// maxPages bounds the pages that are open at once.
	maxPages = 16
	// maxMessageBytes bounds a line from a supervisor.
	maxMessageBytes = 32 << 20
)

// relay passes lines between one page and a connection of its own to each supervisor.
type relay struct {
	page *websocket.Conn
	work sync.WaitGroup

	mu    sync.Mutex
	conns map[live.Address]net.Conn
}

func (w *Watch) relay(page *websocket.Conn) {
	if !w.countPage() {
		_ = websocket.JSON.Send(page, live.Message{Topic: "full"})
		return
	}
	defer w.work.Done()
	defer w.update(func() { w.pages-- })
	ctx, leave := context.WithCancel(w.life)
	r := &relay{page: page, conns: map[live.Address]net.Conn{}}
	r.work.Go(func() { r.followSupervisors(ctx, w) })
	for lines := live.Lines(page, live.MaxCallBytes); lines.Scan(); {
		r.pass(lines.Bytes())
	}
	leave()
	r.work.Wait()
}

// countPage joins the watch's work, if there is room.
func (w *Watch) countPage() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pages == maxPages || w.life.Err() != nil {
		return false
	}
	w.pages++
	w.work.Add(1)
	return true
}

func (r *relay) followSupervisors(ctx context.Context, w *Watch) {
	context.AfterFunc(ctx, r.hangUp)
	r.tell(live.Message{Topic: "open"})
	var known map[live.Address]bool
	for ctx.Err() == nil {
		running, changed := w.running()
		for supervisor := range running {
			if !known[supervisor] {
				r.connect(ctx, supervisor)
			}
		}
		known = running
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// hangUp also ends a write to a page that has stopped reading, for which Close would wait.
func (r *relay) hangUp() { _ = r.page.SetDeadline(time.Now()) }

func (r *relay) connect(ctx context.Context, supervisor live.Address) {
	conn, err := supervisor.Dial(live.View)
	if err != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.conns[supervisor] = conn
	r.work.Go(func() {
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		for lines := live.Lines(conn, maxMessageBytes); lines.Scan(); {
			_, _ = r.page.Write(lines.Bytes())
		}
		_ = conn.Close()
		r.mu.Lock()
		delete(r.conns, supervisor)
		r.mu.Unlock()
		if ctx.Err() == nil {
			r.tell(live.Message{Subject: string(supervisor), Topic: live.Ended})
		}
	})
}

func (r *relay) pass(line []byte) {
	var c live.Call
	_ = json.Unmarshal(line, &c)
	supervisor, _, _ := strings.Cut(c.Subject, "/")
	r.mu.Lock()
	conn := r.conns[live.Address(supervisor)]
	r.mu.Unlock()
	if conn == nil {
		r.tell(live.Gone(c))
		return
	}
	// If this fails, the page hears that the supervisor has ended.
	_, _ = (&net.Buffers{line, []byte("\n")}).WriteTo(conn)
}

func (r *relay) tell(m live.Message) { _ = websocket.JSON.Send(r.page, m) }
