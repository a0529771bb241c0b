package session

import (
	"context"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/ipc"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == protocol.WorkerArgument {
		ipc.Serve(newPuppet)
		return
	}
	goleak.VerifyTestMain(m)
}

// These make the puppet say what a broken worker might.
var (
	opParrot  = protocol.Op[protocol.Response, protocol.Snapshot]{Name: "parrot"}
	opAskFill = protocol.Op[int, protocol.None]{Name: "ask_fill"}
)

// puppet is a worker on the real gate and browser that applies no policy of its own, so that tests
// show what the supervisor alone enforces.
type puppet struct {
	host    protocol.Peer
	tab     cdp.Session
	frame   string
	unsaved []string
	loaded  chan struct{}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newPuppet(host protocol.Peer) protocol.Handler {
	p := &puppet{host: host, loaded: make(chan struct{}, 64)}
	table := protocol.Table{}
	protocol.Handle(table, protocol.OpStart, p.start)
	protocol.Handle(table, protocol.OpOpen, func(ctx context.Context, in protocol.OpenArgs) (protocol.Snapshot, error) {
		return p.load(ctx, in.URL)
	})
	protocol.Handle(table, protocol.OpNavigate, func(ctx context.Context, in protocol.NavigateArgs) (protocol.Snapshot, error) {
		return p.load(ctx, in.URL)
	})
	protocol.Handle(table, protocol.OpSnapshot, func(ctx context.Context, _ protocol.SnapshotArgs) (protocol.Snapshot, error) {
		return p.load(ctx, "")
	})
	protocol.Handle(table, protocol.OpAct, p.act)
	protocol.Handle(table, protocol.OpLeave, func(context.Context, protocol.LeaveArgs) ([]string, error) { return p.unsaved, nil })
	protocol.Handle(table, opAskFill, func(ctx context.Context, step int) (protocol.None, error) {
		return protocol.None{}, p.fill(ctx, step)
	})
	protocol.Handle(table, protocol.OpScreenshot, func(ctx context.Context, _ protocol.CaptureArgs) (protocol.Picture, error) {
		<-ctx.Done()
		return protocol.Picture{}, fault.Errorf(fault.Cancelled, "Cancelled.")
	})
	protocol.Handle(table, protocol.OpDiagnose, func(context.Context, protocol.None) (protocol.Diagnostics, error) {
		return protocol.Diagnostics{
			Requests: []protocol.RequestTrace{{Method: "GET leak", Origin: "https://api.test/leak?leak", Status: 500, Outcome: "a leak"}},
			Errors:   []protocol.ErrorTrace{{Class: "TypeError", Origin: "leak"}},
		}, nil
	})
	return func(ctx context.Context, req protocol.Request) (resp protocol.Response) {
		if req.Op == opParrot.Name {
			_ = cdp.Unmarshal(req.Args, &resp)
			return resp
		}
		resp = table.Serve(ctx, req)
		resp.Read = []string{p.frame}
		return resp
	}
}

func (p *puppet) start(ctx context.Context, _ protocol.StartArgs) (protocol.Confinement, error) {
	attached := make(chan target.EventAttachedToTarget, 1)
	socket := must(cdp.ClientSocket(ctx, must(net.FileConn(os.NewFile(protocol.GateDescriptor, "gate"))), "ws://gate/"))
	conn := cdp.NewConn(socket, func(e cdp.Event) {
		switch e.Method {
		case "Target.attachedToTarget":
			attached <- must(cdp.Decode[target.EventAttachedToTarget](e))
		case "Page.loadEventFired":
			p.loaded <- struct{}{}
		}
	})
	go func() {
		<-conn.Done()
		os.Exit(0)
	}()
	must(cdp.Call(ctx, cdp.Session{Conn: conn}, target.CreateTarget, target.CreateTargetParams{URL: "about:blank"}))
	tab := <-attached
	p.tab, p.frame = cdp.Session{Conn: conn, ID: string(tab.SessionID)}, string(tab.TargetInfo.TargetID)
	_, err := cdp.Call(ctx, p.tab, runtime.RunIfWaitingForDebugger, struct{}{})
	return protocol.Confinement{Level: "none", Detail: "a puppet"}, err
}

func (p *puppet) eval(ctx context.Context, expression string) *runtime.RemoteObject {
	params := runtime.EvaluateParams{Expression: expression, AwaitPromise: new(true)}
	return must(cdp.Call(context.WithoutCancel(ctx), p.tab, runtime.Evaluate, params)).Result
}

func (p *puppet) text(ctx context.Context, expression string) (text string) {
	_ = cdp.Unmarshal(p.eval(ctx, expression).Value, &text)
	return text
}

// load always claims to be at about:blank.
func (p *puppet) load(ctx context.Context, url string) (protocol.Snapshot, error) {
	if url != "" {
		if got, err := cdp.Call(ctx, p.tab, page.Navigate, page.NavigateParams{URL: url}); err != nil || got.ErrorText != "" {
			return protocol.Snapshot{}, fault.Errorf(fault.NavigationFailed, "It did not load.")
		}
		for <-p.loaded; !strings.HasPrefix(p.text(ctx, "document.readyState + location"), "completehttp"); {
			<-p.loaded
		}
	}
	return protocol.Snapshot{URL: "about:blank", Text: p.text(ctx, "document.body.innerText")}, nil
}

func (p *puppet) fill(ctx context.Context, step int) error {
	node := must(cdp.Call(ctx, p.tab, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: p.eval(ctx, "password").ObjectID})).Node
	_, _, err := protocol.Call(ctx, p.host, protocol.HostFillCredential,
		protocol.CredentialField{Step: step, Session: p.tab.ID, FrameID: p.frame, BackendNodeID: int64(node.BackendNodeID)})
	return err
}

func (p *puppet) act(ctx context.Context, in protocol.ActArgs) (batch protocol.Batch, _ error) {
	for i, action := range in.Actions {
		step := protocol.Step{Status: protocol.StatusDone, Mutation: protocol.MutationDone}
		var err error
		switch action.Type {
		case "fill":
			if err = p.fill(ctx, i); err == nil && p.fill(ctx, i) == nil {
				step.Note = "filled twice"
			}
		case "upload":
			params := dom.SetFileInputFilesParams{Files: action.Files, ObjectID: p.eval(ctx, "file").ObjectID}
			_, err = cdp.Call(ctx, p.tab, dom.SetFileInputFiles, params)
		case "type":
			p.unsaved = []string{"Note"}
		case "read":
			step.Text = p.text(ctx, action.Selector)
		}
		if step.Error = fault.AsError(err, fault.ActionFailed); err != nil {
			step.Status = protocol.StatusFailed
		}
		batch.Steps = append(batch.Steps, step)
	}
	return batch, nil
}
