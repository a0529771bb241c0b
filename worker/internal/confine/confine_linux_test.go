package confine

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const probeFlag = "-probe"

// How a probe's process is confined.
const (
	unconfined   = "unconfined"
	confined     = "confined"
	landlockOnly = "landlock"
	seccompOnly  = "seccomp"
)

func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != probeFlag {
		os.Exit(m.Run())
	}
	if err := runProbe(os.Args[2], os.Args[3], os.Args[4]); errors.Is(err, os.ErrPermission) {
		fmt.Print("denied")
	} else if err != nil {
		fmt.Print(err)
	} else {
		fmt.Print("ok")
	}
}

// runProbe is the child's side: confine, then try one thing.
func runProbe(mode, name, arg string) error {
	// A thread that was there before must be confined too, so the probe runs on one.
	ready, start, result := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		runtime.LockOSThread()
		close(ready)
		<-start
		result <- attempt(name, arg)
	}()
	<-ready
	var report Report
	switch mode {
	case confined:
		report = Apply()
	case landlockOnly:
		report = apply([]mechanism{{apply: applyLandlock, isolates: true}})
	case seccompOnly:
		report = apply([]mechanism{{apply: applySeccomp, isolates: true}})
	}
	if mode != unconfined && report.Level != Full {
		return fmt.Errorf("confinement is %s: %s", report.Level, report.Detail)
	}
	close(start)
	return <-result
}

func attempt(name, arg string) (err error) {
	number, _ := strconv.Atoi(arg)
	switch name {
	case "read":
		_, err = os.ReadFile(arg)
	case "list":
		_, err = os.ReadDir(arg)
	case "stat":
		_, err = os.Stat(arg)
	case "write":
		err = os.WriteFile(arg, []byte("x"), 0o600)
	case "chmod":
		err = os.Chmod(arg, 0o600)
	case "tcp", "udp", "unix":
		_, err = net.Dial(name, arg)
	case "run":
		err = run(arg)
	case "kill":
		err = unix.Kill(number, unix.SIGCONT)
	case "tgkill":
		err = unix.Tgkill(number, number, unix.SIGCONT)
	case "setrlimit":
		err = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
	case "getenv":
		if os.Getenv(arg) == "" {
			err = os.ErrPermission
		}
	case "allocate":
		var count, size int
		_, err = fmt.Sscan(arg, &count, &size)
		held := make([][]byte, count)
		for i := range held {
			held[i] = make([]byte, size)
		}
		runtime.KeepAlive(held)
	case "work":
		err = work()
	default:
		err = fmt.Errorf("no probe is named %s", name)
	}
	return err
}

// run starts a program without first opening anything, so that a refusal is of the program itself.
func run(path string) error { return unix.Exec(path, []string{path, "-c", "printf ok"}, nil) }

// work exercises the runtime, then echoes the socket at descriptor 3.
func work() error {
	const threads, goroutines = 12, 500
	var all, locked sync.WaitGroup
	locked.Add(threads)
	for range threads {
		all.Go(func() {
			runtime.LockOSThread() // Never unlocked, so threads end as well as start.
			locked.Done()
			locked.Wait()
		})
	}
	for i := range goroutines {
		all.Go(func() {
			garbage := make([]byte, 256<<10)
			_, _ = rand.Read(garbage[:64]) // It ends the process rather than fail.
			<-time.After(time.Duration(i) * time.Microsecond)
			_ = time.Now().String()
			if i%100 == 0 {
				runtime.GC()
			}
		})
	}
	all.Wait()
	conn, err := net.FileConn(os.NewFile(3, "socket"))
	if err != nil {
		return err
	}
	message, err := io.ReadAll(conn)
	if err != nil {
		return err
	}
	_, err = (&net.Buffers{message, message}).WriteTo(conn)
	return errors.Join(err, conn.Close())
}

// probe runs attempt in a new process and returns all that it printed.
func probe(t *testing.T, mode, name, arg string, files ...*os.File) string {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	cmd := exec.CommandContext(t.Context(), self, probeFlag, mode, name, arg)
	cmd.Env = []string{"INHERITED=1", "GORACE=atexit_sleep_ms=0"}
	cmd.ExtraFiles = files
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Sprintf("%v: %.400s", err, out)
	}
	// A coverage build goes on to complain that it cannot write its counters.
	out, _, _ = bytes.Cut(out, []byte("warning: GOCOVERDIR"))
	return string(out)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConfinedProcessIsDeniedWhatAnUnconfinedOneGets(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	check(t, os.WriteFile(file, []byte("x"), 0o600))
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	check(t, err)
	defer udp.Close()
	local, err := net.Listen("unix", filepath.Join(dir, "s"))
	check(t, err)
	defer local.Close()
	other := exec.Command("cat")
	input, err := other.StdinPipe()
	check(t, err)
	check(t, other.Start())
	defer func() { check(t, errors.Join(input.Close(), other.Wait())) }()
	pid := strconv.Itoa(other.Process.Pid)

	both, filtered := []string{confined, seccompOnly, landlockOnly}, []string{confined, seccompOnly}
	for _, c := range []struct {
		name, arg string
		deniedIn  []string
	}{
		{"read", file, both},
		{"list", dir, both},
		{"write", file, both},
		{"write", filepath.Join(dir, "new"), both},
		{"run", "/bin/sh", both},
		{"stat", file, filtered},
		{"chmod", file, filtered},
		{"tcp", tcp.Addr().String(), filtered},
		{"udp", udp.LocalAddr().String(), filtered},
		{"unix", local.Addr().String(), filtered},
		{"kill", pid, filtered},
		{"tgkill", pid, filtered},
		{"setrlimit", "", filtered},
		{"getenv", "INHERITED", []string{confined}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, mode := range c.deniedIn {
				if got := probe(t, mode, c.name, c.arg); got != "denied" {
					t.Errorf("%s: got %q, want it denied", mode, got)
				}
			}
			if got := probe(t, unconfined, c.name, c.arg); got != "ok" {
				t.Errorf("the unconfined control got %q", got)
			}
		})
	}
}

func TestMemoryBeyondTheLimitEndsTheProcess(t *testing.T) {
	// Untouched pages cost nothing, so these sizes are safe on a small machine.
	const piece = 32 << 20
	threads := runtime.GOMAXPROCS(0) + spareThreads
	over := 2*memoryLimit + threads*(threadStack+threadArena)
	if got := probe(t, confined, "allocate", fmt.Sprint(memoryLimit/2/piece, piece)); got != "ok" {
		t.Errorf("half the limit: got %q", got)
	}
	for name, arg := range map[string]string{"in pieces": fmt.Sprint(over/piece, piece), "at once": fmt.Sprint(1, over)} {
		got := probe(t, confined, "allocate", arg)
		if !strings.HasPrefix(got, "exit status") || !strings.Contains(strings.ToLower(got), "alloc") && !strings.Contains(got, "memory") {
			t.Errorf("%s: got %q, want the process ended for its memory", name, got)
		}
		if got := probe(t, unconfined, "allocate", arg); got != "ok" {
			t.Errorf("%s: the unconfined control got %q", name, got)
		}
	}
}

func TestRuntimeAndOpenSocketsKeepWorking(t *testing.T) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	check(t, err)
	ours, theirs := os.NewFile(uintptr(pair[0]), "ours"), os.NewFile(uintptr(pair[1]), "theirs")
	defer ours.Close()
	_, err = ours.WriteString("ping")
	check(t, errors.Join(err, unix.Shutdown(pair[0], unix.SHUT_WR)))

	got := probe(t, confined, "work", "", theirs)

	check(t, theirs.Close())
	if got != "ok" {
		t.Fatalf("the workload got %q", got)
	}
	if echo, err := io.ReadAll(ours); string(echo) != "pingping" {
		t.Errorf("the socket carried %q, %v", echo, err)
	}
}
