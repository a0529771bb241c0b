package mcp

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// onlyDeclared refuses prompts and resources, which the SDK would answer with empty lists: in the stateless
// versions a server must declare whatever it answers. Clients of earlier ones often ask regardless, and get those lists.
func onlyDeclared(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if feature, _, _ := strings.Cut(method, "/"); feature == "prompts" || feature == "resources" {
			if r, ok := req.(interface{ ProtocolVersion() string }); ok && r.ProtocolVersion() >= firstStateless {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "This server offers only tools."}
			}
		}
		return next(ctx, method, req)
	}
}
