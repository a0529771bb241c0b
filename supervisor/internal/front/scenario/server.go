package scenario

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

const (
	pollInterval = 50 * time.Millisecond
	dialTimeout  = time.Second
)

// server is what a scenario needs to be running.
type server struct {
	command  *command // nil if something else starts it
	readyURL string
	origin   policy.Origin
	timeout  time.Duration
	line     int
}

// key is equal for declarations that one process can serve.
func (s *server) key() string {
	if s.command == nil {
		return s.readyURL
	}
	return fmt.Sprintf("%q", []any{s.command.path, s.command.argv, s.command.dir, s.command.env, s.place()})
}

// place is equal for servers that cannot run at once.
func (s *server) place() string {
	if s.origin.IsLoopback() {
		return fmt.Sprint("loopback:", s.origin.Port)
	}
	return s.origin.HostPort()
}

// servers starts each declared server when a scenario first needs it, shares it, and stops it after
// its last scenario. Different servers for one port take turns. It is safe for concurrent use.
type servers struct {
	env   []string // what a server inherits
	ports map[string]*port
}

// port is one place, and the server that has it.
type port struct {
	mu      sync.Mutex
	freed   *sync.Cond
	left    map[string]int   // runs that have not finished, by key
	broken  map[string]*lost // by key
	key     string
	process *process
	users   int
}

// lost is why a server did not start. Later scenarios are told at once.
type lost struct {
	err    error
	output string
}

func newServers(runs []run, env []string) *servers {
	all := &servers{env: env, ports: map[string]*port{}}
	for _, r := range runs {
		if r.server == nil {
			continue
		}
		p := all.ports[r.server.place()]
		if p == nil {
			p = &port{left: map[string]int{}, broken: map[string]*lost{}}
			p.freed = sync.NewCond(&p.mu)
			all.ports[r.server.place()] = p
		}
		p.left[r.server.key()]++
	}
	return all
}

// acquire returns once s is ready. Unless it fails, release must follow. output gives what the server has printed.
func (all *servers) acquire(ctx context.Context, s *server, settings config.Settings) (output func() string, err error) {
	p, key := all.ports[s.place()], s.key()
	p.mu.Lock()
	defer p.mu.Unlock()
	// An interruption ends the users too, so this need not watch for one.
	for p.users > 0 && (p.key != key || p.crashed()) {
		p.freed.Wait()
	}
	if p.broken[key] == nil && (p.key != key || p.users == 0 && p.crashed()) {
		p.stop()
		if p.broken[key] = p.start(ctx, s, all.env, settings); p.broken[key] == nil {
			p.key = key
		}
	}
	if why := p.broken[key]; why != nil {
		return func() string { return why.output }, why.err
	}
	p.users++
	if p.process == nil {
		return func() string { return "" }, nil
	}
	return p.process.output.String, nil
}

func (all *servers) release(s *server) {
	p := all.ports[s.place()]
	p.mu.Lock()
	defer p.mu.Unlock()
	p.users--
	if p.left[p.key]--; p.left[p.key] == 0 {
		p.stop()
	}
	p.freed.Broadcast()
}

// close stops the servers whose scenarios did not all run. None may be in use.
func (all *servers) close() {
	var stopping sync.WaitGroup
	for _, p := range all.ports {
		stopping.Go(p.stop)
	}
	stopping.Wait()
}

func (p *port) crashed() bool { return p.process != nil && p.process.failed() }

func (p *port) stop() {
	if p.process != nil {
		p.process.stop()
	}
	p.key, p.process = "", nil
}

func (p *port) start(ctx context.Context, s *server, env []string, settings config.Settings) *lost {
	if ctx.Err() != nil {
		return &lost{err: errInterrupted()}
	}
	var running *process
	if s.command != nil {
		// Otherwise the scenarios would pass or fail on some other build of the app.
		if conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", s.origin.HostPort()); err == nil {
			conn.Close()
			return &lost{err: invalid("Something already answers at %s, so the server was not started.", s.origin.HostPort()).
				WithHint("Stop it, or pass --external-server to test against it.")}
		}
		var err error
		if running, err = s.command.start(env); err != nil {
			return &lost{err: err}
		}
	}
	err := s.awaitReady(ctx, running, settings)
	switch {
	case err == nil:
		p.process = running
		return nil
	case running == nil:
		return &lost{err: err}
	}
	running.stop()
	return &lost{err, running.output.String()}
}

// awaitReady goes on waiting after an exit with 0, which is how a launcher ends.
func (s *server) awaitReady(ctx context.Context, running *process, settings config.Settings) error {
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: settings.Browser.IgnoreHTTPSErrors}}
	if settings.Proxy != nil && !s.origin.IsLoopback() {
		transport.Proxy = http.ProxyURL(settings.Proxy)
	}
	waiting, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	last := "no answer"
	for tick := time.Tick(pollInterval); ; {
		ready, answer := probe(waiting, transport, s.readyURL)
		if waiting.Err() == nil {
			last = answer
		}
		switch {
		case ctx.Err() != nil:
			return errInterrupted()
		case running != nil && running.failed():
			return fault.Errorf(fault.ActionFailed, "The server ended with %s before it was ready.", running.cmd.ProcessState).
				WithHint("See its output.")
		case ready:
			return nil
		case waiting.Err() != nil:
			return fault.Errorf(fault.ActionFailed, "The server was not ready within %s: %s gave %s.", s.timeout, s.readyURL, last).
				WithHint("Check ready_url, or raise the server's timeout_ms.")
		}
		select {
		case <-tick:
		case <-waiting.Done():
		}
	}
}

// probe follows no redirect. One, or a demand to sign in, shows that the app is up.
func probe(ctx context.Context, transport *http.Transport, address string) (ready bool, answer string) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return false, err.Error()
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return false, err.Error()
	}
	response.Body.Close()
	return response.StatusCode < http.StatusNotFound, fmt.Sprint("status ", response.StatusCode)
}
