package mock

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/urlglob"
	"github.com/tabrein/tabrein/supervisor/internal/guard/exposure"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

// Rule is a route as a caller gives it.
type Rule struct {
	URL, Method string
	Status      int
	Body        *string
	Headers     map[string]string
	Delay       time.Duration
	Abort       bool
	Times       int // 0 for no end
}

// Route is a valid Rule.
type Route struct {
	Rule
	// Hits counts the requests that it has taken.
	Hits int
	// IsScript says that it counts as the caller's script.
	IsScript bool

	glob     urlglob.Glob
	response *gate.Response // nil if the server answers
	removed  chan struct{}
}

// NewRoute checks a rule. Its error is a *fault.Error.
func NewRoute(rule Rule) (_ *Route, err error) {
	r := &Route{Rule: rule, removed: make(chan struct{})}
	if r.glob, err = urlglob.Parse(rule.URL); err != nil {
		return nil, err
	}
	if r.Method = normalMethod(rule.Method); r.Method != "" && !httpguts.ValidHeaderFieldName(r.Method) {
		return nil, invalid("method is no HTTP method.").WithHint("Give one, such as POST, or leave it out for all.")
	}
	switch answers := rule.Status != 0 || rule.Body != nil; {
	case rule.Abort && (answers || rule.Headers != nil):
		return nil, invalid("A request that is aborted gets no response.").WithHint("Give abort, or else status and body.")
	case rule.Abort:
		r.response = &gate.Response{}
	case answers:
		if r.response, err = responseOf(rule); err != nil {
			return nil, err
		}
		r.IsScript = exposure.CountsAsScript(r.response.Status, r.response.Header, r.response.Body)
	case rule.Headers != nil:
		return nil, invalid("headers are those of the route's response, and it has none.").WithHint("Add status or body.")
	case rule.Delay == 0:
		return nil, invalid("The route would do nothing.").WithHint("Give status, body, delay_ms or abort.")
	}
	return r, nil
}

func invalid(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.InvalidArgument, format, args...)
}

func normalMethod(method string) string {
	return strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(method)), "*")
}

func responseOf(rule Rule) (*gate.Response, error) {
	r := &gate.Response{Status: cmp.Or(rule.Status, http.StatusOK), Header: http.Header{}, Body: []byte(*cmp.Or(rule.Body, new("")))}
	for name, value := range rule.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) || r.Header.Values(name) != nil {
			return nil, invalid("The header %.40q is malformed, or given twice.", name).WithHint("Give each name once, with one line of text.")
		}
		r.Header.Set(name, value)
	}
	// These tell how a body travelled, and come along when a real response is copied.
	r.Header.Del("Content-Length")
	r.Header.Del("Content-Encoding")
	setDefault(r.Header, "Content-Type", guessType(rule.URL, r))
	setDefault(r.Header, "Cache-Control", "no-store")
	return r, nil
}

func setDefault(header http.Header, name, value string) {
	if header.Get(name) == "" {
		header.Set(name, value)
	}
}

func guessType(glob string, r *gate.Response) string {
	name, _, _ := strings.Cut(glob, "?")
	switch extension := path.Ext(strings.TrimRight(name, "*")); {
	case r.Status < http.StatusBadRequest && pageType(extension) != "":
		return pageType(extension)
	case json.Valid(r.Body):
		return "application/json"
	case regexp.MustCompile(`<[a-zA-Z!]`).Match(r.Body):
		return pageType(".html")
	}
	return "text/plain; charset=utf-8"
}

// pageType gives those types that a browser is strict about, which the system's table may lack or have wrong.
func pageType(extension string) string {
	switch strings.ToLower(extension) {
	case ".html", ".htm":
		return "text/html; charset=utf-8"
	case ".js", ".mjs", ".jsx", ".ts", ".tsx":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".svg":
		return "image/svg+xml"
	}
	return ""
}

// Does says in a few words what becomes of a request.
func (r *Route) Does() string {
	does := "aborted"
	switch {
	case r.response == nil:
		return fmt.Sprintf("delayed %d ms", r.Delay.Milliseconds())
	case !r.Abort:
		does = strconv.Itoa(r.response.Status)
	}
	if r.Delay > 0 {
		does += fmt.Sprintf(" after %d ms", r.Delay.Milliseconds())
	}
	return does
}

// Answer returns the status and headers that the route answers with. The status is 0 if the server answers.
func (r *Route) Answer() (int, http.Header) {
	if r.response == nil {
		return 0, nil
	}
	return r.response.Status, r.response.Header
}

func (r *Route) takes(method, url string) bool {
	return (r.Times == 0 || r.Hits < r.Times) && (r.Method == "" || strings.EqualFold(r.Method, method)) && r.glob.Matches(url)
}

// responseTo lets the page that asked read the response, unless the rule has its own say on that.
func (r *Route) responseTo(request gate.Request) *gate.Response {
	origin := request.Header.Get("Origin")
	if r.response == nil || r.Abort || origin == "" || r.response.Header["Access-Control-Allow-Origin"] != nil {
		return r.response
	}
	response := *r.response
	response.Header = allowOrigin(origin)
	response.Header.Set("Access-Control-Expose-Headers", strings.Join(slices.Sorted(maps.Keys(r.response.Header)), ", "))
	maps.Copy(response.Header, r.response.Header)
	return &response
}

func allowOrigin(origin string) http.Header {
	return http.Header{"Access-Control-Allow-Origin": {origin}, "Access-Control-Allow-Credentials": {"true"}}
}

// allowPreflight must not be remembered, or the leave would outlast the route.
func allowPreflight(request gate.Request) *gate.Response {
	header := allowOrigin(request.Header.Get("Origin"))
	header.Set("Access-Control-Allow-Methods", request.Header.Get("Access-Control-Request-Method"))
	header.Set("Access-Control-Allow-Headers", request.Header.Get("Access-Control-Request-Headers"))
	header.Set("Access-Control-Max-Age", "0")
	return &gate.Response{Status: http.StatusNoContent, Header: header}
}
