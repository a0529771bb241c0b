package mcp

import (
	"context"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// rootsTimeout bounds the wait for a client to name its roots.
	rootsTimeout = 5 * time.Second
	rootsRequest = "roots"
	// firstStateless is the first protocol version without sessions, in which a server sends no requests.
	firstStateless = "2026-07-28"
)

// roots keeps a catalog told of its client's folders.
type roots struct {
	set     func([]string)
	current atomic.Bool

	asking sync.Mutex
	asked  *sdk.ServerSession // a named client may come back from another project
}

func offersRoots(req *sdk.CallToolRequest) bool {
	can := req.ClientCapabilities()
	return can != nil && can.RootsV2 != nil //nolint:staticcheck // Roots are deprecated, and clients still have nothing else.
}

// exchange takes a stateless client's roots from its call, or returns the answer that asks it to call
// again with them.
func (r *roots) exchange(req *sdk.CallToolRequest) *sdk.CallToolResult {
	if req.Params.InputResponses == nil {
		return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{rootsRequest: &sdk.ListRootsParams{}}} //nolint:staticcheck // as above
	}
	if listed, ok := req.Params.InputResponses[rootsRequest].(*sdk.ListRootsResult); ok { //nolint:staticcheck // as above
		r.adopt(listed)
	}
	return nil
}

// refresh asks a client with a session, once for each change. One that does not answer keeps the folders it had.
func (r *roots) refresh(ctx context.Context, session *sdk.ServerSession) {
	r.asking.Lock()
	defer r.asking.Unlock()
	if r.current.Swap(true) && r.asked == session {
		return
	}
	r.asked = session
	limited, cancel := context.WithTimeout(ctx, rootsTimeout)
	defer cancel()
	if listed, err := session.ListRoots(limited, nil); err == nil { //nolint:staticcheck // as above
		r.adopt(listed)
	} else if ctx.Err() != nil {
		r.current.Store(false)
	}
}

func (r *roots) adopt(listed *sdk.ListRootsResult) { //nolint:staticcheck // as above
	var folders []string
	for _, root := range listed.Roots {
		if root == nil {
			continue
		}
		if u, err := url.Parse(root.URI); err == nil && u.Scheme == "file" && (u.Host == "" || u.Host == "localhost") {
			folders = append(folders, u.Path)
		}
	}
	r.set(folders)
}
