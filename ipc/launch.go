package ipc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/rpc"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"

	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// startTimeout bounds a worker's handshake.
	startTimeout = 20 * time.Second
	// cancelGrace is how long a cancelled worker has to answer with what it did, before it is killed.
	cancelGrace = 3 * time.Second
	// maxReply bounds the bytes that a worker may send for one request, its callbacks included.
	maxReply = 128 << 20
)

// Why the supervisor killed a worker.
var (
	ErrUnresponsive  = errors.New("stopped answering and was killed")
	ErrReplyTooLarge = fmt.Errorf("sent a reply of over %d MiB and was killed", maxReply>>20)
)

// Worker is a running worker, as the supervisor sees it.
type Worker struct {
	process   *process
	plugin    *plugin.Client
	client    *rpc.Client
	hangUp    func() error
	socketDir string
	lastID    atomic.Uint64
	received  atomic.Int64
	killed    atomic.Pointer[error]
	serving   sync.WaitGroup
	closing   sync.Once
}

// Start runs executable as a worker, or this very program if that is empty. The worker inherits a
// copy of gateSocket and nothing else. Its RPC socket lies under tempDir, which must be private and
// have a short path. host serves its callbacks.
func Start(executable string, gateSocket *os.File, tempDir string, host protocol.Handler) (*Worker, error) {
	w := &Worker{process: newProcess(executable, protocol.WorkerArgument, gateSocket), hangUp: func() error { return nil }}
	plugins := plugin.PluginSet{pluginName: &wiring{worker: w}}
	w.plugin = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  handshake(),
		Plugins:          plugins,
		SkipHostEnv:      true,
		StartTimeout:     startTimeout,
		Logger:           hclog.NewNullLogger(),
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: tempDir},
		// go-plugin's own runner would hand over our stdin, which is the client's stream.
		RunnerFunc: func(_ hclog.Logger, spec *exec.Cmd, socketDir string) (runner.Runner, error) {
			// A worker serves one call at a time. Each processor, and each collection during its start,
			// would leave it memory that it never gives back.
			spec.Env = append(spec.Env, "GOMAXPROCS=1", "GOGC=200")
			w.process.cmd.Env, w.socketDir = spec.Env, socketDir
			return w.process, nil
		},
	})
	if err := w.connect(plugins, host); err != nil {
		w.Close()
		if w.process.ID() != "" {
			return nil, fmt.Errorf("%w; it %s", err, w.process.ending())
		}
		return nil, err
	}
	return w, nil
}

// connect dials the worker itself, because go-plugin's client would read a reply of any size.
func (w *Worker) connect(plugins plugin.PluginSet, host protocol.Handler) error {
	address, err := w.plugin.Start()
	if err != nil {
		// go-plugin's own words run to several lines, and quote whatever the program printed.
		return cmp.Or(w.process.startErr, errors.New("the program gave no worker's handshake"))
	}
	defer time.AfterFunc(startTimeout, func() { w.kill(ErrUnresponsive) }).Stop()
	conn, err := net.Dial(address.Network(), address.String())
	if err != nil {
		return err
	}
	w.hangUp = conn.Close
	mux, err := plugin.NewRPCClient(metered{conn, w}, plugins)
	if err != nil {
		return err
	}
	callbacks, err := mux.Dispense(pluginName)
	if err != nil {
		return err
	}
	server := rpc.NewServer()
	if err := server.RegisterName("Plugin", newService(host)); err != nil {
		return err
	}
	w.serving.Go(func() { server.ServeConn(callbacks.(net.Conn)) })
	return nil
}

// metered ends a worker that sends more than maxReply between two requests.
type metered struct {
	net.Conn
	worker *Worker
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.Conn.Read(p)
	if m.worker.received.Add(int64(n)) > maxReply {
		m.worker.kill(ErrReplyTooLarge)
	}
	return n, err
}

// Write hides a failure, which yamux would print on stderr. The reader finds the worker gone.
func (m metered) Write(p []byte) (int, error) {
	if _, err := m.Conn.Write(p); err != nil {
		m.worker.process.kill()
	}
	return len(p), nil
}

// Call is the worker's Peer. When ctx ends it cancels the request, but still returns the worker's
// own answer, which says what was done. An error other than ctx's cause means the worker has ended.
func (w *Worker) Call(ctx context.Context, req protocol.Request) (protocol.Response, error) {
	if ctx.Err() != nil {
		return protocol.Response{}, context.Cause(ctx)
	}
	req.ID = w.lastID.Add(1)
	w.received.Store(0)
	answered := make(chan struct{})
	defer close(answered)
	defer context.AfterFunc(ctx, func() {
		defer time.AfterFunc(cancelGrace, func() { w.kill(ErrUnresponsive) }).Stop()
		w.client.Go("Plugin.Cancel", req.ID, new(bool), nil)
		<-answered
	})()

	var resp protocol.Response
	if err := w.client.Call("Plugin.Call", req, &resp); err != nil {
		w.process.kill()
		return protocol.Response{}, w.Err()
	}
	return resp, nil
}

func (w *Worker) kill(why error) {
	w.killed.CompareAndSwap(nil, &why)
	w.process.kill()
}

// Pid is the worker's process id.
func (w *Worker) Pid() int { return w.process.cmd.Process.Pid }

// Exited is closed when the worker has been reaped.
func (w *Worker) Exited() <-chan struct{} { return w.process.exited }

// Err waits for the worker to exit, and says how it did, to follow "the worker".
func (w *Worker) Err() error {
	ending := w.process.ending()
	if why := w.killed.Load(); why != nil {
		return *why
	}
	return errors.New(ending)
}

// LastWords waits for the worker to exit, and returns the start of its stderr: a panic, if anything.
func (w *Worker) LastWords() string {
	<-w.process.exited
	return string(w.process.stderr)
}

// Close kills and reaps the worker, and waits for its callbacks. It may be called again.
func (w *Worker) Close() {
	w.closing.Do(func() {
		_ = w.hangUp()
		w.process.close()
		w.plugin.Kill()
		_ = os.RemoveAll(w.socketDir) // go-plugin leaves it if the process never started.
		w.serving.Wait()
	})
}
