package mcp

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
)

const (
	// rootsTimeout bounds a call's wait for a client to name its roots, and listRootsTimeout that of the list of tools.
	rootsTimeout     = 5 * time.Second
	listRootsTimeout = time.Second
	rootsRequest     = "roots"
	// firstStateless is the first protocol version without sessions, in which a server sends no requests.
	firstStateless = "2026-07-28"
)

// request is what a call and a request for the tools both say of their client.
type request interface {
	ClientCapabilities() *sdk.ClientCapabilities
	ProtocolVersion() string
}

// roots keeps a workspace told of its client's folders.
type roots struct {
	*workspace
	// local says that the client's roots are folders of this machine.
	local   bool
	current atomic.Bool
	turns   turns

	// These belong to the request whose turn it is.
	folders  []string
	answered bool
	asked    *sdk.ServerSession // a named client may come back from another project
}

func (r *roots) offered(req request) bool {
	can := req.ClientCapabilities()
	return r.local && can != nil && can.RootsV2 != nil
}

// prepare brings the workspace up to date for a call, or returns the answer that asks a stateless
// client to call again with its roots. After an error, the settings in force may be the wrong ones.
func (r *roots) prepare(ctx context.Context, req *sdk.CallToolRequest) (again *sdk.CallToolResult, err error) {
	switch {
	case !r.offered(req):
		// An earlier connection of the same name may have had some.
		r.folders = nil
		r.current.Store(false)
	case req.ProtocolVersion() < firstStateless:
		err = r.refresh(ctx, req.Session, rootsTimeout)
	case req.Params.InputResponses != nil:
		listed, _ := req.Params.InputResponses[rootsRequest].(*sdk.ListRootsResult)
		err = r.adopt(listed)
		r.current.Store(err == nil)
	case !r.current.Load() || r.catalog().WantsRoots(req.Params.Name, req.Params.Arguments):
		ask := sdk.InputRequestMap{rootsRequest: &sdk.ListRootsParams{}}
		return &sdk.CallToolResult{InputRequests: ask}, nil
	}
	if err == nil {
		if err = r.follow(r.folders); err != nil {
			r.current.Store(false) // A stateless client cannot tell us that it has put its roots back.
		}
	}
	return nil, err
}

// refresh asks a client with a session, once for each change.
func (r *roots) refresh(ctx context.Context, session *sdk.ServerSession, timeout time.Duration) error {
	if r.current.Swap(true) && r.asked == session {
		return nil
	}
	r.asked = session
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	listed, err := session.ListRoots(limited, nil)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeMethodNotFound {
		listed = &sdk.ListRootsResult{}
	}
	if err = r.adopt(listed); listed == nil && ctx.Err() != nil {
		err = fault.CallCancelled()
	}
	if listed == nil && (err != nil || timeout < rootsTimeout) {
		r.current.Store(false)
	}
	return err
}

// adopt takes nil for no answer. That is no error only if there never was one, and the operator pointed at the settings.
func (r *roots) adopt(listed *sdk.ListRootsResult) error {
	if listed == nil {
		if !r.answered && r.start.HasOwnFile() {
			return nil
		}
		return fault.Errorf(fault.PolicyDenied,
			"The client did not name its folders (roots), so the project's settings are not known. Nothing was done.").
			WithHint("Call again. If it never does, start the server in a project that has .tabrein/config.json, or with --config FILE.")
	}
	r.folders, r.answered = nil, true
	for _, root := range listed.Roots {
		if root == nil {
			continue
		}
		if filepath.IsAbs(root.URI) {
			r.folders = append(r.folders, root.URI) // Cursor gives a path.
		} else if u, err := url.Parse(root.URI); err == nil && u.Scheme == "file" && (u.Host == "" || u.Host == "localhost") {
			r.folders = append(r.folders, u.Path)
		}
	}
	return nil
}

// beforeList asks for the roots ahead of the list of tools, which depends on the project's model. The first
// call tells of any failure.
func (r *roots) beforeList(offer func(*catalog.Catalog)) sdk.Middleware {
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if list, ok := req.(*sdk.ListToolsRequest); ok {
				done, err := r.turns.take(ctx, "", nil)
				if err != nil {
					return nil, err
				}
				if r.offered(list) && list.ProtocolVersion() < firstStateless && r.refresh(ctx, list.Session, listRootsTimeout) == nil {
					_ = r.follow(r.folders)
				}
				offer(r.catalog())
				done()
			}
			return next(ctx, method, req)
		}
	}
}
