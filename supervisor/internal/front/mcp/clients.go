package mcp

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxClients bounds the clients of an HTTP server.
	maxClients = 256
	// maxClientSessions bounds the MCP sessions of one name, which clients often leave without ending.
	maxClientSessions = 256
	// inUseLook is how often an idle client is looked at again, whose browser sessions have yet to end by their own rules.
	inUseLook = time.Second
)

// client is one user of an HTTP server, with sessions, tasks and files of its own.
type client struct {
	key, name           string
	space               *workspace
	server              *sdk.Server
	sessions, stateless http.Handler

	// These are guarded by the lock of clients.
	requests int
	ids      []string // of its MCP sessions
	expiry   *time.Timer
	lastUsed time.Time
}

type clients struct {
	options HTTPOptions
	ending  sync.WaitGroup

	mu        sync.Mutex
	byKey     map[string]*client // nil once closed
	bySession map[string]*client
}

// enter counts a request of the client with that key, which it makes if need be.
func (all *clients) enter(key, name string, local bool) (*client, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	c := all.byKey[key]
	switch {
	case c != nil:
		c.requests++
		return c, nil
	case all.byKey == nil:
		return nil, errors.New("the server is shutting down")
	case len(all.byKey) >= maxClients:
		return nil, fmt.Errorf("the server has %d clients, which is its limit; end one, or wait until one is idle", maxClients)
	}
	catalog, err := all.options.NewClient(name)
	if err != nil {
		return nil, err
	}
	space := &workspace{start: all.options.Start, warn: all.options.Warn, overHTTP: true, name: name, base: catalog}
	c = &client{key: key, name: name, space: space, requests: 1}
	via := transport{local: local, newSession: func() string { return all.addSession(c) }}
	c.server = newServer(space, all.options.Options, via)
	handler := func(stateless bool) http.Handler {
		return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return c.server }, &sdk.StreamableHTTPOptions{
			Stateless: stateless, PropagateRequestCancellation: true, MaxRequestBodyBytes: maxLine,
			DisableLocalhostProtection: true, // admit has judged the Host.
		})
	}
	c.sessions, c.stateless = handler(false), handler(true)
	c.expiry = time.AfterFunc(all.options.Idle, func() { all.expire(c) })
	all.byKey[key] = c
	return c, nil
}

// resume is enter for a request that names its MCP session.
func (all *clients) resume(session, name string) *client {
	all.mu.Lock()
	defer all.mu.Unlock()
	c := all.bySession[session]
	if c == nil || c.name != name {
		return nil
	}
	c.requests++
	return c
}

// addSession ends the client's oldest MCP session if it has too many. Its browser sessions stay.
func (all *clients) addSession(c *client) string {
	id := rand.Text()
	all.mu.Lock()
	defer all.mu.Unlock()
	c.ids, all.bySession[id] = append(c.ids, id), c
	if len(c.ids) > maxClientSessions && all.byKey != nil {
		oldest := c.ids[0]
		c.ids = c.ids[1:]
		delete(all.bySession, oldest)
		all.ending.Go(func() {
			for session := range c.server.Sessions() {
				if session.ID() == oldest {
					_ = session.Close()
				}
			}
		})
	}
	return id
}

// leave ends a request, and with it a nameless client that has no MCP session left.
func (all *clients) leave(c *client) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if c.requests--; c.requests > 0 {
		return
	}
	live := slices.Collect(c.server.Sessions())
	c.ids = slices.DeleteFunc(c.ids, func(id string) bool {
		ended := !slices.ContainsFunc(live, func(s *sdk.ServerSession) bool { return s.ID() == id })
		if ended {
			delete(all.bySession, id)
		}
		return ended
	})
	if c.name == "" && len(c.ids) == 0 {
		all.end(c)
	} else {
		c.lastUsed = time.Now()
		c.expiry.Reset(all.options.Idle)
	}
}

func (all *clients) expire(c *client) {
	all.mu.Lock()
	defer all.mu.Unlock()
	// A whole request may have come and gone since the timer fired.
	switch {
	case c.requests > 0 || time.Since(c.lastUsed) < all.options.Idle || all.byKey[c.key] != c:
	case c.space.catalog().InUse():
		c.expiry.Reset(inUseLook)
	default:
		all.end(c)
	}
}

// end needs the lock.
func (all *clients) end(c *client) {
	if all.byKey[c.key] != c {
		return
	}
	c.expiry.Stop()
	delete(all.byKey, c.key)
	for _, id := range c.ids {
		delete(all.bySession, id)
	}
	all.ending.Go(func() {
		_ = c.space.close()
		for session := range c.server.Sessions() {
			_ = session.Close()
		}
	})
}

func (all *clients) close() {
	all.mu.Lock()
	for _, c := range slices.Collect(maps.Values(all.byKey)) {
		all.end(c)
	}
	all.byKey = nil
	all.mu.Unlock()
	all.ending.Wait()
}
