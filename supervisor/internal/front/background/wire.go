package background

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
)

// maxLinkBytes bounds what one connection carries each way. It leaves room for the largest arguments
// and reply, escaped.
const maxLinkBytes = 64 << 20

// link is a connection that carries one greeting, one request and one response, each a line of JSON.
type link struct {
	*net.UnixConn
	in  *json.Decoder
	pid int // of the other end, if known
}

func newLink(conn *net.UnixConn) *link {
	return &link{UnixConn: conn, in: json.NewDecoder(io.LimitReader(conn, maxLinkBytes))}
}

func (l *link) send(message any) error    { return json.NewEncoder(l).Encode(message) }
func (l *link) receive(message any) error { return l.in.Decode(message) }

// greeting says what a supervisor runs with. Other versions read it, so it may only gain fields.
type greeting struct {
	Build       string `json:"build"`
	Fingerprint string `json:"fingerprint"`
	Flags       flags  `json:"flags"`
}

// What a request asks. Other versions send them too, so a request and a response may only gain fields.
const (
	opCall   = "call"
	opStop   = "stop"
	opRetire = "retire" // stop, unless something would be lost
)

type request struct {
	Op   string `json:"op"`
	Call Call   `json:"call,omitzero"`
	// Flags replace the supervisor's, to which they make no difference yet.
	Flags     flags             `json:"flags,omitempty"`
	Variables map[string][]byte `json:"variables,omitempty"`
}

type response struct {
	Reply Reply        `json:"reply,omitzero"`
	Error *fault.Error `json:"error,omitempty"`
	// Detail is that of Error. Older versions send none.
	Detail fault.Detail `json:"detail,omitzero"`
	// Sessions and Busy, for other callers, are why a supervisor did not retire.
	Sessions []string `json:"sessions,omitempty"`
	Busy     bool     `json:"busy,omitempty"`
	// Lost is what a stop took with it.
	Lost []catalog.Loss `json:"lost,omitempty"`
}

// failing adds err, which may be nil.
func (r response) failing(err error, fallback fault.Code) response {
	if r.Error = fault.AsError(err, fallback); r.Error != nil {
		r.Detail = r.Error.Detail
	}
	return r
}

// failure returns the Error, which must be there, with its detail.
func (r response) failure() error {
	r.Error.Detail = r.Detail
	return r.Error
}

// Call is a tool with its arguments.
type Call struct {
	Tool string `json:"tool"`
	Args []byte `json:"args"`
	// ReuseSession sends a tab_open that names no session to the only one, or else to "main".
	ReuseSession bool `json:"reuse_session,omitempty"`
}

// Reply is a tool's answer in both forms. A picture that the tool did not save has been, and both
// forms give its path.
type Reply struct {
	Text string `json:"text"`
	JSON []byte `json:"json"`
	// Detail is that of the error in JSON. Older versions send none.
	Detail fault.Detail `json:"detail,omitzero"`
}

// buildOf tells this binary from one that was built or installed later, even with the same version.
func buildOf(version string) string {
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			return fmt.Sprintf("%s %d %d", version, info.Size(), info.ModTime().UnixNano())
		}
	}
	return version
}

func invalid(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.InvalidArgument, format, args...)
}
