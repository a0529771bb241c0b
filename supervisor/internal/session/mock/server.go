// Package mock answers a session's requests in a server's place: by the caller's routes, and from the folders of
// local files. The gate shows it only what the policy allows. It must never add a route that counts as a script
// without the exposure guard's leave, or read a file but through the upload rules.
package mock

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/exposure"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

const (
	// maxRoutes bounds a session's routes.
	maxRoutes = 100
	// hearingTimeout bounds the wait for pages to hear of a change. One that is stalled hears when it goes on.
	hearingTimeout = 3 * time.Second
)

// Server has one session's routes and folders. One call at a time changes it, while it answers many requests.
type Server struct {
	Conn     *gate.WorkerConn
	Exposure exposure.ScriptGuard
	Warn     func(string)

	mu      sync.Mutex
	routes  []*Route // oldest first
	folders []*folder
}

// MayAdd lets a route be refused before anyone is asked about it.
func (s *Server) MayAdd(ctx context.Context, r *Route) error {
	if decision := s.Conn.Policy().MayLoad(r.glob.Origin); r.glob.Origin != (policy.Origin{}) && !decision.Allow {
		return fault.Errorf(fault.OriginBlocked, "%s.", decision.Reason).WithHint("A route answers only what the page may request.")
	}
	if len(s.Routes()) >= maxRoutes {
		return fault.Errorf(fault.LimitExceeded, "A session may have %d routes.", maxRoutes).WithHint("Remove some, or join them with a glob.")
	}
	if r.IsScript {
		return asScript(s.Exposure.MayRunScript(ctx))
	}
	return nil
}

func asScript(refusal error) error {
	if !fault.HasCode(refusal, fault.PolicyDenied) {
		return refusal
	}
	known := fault.AsError(refusal, fault.PolicyDenied)
	return known.WithMessage("A route that supplies a document, script, style or redirect counts as a script. %s", known.Message).
		WithHint("A route can still give a status, JSON, text with Content-Type text/plain, a delay or an abort.")
}

// Add puts a route before all others.
func (s *Server) Add(ctx context.Context, r *Route) error {
	err := s.MayAdd(ctx, r)
	if err == nil && r.IsScript {
		err = asScript(s.Exposure.BeginScript(ctx))
	}
	if err == nil {
		s.change(ctx, func() { s.routes = append(s.routes, r) })
	}
	return err
}

// Remove drops the routes that were added with that url and method, and ends their delays. "" stands for any.
func (s *Server) Remove(ctx context.Context, url, method string) (removed int) {
	method = normalMethod(method)
	s.change(ctx, func() {
		s.routes = slices.DeleteFunc(s.routes, func(r *Route) bool {
			goes := (url == "" || r.URL == url) && (method == "" || r.Method == method)
			if goes {
				close(r.removed)
				removed++
			}
			return goes
		})
	})
	return removed
}

// Routes returns copies, oldest first.
func (s *Server) Routes() (routes []Route) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.routes {
		routes = append(routes, *r)
	}
	return routes
}

// change makes a change, and has the gate pause what may now be answered, and no more.
func (s *Server) change(ctx context.Context, change func()) {
	s.mu.Lock()
	change()
	router := &gate.Router{Answer: s.answer, Uncached: len(s.routes) > 0}
	for _, r := range s.routes {
		router.Patterns = append(router.Patterns, r.glob.Coarse)
	}
	for _, f := range s.folders {
		router.Patterns = append(router.Patterns, f.origin+"/*")
	}
	s.mu.Unlock()
	if router.Patterns == nil {
		router = nil
	}
	ctx, cancel := context.WithTimeout(ctx, hearingTimeout)
	defer cancel()
	s.Conn.SetRouter(ctx, router)
}

func (s *Server) answer(ctx context.Context, request gate.Request) *gate.Response {
	if s.mocksPreflight(request) {
		return allowPreflight(request)
	}
	if r := s.take(request); r != nil {
		request.Mocked(r.Does())
		select {
		case <-time.After(r.Delay):
		case <-r.removed:
		case <-ctx.Done():
			return &gate.Response{}
		}
		if r.response != nil {
			return r.responseTo(request)
		}
	}
	if f := s.folder(func(f *folder) bool { return strings.HasPrefix(request.URL, f.origin+"/") }); f != nil {
		return f.answer(request, s.Warn)
	}
	return nil
}

// preflightOf returns the method that a request asks leave for, or "".
func preflightOf(request gate.Request) string {
	if request.Method != http.MethodOptions {
		return ""
	}
	return request.Header.Get("Access-Control-Request-Method")
}

// mocksPreflight reports whether a request asks leave for one that its server will never see.
func (s *Server) mocksPreflight(request gate.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	announced := gate.Request{Method: preflightOf(request), URL: request.URL}
	if announced.Method == "" || s.find(request) != nil {
		return false
	}
	r := s.find(announced)
	return r != nil && r.response != nil
}

func (s *Server) take(request gate.Request) *Route {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.find(request)
	if r != nil {
		r.Hits++
	}
	return r
}

// find returns the newest route that takes a request. Only one for OPTIONS takes a preflight.
func (s *Server) find(request gate.Request) *Route {
	for _, r := range slices.Backward(s.routes) {
		switch {
		case r.IsScript && request.MayOutlast:
		case r.Method == "" && preflightOf(request) != "":
		case r.takes(request.Method, request.URL):
			return r
		}
	}
	return nil
}
