package background

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

// secretVariables picks from environ what the settings let a credential or a key be read from.
// Each call brings them, so that one exported after the supervisor started works.
func secretVariables(s config.Settings, environ []string) map[string][]byte {
	var names []string
	for _, c := range s.Grants.Credentials {
		names = append(names, c.Env)
	}
	for _, key := range s.Keys() {
		names = append(names, key.Source.Env)
	}
	picked := map[string][]byte{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		matches := func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok }
		if name != "" && (slices.Contains(names, name) || slices.ContainsFunc(s.Grants.Env, matches)) {
			picked[name] = []byte(value)
		}
	}
	return picked
}

// environment puts each call's variables into the process's own, where the vault reads them.
type environment struct {
	mu    sync.Mutex
	users map[string]int // how many running calls brought each variable
	freed chan struct{}  // closed when one of them ends
}

func newEnvironment() *environment {
	return &environment{users: map[string]int{}, freed: make(chan struct{})}
}

// enter waits for the running calls that brought another value of one of the variables, since each
// must type its own. The values stay after leave, for a task that goes on in the background.
func (e *environment) enter(ctx context.Context, variables map[string][]byte) (leave func(), err error) {
	for {
		freed := e.take(variables)
		if freed == nil {
			return func() { e.release(variables) }, nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, fault.CallCancelled()
		}
	}
}

// take returns nil, or else what to wait for.
func (e *environment) take(variables map[string][]byte) <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	for name, value := range variables {
		if e.users[name] > 0 && os.Getenv(name) != string(value) {
			return e.freed
		}
	}
	for name, value := range variables {
		_ = os.Setenv(name, string(value)) // it came from an environment, so it fits in one
		e.users[name]++
	}
	return nil
}

func (e *environment) release(variables map[string][]byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for name := range variables {
		e.users[name]--
	}
	close(e.freed)
	e.freed = make(chan struct{})
}
