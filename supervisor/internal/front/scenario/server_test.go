package scenario

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/internal/testport"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

func shell(dir, script string, env ...string) *command {
	return &command{role: "hook", path: "/bin/sh", argv: []string{"sh", "-c", script}, dir: dir, env: env, timeout: time.Minute}
}

func TestAHookGetsOnlyTheVariablesThatItNames(t *testing.T) {
	t.Setenv("NAMED", "a")
	t.Setenv("UNNAMED", "b")
	for env, want := range map[string]string{"": "--", "NAMED GIVEN=c=d ABSENT": "a--c=d"} {
		hook := shell(t.TempDir(), `printf %s "$NAMED-$UNNAMED-$GIVEN${ABSENT+set}"`, strings.Fields(env)...)
		if out, err := hook.runHook(t.Context()); out != want || err != nil {
			t.Errorf("with %q: %q, %v", env, out, err)
		}
	}
}

func TestOnlyTheEndOfALongOutputIsKept(t *testing.T) {
	var kept tail
	for i := range 100_000 {
		fmt.Fprintln(&kept, "line", i)
	}
	if got := kept.String(); len(got) < maxTailBytes || len(got) > 2*maxTailBytes || !strings.HasSuffix(got, "line 99999\n") {
		t.Errorf("%d bytes are kept", len(got))
	}
}

// serveAs makes the test binary a server that logs its start, and answers with its name.
func serveAs(name, address string) error {
	log, _ := os.OpenFile("starts", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	fmt.Fprint(log, name)
	return http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Name", name) }))
}

func TestMain(m *testing.M) {
	if name, address, isServer := strings.Cut(os.Getenv("SERVE_AS"), "@"); isServer {
		panic(serveAs(name, address))
	}
	goleak.VerifyTestMain(m)
}

func serverAt(url string, c *command) run {
	origin, _ := policy.OriginOf(url)
	return run{scenario: &scenario{server: &server{command: c, readyURL: url, origin: origin, timeout: time.Minute}}}
}

func freeAddress(t *testing.T) string { return "127.0.0.1:" + testport.Reserve(t) }

func TestServersAreSharedAndTakeTurnsAtAPort(t *testing.T) {
	dir, address := t.TempDir(), freeAddress(t)
	self, _ := os.Executable()
	var runs []run
	for _, name := range "ababab" {
		c := &command{path: self, argv: []string{self}, dir: dir, env: variables{fmt.Sprintf("SERVE_AS=%c@%s", name, address)}}
		runs = append(runs, serverAt("http://"+address, c))
	}
	all := newServers(runs, nil)
	var users sync.WaitGroup
	var holding [2]sync.WaitGroup // so that each server's users overlap
	holding[0].Add(3)
	holding[1].Add(3)
	for i, r := range runs {
		users.Go(func() {
			_, err := all.acquire(t.Context(), r.server, config.Settings{})
			holding[i%2].Done()
			if holding[i%2].Wait(); err != nil {
				t.Error(err)
				return
			}
			defer all.release(r.server)
			response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Head(r.server.readyURL)
			if err != nil {
				t.Error(err)
				return
			}
			if response.Body.Close(); response.Header.Get("Name") != "ab"[i%2:i%2+1] {
				t.Errorf("run %d reached server %s", i, response.Header.Get("Name"))
			}
		})
	}
	users.Wait()
	if starts, _ := os.ReadFile(filepath.Join(dir, "starts")); len(starts) != 2 {
		t.Errorf("the servers started as %q", starts)
	}
	if conn, err := net.Dial("tcp", address); err == nil {
		conn.Close()
		t.Error("a server outlived its last scenario")
	}
}

// waitSignal tells when a sync.Cond begins to wait.
type waitSignal struct {
	*sync.Mutex
	waits chan struct{}
}

func (s waitSignal) Unlock() {
	s.Mutex.Unlock()
	s.waits <- struct{}{}
}

func TestAServerThatCrashedInUseIsRestartedForTheNextScenario(t *testing.T) {
	dir, address := t.TempDir(), freeAddress(t)
	self, _ := os.Executable()
	r := serverAt("http://"+address, &command{path: self, argv: []string{self}, dir: dir, env: variables{"SERVE_AS=a@" + address}})
	all := newServers([]run{r, r}, nil)
	defer all.close()
	p, waits, acquired := all.ports[r.server.place()], make(chan struct{}, 1), make(chan error, 1)
	p.freed.L = waitSignal{&p.mu, waits}
	if _, err := all.acquire(t.Context(), r.server, config.Settings{}); err != nil {
		t.Fatal(err)
	}
	_ = p.process.cmd.Process.Kill()
	<-p.process.exited

	go func() {
		_, err := all.acquire(t.Context(), r.server, config.Settings{})
		acquired <- err
	}()
	select {
	case err := <-acquired:
		t.Fatalf("the next scenario got the dead server (%v)", err)
	case <-waits:
	}
	all.release(r.server)

	err := <-acquired
	if starts, _ := os.ReadFile(filepath.Join(dir, "starts")); err != nil || string(starts) != "aa" {
		t.Errorf("the server started as %q: %v", starts, err)
	}
}

func TestAServerThatDoesNotStartSaysWhyAndIsNotTriedAgain(t *testing.T) {
	var asked atomic.Int64
	warming := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if asked.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer warming.Close()
	dir := t.TempDir()
	slow := serverAt("http://"+freeAddress(t), shell(dir, "exec sleep 60"))
	slow.server.timeout = time.Millisecond
	for want, r := range map[string]run{
		"already answers":             serverAt(warming.URL, shell(dir, "printf busy >> starts")),
		"exit status 3 before it was": serverAt("http://"+freeAddress(t), shell(dir, "printf crash >> starts; exit 3")),
		"not ready within":            slow,
	} {
		all := newServers([]run{r, r}, nil)
		for range 2 {
			if _, err := all.acquire(t.Context(), r.server, config.Settings{}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
	if starts, _ := os.ReadFile(filepath.Join(dir, "starts")); string(starts) != "crash" {
		t.Errorf("started: %q", starts)
	}
	external := serverAt(warming.URL, nil)
	if _, err := newServers([]run{external}, nil).acquire(t.Context(), external.server, config.Settings{}); err != nil || asked.Load() != 3 {
		t.Errorf("an external server: %v after %d requests", err, asked.Load())
	}
}
