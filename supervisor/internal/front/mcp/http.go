package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tabrein/tabrein/internal/heaptrim"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
)

const (
	// maxClientName bounds the name in a client's URL.
	maxClientName = 128
	headerTimeout = 10 * time.Second
	// connectionIdle is how long a connection is kept without a request.
	connectionIdle = 2 * time.Minute
	maxHeaderBytes = 64 << 10

	sessionHeader = "Mcp-Session-Id"
)

// HTTPOptions say whom a server admits.
type HTTPOptions struct {
	Options
	// Token is asked at each request, so that it can be changed. An error admits nobody.
	Token func() (string, error)
	// Hosts are the names that the server answers to, beside loopback's and its own address.
	Hosts []string
	// NewClient returns a catalog for one client. Its name is empty if it lasts for one MCP session.
	NewClient func(name string) (*catalog.Catalog, error)
	// Idle is how long a client keeps its sessions without a call.
	Idle time.Duration
}

// ServeHTTP serves streamable HTTP until ctx ends. At /mcp a client is an MCP session. At /mcp/NAME it is
// whoever gives that name, over any number of connections: a stateless request tells nothing else of its sender.
func ServeHTTP(ctx context.Context, listener net.Listener, o HTTPOptions) error {
	o.memory = &heaptrim.Trimmer{}
	all := &clients{options: o, byKey: map[string]*client{}, bySession: map[string]*client{}}
	defer all.close()
	mux := http.NewServeMux()
	for _, pattern := range []string{"/{$}", "/mcp", "/mcp/{$}", "/mcp/{name}"} {
		mux.HandleFunc(pattern, all.route)
	}
	server := &http.Server{
		Handler: o.admit(mux), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: headerTimeout, IdleTimeout: connectionIdle, MaxHeaderBytes: maxHeaderBytes, ErrorLog: log.New(io.Discard, "", 0),
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (all *clients) route(w http.ResponseWriter, r *http.Request) {
	name, session := r.PathValue("name"), r.Header.Get(sessionHeader)
	stateless := r.Header.Get("Mcp-Protocol-Version") >= firstStateless && session == ""
	var c *client
	var err error
	switch {
	case len(name) > maxClientName:
		http.Error(w, fmt.Sprintf("A client's name has at most %d bytes.", maxClientName), http.StatusBadRequest)
		return
	case stateless && name == "":
		askForName(w, r)
		return
	case session != "":
		if c = all.resume(session, name); c == nil {
			http.Error(w, "That MCP session has ended; initialize again.", http.StatusNotFound)
			return
		}
	case name != "":
		// A remote namesake must not be taken at its word about roots.
		local := isLocal(r)
		c, err = all.enter(fmt.Sprintf("name %s %t", name, local), name, local)
	default:
		c, err = all.enter("session "+rand.Text(), "", isLocal(r))
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	// A stream that only listens does not keep a client alive.
	leave := func() { all.leave(c) }
	if r.Method == http.MethodGet {
		leave()
	} else {
		defer leave()
	}
	if stateless {
		c.stateless.ServeHTTP(w, r)
	} else {
		c.sessions.ServeHTTP(w, r)
	}
}

// askForName gives the answer on which a client that also knows the older versions falls back to a session.
func askForName(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(io.LimitReader(r.Body, maxLine))
	var older []string
	for _, version := range sdk.SupportedProtocolVersions() {
		if version < firstStateless {
			older = append(older, version)
		}
	}
	requested := strings.ToValidUTF8(r.Header.Get("Mcp-Protocol-Version"), "")
	data, _ := json.Marshal(sdk.UnsupportedProtocolVersionData{Supported: older, Requested: requested})
	id, _ := jsonrpc.MakeID(salvageID(bytes.TrimSpace(body)))
	answer, _ := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: id, Error: &jsonrpc.Error{
		Code: sdk.CodeUnsupportedProtocolVersion, Data: data,
		Message: "Without sessions, clients cannot be told apart here. " +
			"Add a name of your own to the URL, as /mcp/NAME, or use an earlier protocol version.",
	}})
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusBadRequest)
	_, _ = w.Write(answer)
}
