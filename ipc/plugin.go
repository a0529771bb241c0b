// Package ipc starts workers and script processes, and carries package protocol to a worker over go-plugin.
// It must never pass on the environment.
//
// It is no public API: its names may change.
package ipc

import (
	"context"
	"errors"
	"io"
	"log"
	"net/rpc"
	"sync"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"

	"github.com/tabrein/tabrein/internal/protocol"
)

const pluginName = "worker"

// The cookie only tells a person who runs the worker by hand that this is no command.
func handshake() plugin.HandshakeConfig {
	return plugin.HandshakeConfig{ProtocolVersion: 2, MagicCookieKey: "TABREIN_WORKER", MagicCookieValue: "1"}
}

// Serve makes this process a worker, until the supervisor ends it. It calls start once, when the
// handshake no longer needs the file system: that is the moment to confine the process.
func Serve(start func(host protocol.Peer) protocol.Handler) {
	log.SetOutput(io.Discard)
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: handshake(),
		Plugins:         plugin.PluginSet{pluginName: &wiring{start: start}},
		Logger:          hclog.NewNullLogger(),
	})
}

// wiring is the go-plugin plugin of both sides.
type wiring struct {
	start   func(host protocol.Peer) protocol.Handler
	started sync.Once
	worker  *Worker // on the supervisor's side
}

// Client gives the worker its connection, and dispenses the stream of its callbacks.
func (w *wiring) Client(broker *plugin.MuxBroker, client *rpc.Client) (any, error) {
	w.worker.client, w.worker.hangUp = client, broker.Close
	return broker.Dial(hostStream)
}

// hostStream is the broker's stream on which the worker calls back. The worker's broker counts
// its own streams from 1. The supervisor dials it: a broker keeps a goroutine for five seconds
// for each stream that comes in and is not accepted, as when a worker dies during its start.
const hostStream = 1 << 16

func (w *wiring) Server(broker *plugin.MuxBroker) (any, error) {
	var served *Service
	w.started.Do(func() {
		host := sync.OnceValues(func() (*rpc.Client, error) {
			conn, err := broker.Accept(hostStream)
			if err != nil {
				return nil, err
			}
			return rpc.NewClient(conn), nil
		})
		served = newService(w.start(func(_ context.Context, req protocol.Request) (protocol.Response, error) {
			var resp protocol.Response
			client, err := host()
			if err == nil {
				err = client.Call("Plugin.Call", req, &resp)
			}
			return resp, err
		}))
		go func() { _, _ = host() }() // The supervisor's start waits for this.
	})
	if served == nil {
		return nil, errors.New("this worker has its supervisor already")
	}
	return served, nil
}

// Service is a Handler as net/rpc needs it.
type Service struct {
	handle protocol.Handler

	mu        sync.Mutex
	running   map[uint64]context.CancelFunc
	cancelled uint64
}

func newService(handle protocol.Handler) *Service {
	return &Service{handle: handle, running: map[uint64]context.CancelFunc{}}
}

// Call serves one request.
func (s *Service) Call(req protocol.Request, resp *protocol.Response) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	s.mu.Lock()
	s.running[req.ID] = cancel
	// net/rpc runs each call in its own goroutine, so a cancel can overtake its request.
	if req.ID != 0 && req.ID == s.cancelled {
		cancel()
	}
	s.mu.Unlock()

	*resp = s.handle(ctx, req)

	s.mu.Lock()
	delete(s.running, req.ID)
	s.mu.Unlock()
	return nil
}

// Cancel ends the context of a request.
func (s *Service) Cancel(id uint64, _ *bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancelled = id
	if cancel, ok := s.running[id]; ok {
		cancel()
	}
	return nil
}
