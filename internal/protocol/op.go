// Package protocol holds the operations and messages between the supervisor and a worker. It decides
// nothing, and no message of it has room for a credential.
package protocol

import (
	"context"
	"encoding/json"

	"github.com/tabrein/tabrein/internal/fault"
)

// Op names one request, with its arguments A and its result R.
type Op[A, R any] struct{ Name string }

// None stands for no arguments or no result.
type None struct{}

// What the supervisor may ask of a worker.
var (
	OpStart      = Op[StartArgs, Confinement]{"start"}
	OpOpen       = Op[OpenArgs, Snapshot]{"open"}
	OpNavigate   = Op[NavigateArgs, Snapshot]{"navigate"}
	OpSnapshot   = Op[SnapshotArgs, Snapshot]{"snapshot"}
	OpFind       = Op[FindArgs, Found]{"find"}
	OpAct        = Op[ActArgs, Batch]{"act"}
	OpVerify     = Op[VerifyArgs, Verdict]{"verify"}
	OpTabs       = Op[TabsArgs, Tabs]{"tabs"}
	OpDialog     = Op[DialogArgs, DialogAnswer]{"dialog"}
	OpDialogStep = Op[DialogArgs, DialogAnswer]{"dialog_step"} // a scenario's
	OpEndScript  = Op[None, None]{"end_script"}
	OpScreenshot = Op[CaptureArgs, Picture]{"screenshot"}
	OpDiagnose   = Op[None, Diagnostics]{"diagnose"}
)

// What a worker may ask of the supervisor, while it serves a request.
var (
	HostFillCredential = Op[CredentialField, None]{"fill_credential"}
	HostLocateSecrets  = Op[[]string, [][][2]int]{"locate_secrets"} // byte ranges, per text
	HostScrub          = Op[[]JournalText, []string]{"scrub"}       // as the debugging tools would show each; empty if not at all
	HostAnnounce       = Op[Announcement, None]{"announce"}
	HostCompose        = Op[ComposeField, string]{"compose"}
	HostChoose         = Op[Candidates, Answer]{"choose"}
	HostProgress       = Op[Progress, None]{"progress"}
	HostHoldsSecrets   = Op[None, bool]{"holds_secrets"} // if not, pictures need no masking
)

// Request is one call. Args is the JSON of the operation's arguments.
type Request struct {
	ID   uint64
	Op   string
	Args []byte
	// HoldsSecrets tells a worker that the supervisor is redacting something.
	HoldsSecrets bool
	Barrier      Barrier
	// Narrowed says that Allowed, which may be empty, replaces the session's origins for this request.
	Narrowed bool
	Allowed  []string
}

// Response answers a Request. Errors are data, because net/rpc flattens them.
type Response struct {
	Result []byte
	Error  *fault.Error
	// Events are what happened since they were last reported. Only calls that act report them.
	Events []Event
	// Read lists the browser's ids of the frames whose content went into Result or Error.
	Read []string
	// Tab is the one that is active after the call.
	Tab string
}

// Handler serves the requests of one side. Its context ends when the caller cancels.
type Handler func(context.Context, Request) Response

// Table is a closed set of operations.
type Table map[string]func(context.Context, []byte) (any, error)

// Handle adds an operation to the table.
func Handle[A, R any](t Table, op Op[A, R], serve func(context.Context, A) (R, error)) {
	t[op.Name] = func(ctx context.Context, raw []byte) (any, error) {
		var args A
		if err := json.Unmarshal(raw, &args); err != nil {
			return nil, fault.Errorf(fault.InvalidArgument, "The arguments of %s are malformed.", op.Name)
		}
		return serve(ctx, args)
	}
}

// Serve runs one request. An operation outside the table is refused.
func (t Table) Serve(ctx context.Context, req Request) Response {
	serve, ok := t[req.Op]
	if !ok {
		return Response{Error: fault.Errorf(fault.PolicyDenied, "There is no operation %.40q.", req.Op)}
	}
	result, err := serve(ctx, req.Args)
	if err != nil {
		return Response{Error: fault.AsError(err, fault.ActionFailed)}
	}
	raw, err := json.Marshal(result)
	return Response{Result: raw, Error: fault.AsError(err, fault.ActionFailed)}
}

// Peer is the other side of the connection. Its error means that no answer came.
type Peer func(context.Context, Request) (Response, error)

// Call runs op on the peer. The error is the Response's own *Error, or else a broken connection.
func Call[A, R any](ctx context.Context, peer Peer, op Op[A, R], args A) (R, Response, error) {
	var result R
	raw, err := json.Marshal(args)
	if err != nil {
		return result, Response{}, err
	}
	resp, err := peer(ctx, Request{Op: op.Name, Args: raw})
	if err != nil {
		return result, resp, err
	}
	if resp.Error != nil {
		return result, resp, resp.Error
	}
	return result, resp, json.Unmarshal(resp.Result, &result)
}
