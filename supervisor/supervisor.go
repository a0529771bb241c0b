// Package supervisor is Tabrein's Go API: the same tools, guards and replies that its MCP server
// gives. It must never expose an internal type, or a way around the catalog.
//
// Each session runs in a worker process. By default that is the calling program, run again, whose
// main must then hand over to package worker; Options.WorkerExecutable names a tabrein binary instead.
package supervisor

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/task"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// Options are the operator's settings. They mean what the flags of the same names mean.
type Options struct {
	// ConfigFile is a JSON file of settings, which the other fields override or narrow.
	ConfigFile string
	// ExecutablePath is the browser. Empty finds one.
	ExecutablePath string
	// AllowedOrigins are the only origins that pages may reach. Nil sets no list; empty allows nothing.
	AllowedOrigins []string
	// Credentials are each NAME=env:VAR@ORIGIN or NAME=file:PATH#KEY@ORIGIN.
	Credentials []string
	// StateDir holds evidence, downloads and audit logs.
	StateDir string
	// WorkerExecutable is the program that runs workers. Empty means this one.
	WorkerExecutable string
	// Provider is the model behind Run. Unless it is zero, it replaces that of ConfigFile.
	Provider Provider
}

// Supervisor runs browser sessions. It is safe for concurrent use.
type Supervisor struct {
	catalog *catalog.Catalog
	// resumed has the catalog of each resumed run by its session, since the run is held to its checkpoint's settings.
	resumed sync.Map
}

func (s *Supervisor) catalogOf(sessionID string) *catalog.Catalog {
	if own, ok := s.resumed.Load(sessionID); ok {
		return own.(*catalog.Catalog)
	}
	return s.catalog
}

// Reply is a tool's answer, with every secret redacted.
type Reply struct {
	// Text is the compact form, meant for a model.
	Text string
	// JSON is the same reply as an object.
	JSON   json.RawMessage
	Images []Image
}

// Image is a picture in a reply.
type Image struct {
	MIME string
	Data []byte
}

// Error is a failure. Code is one of the documented error codes.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

func (e *Error) Error() string { return strings.TrimSuffix(e.Code+": "+e.Message+" "+e.Hint, " ") }

func public(err error) *Error {
	e := fault.AsError(err, fault.InvalidArgument)
	return &Error{Code: string(e.Code), Message: e.Message, Hint: e.Hint}
}

// New checks the settings; its error is an *Error. It starts no process until a session opens.
func New(o Options) (*Supervisor, error) {
	settings, err := config.Load(config.Flags{
		ConfigFile: o.ConfigFile, ExecutablePath: o.ExecutablePath, StateDir: o.StateDir,
		AllowOrigins: o.AllowedOrigins, Credentials: o.Credentials,
	})
	if err != nil {
		return nil, public(err)
	}
	if o.Provider != (Provider{}) {
		if settings.Provider, err = o.Provider.settings(); err != nil {
			return nil, public(err)
		}
	}
	cat, err := catalog.New(settings, o.WorkerExecutable, task.Offer)
	if err != nil {
		return nil, public(err)
	}
	cat.SetVia("api")
	return &Supervisor{catalog: cat}, nil
}

// Call runs a tool, such as "tab_open". Its arguments are any value that encodes as a JSON object,
// a json.RawMessage included, or nil. If the tool fails the error is an *Error, and the reply still
// says what was done.
func (s *Supervisor) Call(ctx context.Context, name string, args any) (Reply, error) {
	raw, err := json.Marshal(args)
	if err != nil {
		return Reply{}, fmt.Errorf("encoding the arguments of %s: %w", name, err)
	}
	var in struct {
		SessionID string `json:"session_id"`
	}
	_ = json.Unmarshal(raw, &in) // The tool says what is wrong with its arguments.
	got := s.catalogOf(in.SessionID).Admit(name, raw).Run(ctx, catalog.Options{Text: true, JSON: true})
	if got.Err != nil {
		return replyOf(got), public(got.Err)
	}
	return replyOf(got), nil
}

func replyOf(got tools.Reply) Reply {
	reply := Reply{Text: got.Text.String(), JSON: got.JSON.Bytes()}
	for _, image := range got.Images {
		reply.Images = append(reply.Images, Image(image))
	}
	return reply
}

// Close ends every session, worker and browser, and so every running call. It may be called again.
func (s *Supervisor) Close() error { return s.catalog.Close() }
