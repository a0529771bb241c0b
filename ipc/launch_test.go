package ipc

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/internal/protocol"
)

var (
	opLook  = protocol.Op[protocol.None, surroundings]{Name: "look"}
	opWait  = protocol.Op[protocol.None, string]{Name: "wait"}
	opHang  = protocol.Op[protocol.None, protocol.None]{Name: "hang"}
	opPanic = protocol.Op[protocol.None, protocol.None]{Name: "panic"}
)

// doomedWorker is the name under which the test worker dies just after its handshake.
const doomedWorker = "doomed"

type surroundings struct {
	Env         []string
	Stdin, Gate string
	OwnGroup    bool
}

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == protocol.WorkerArgument {
		Serve(testWorker)
		return
	}
	goleak.VerifyTestMain(m)
}

func testWorker(host protocol.Peer) protocol.Handler {
	if filepath.Base(os.Args[0]) == doomedWorker {
		// Whatever it has begun to send gets out first.
		time.Sleep(100 * time.Millisecond)
		os.Exit(1)
	}
	table := protocol.Table{}
	protocol.Handle(table, opLook, func(context.Context, protocol.None) (surroundings, error) {
		stdin, _ := io.ReadAll(os.Stdin)
		gate, err := io.ReadAll(os.NewFile(protocol.GateDescriptor, "gate"))
		return surroundings{os.Environ(), string(stdin), string(gate), syscall.Getpgrp() == os.Getpid()}, err
	})
	protocol.Handle(table, opWait, func(ctx context.Context, _ protocol.None) (string, error) {
		_, _, err := protocol.Call(ctx, host, protocol.HostProgress, protocol.Progress{})
		<-ctx.Done()
		return "partial", err
	})
	protocol.Handle(table, opHang, func(ctx context.Context, _ protocol.None) (protocol.None, error) {
		_, _, _ = protocol.Call(ctx, host, protocol.HostProgress, protocol.Progress{})
		select {}
	})
	protocol.Handle(table, opPanic, func(context.Context, protocol.None) (protocol.None, error) { panic("on purpose") })
	return func(ctx context.Context, req protocol.Request) protocol.Response {
		if req.Op == "flood" {
			return protocol.Response{Result: make([]byte, maxReply+1)}
		}
		return table.Serve(ctx, req)
	}
}

func pipeWith(t *testing.T, text string) *os.File {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	defer w.Close()
	_, _ = w.WriteString(text)
	return r
}

// socketDir is short enough for a socket's path.
func socketDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/tmp", "ipc")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// start returns a worker, and a context that ends when the worker calls back.
func start(t *testing.T) (context.Context, *Worker) {
	ctx, cancel := context.WithCancel(t.Context())
	dir := socketDir(t)
	w, err := Start("", pipeWith(t, "from the gate"), dir, func(context.Context, protocol.Request) protocol.Response {
		cancel()
		return protocol.Response{Result: []byte("{}")}
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		w.Close()
		if err := syscall.Kill(w.Pid(), 0); !errors.Is(err, syscall.ESRCH) {
			t.Errorf("the worker was not reaped: %v", err)
		}
		if err := os.Remove(dir); err != nil {
			t.Errorf("its socket was left: %v", err)
		}
	})
	return ctx, w
}

func TestWorkerInheritsOnlyItsGate(t *testing.T) {
	t.Setenv("APP_PASSWORD", "hunter22")
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = pipeWith(t, "the client's stream")
	ctx, w := start(t)
	got, _, err := protocol.Call(ctx, w.Call, opLook, protocol.None{})
	if err != nil || got.Gate != "from the gate" || got.Stdin != "" ||
		!got.OwnGroup || strings.Contains(strings.Join(got.Env, " "), "hunter22") {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestCancelledCallKeepsTheWorkersAnswer(t *testing.T) {
	ctx, w := start(t)
	if got, _, err := protocol.Call(ctx, w.Call, opWait, protocol.None{}); got != "partial" || err != nil {
		t.Errorf("%q, %v", got, err)
	}
	if _, _, err := protocol.Call(t.Context(), w.Call, opLook, protocol.None{}); err != nil {
		t.Errorf("the next call: %v", err)
	}
}

func TestWorkerThatIgnoresCancelIsKilled(t *testing.T) {
	ctx, w := start(t)
	if _, _, err := protocol.Call(ctx, w.Call, opHang, protocol.None{}); !errors.Is(err, ErrUnresponsive) {
		t.Error(err)
	}
	<-w.Exited()
}

func TestOversizedReplyEndsTheWorker(t *testing.T) {
	ctx, w := start(t)
	// The last bytes may be under way when the limit is reached, so the call itself may still succeed.
	_, _ = w.Call(ctx, protocol.Request{Op: "flood"})
	if err := w.Err(); !errors.Is(err, ErrReplyTooLarge) {
		t.Error(err)
	}
}

func TestCrashSaysHowTheWorkerEnded(t *testing.T) {
	ctx, w := start(t)
	_, _, err := protocol.Call(ctx, w.Call, opPanic, protocol.None{})
	if err == nil || !strings.Contains(err.Error(), "ended (") || !strings.Contains(w.LastWords(), "on purpose") {
		t.Errorf("%v, %q", err, w.LastWords())
	}
}

func TestProgramThatIsNoWorkerFailsAtOnce(t *testing.T) {
	for executable, want := range map[string]string{"/no/such/program": "no such file", "/usr/bin/false": "handshake"} {
		dir := t.TempDir()
		if _, err := Start(executable, pipeWith(t, ""), dir, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", executable, err)
		}
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%s left %v", executable, left)
		}
	}
}

func TestWorkerThatDiesDuringItsStartLeavesNoGoroutine(t *testing.T) {
	self, _ := os.Executable()
	dir := socketDir(t)
	doomed := filepath.Join(dir, doomedWorker)
	if err := os.Symlink(self, doomed); err != nil {
		t.Fatal(err)
	}
	if _, err := Start(doomed, pipeWith(t, ""), dir, nil); err == nil || !strings.Contains(err.Error(), "exit status 1") {
		t.Error(err)
	}
	goleak.VerifyNone(t)
}
