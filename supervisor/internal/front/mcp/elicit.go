package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

const (
	// maxQuestionBytes bounds the address, and the body, that a person is shown.
	maxQuestionBytes = 2000
	// A form shows up to maxQuestionFields, each with at least minFieldBytes.
	maxQuestionFields, minFieldBytes = 40, 100
	// maxQuestions bounds those of one stateless call. Clients give up after about ten.
	maxQuestions = 8
	// questionGrace is how long a stateless question still holds up its session once its client has made another call.
	questionGrace = 10 * time.Second
	// parkTime is how long a stateless call waits for its client to come back.
	parkTime = 10 * time.Minute

	writeRequest = "write"
	// parkedPrefix starts the state of a call that is under way, and so must never be run again.
	parkedPrefix = "write-"
)

func canElicit(req request) bool {
	can := req.ClientCapabilities()
	return can != nil && can.Elicitation != nil && (can.Elicitation.Form != nil || can.Elicitation.URL == nil)
}

func questionAbout(w writes.Write) *sdk.ElicitParams {
	isCut := false
	line := func(text string, limit int) string {
		text = printable.Escape(text)
		isCut = isCut || len(text) > limit
		return clip.Bytes(text, limit)
	}
	message := "Let the browser send this?\n\n" + line(w.Method+" "+w.URL, maxQuestionBytes)
	fields := w.Lines()
	if len(fields) > maxQuestionFields {
		fields, isCut = fields[:maxQuestionFields], true
	}
	// Each field has its share, so that a long one hides none after it.
	for i, field := range fields {
		fields[i] = line(field, max(maxQuestionBytes/len(fields), minFieldBytes))
	}
	if len(fields) > 0 {
		message += "\n\n" + strings.Join(fields, "\n")
	}
	if isCut {
		message += "\n\nThis is not all of it. `tabrein watch` shows more."
	}
	return &sdk.ElicitParams{Message: message, RequestedSchema: json.RawMessage(`{"type":"object","properties":{"always":{"type":"boolean",` +
		`"title":"Also send later ones with this method and path, for this session","default":false}}}`)}
}

func verdictOf(answer *sdk.ElicitResult) writes.Verdict {
	switch {
	case answer == nil:
	case answer.Action == "decline":
		return writes.Refuse
	case answer.Action == "accept" && answer.Content["always"] == true:
		return writes.Endpoint
	case answer.Action == "accept":
		return writes.Once
	}
	return writes.Undecided
}

// elicit asks a client that has a session. If that fails, the write stays held for another way to answer.
func elicit(session *sdk.ServerSession) writes.Approver {
	return func(ctx context.Context, w writes.Write) (writes.Verdict, error) {
		answer, _ := session.Elicit(ctx, questionAbout(w))
		return verdictOf(answer), nil
	}
}

// parking keeps the calls of a stateless client running while it takes their questions to a person.
type parking struct {
	mu    sync.Mutex
	calls map[string]*parkedCall // by state
}

type parkedCall struct {
	cancel    context.CancelFunc
	questions chan question
	reply     chan tools.Reply
	asked     question
	count     int
	expiry    *time.Timer
}

type question struct {
	about   writes.Write
	verdict chan writes.Verdict
}

// answer takes only the first verdict.
func (q question) answer(v writes.Verdict) {
	select {
	case q.verdict <- v:
	default:
	}
}

// start runs a call until it ends or has a question.
func (p *parking) start(ctx context.Context, run func(context.Context, writes.Approver) tools.Reply) *sdk.CallToolResult {
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	call := &parkedCall{cancel: cancel, questions: make(chan question), reply: make(chan tools.Reply, 1)}
	go func() {
		defer cancel()
		call.reply <- run(life, call.approve)
	}()
	return p.follow(ctx, call)
}

// approve hands a question to whichever request follows the call. The call asks one at a time.
func (c *parkedCall) approve(ctx context.Context, w writes.Write) (verdict writes.Verdict, _ error) {
	if c.count++; c.count > maxQuestions {
		return writes.Undecided, nil
	}
	q := question{w, make(chan writes.Verdict, 1)}
	select {
	case c.questions <- q:
	case <-time.After(questionGrace): // The client has not come back for an earlier one.
		return writes.Undecided, nil
	case <-ctx.Done():
	}
	select {
	case verdict = <-q.verdict:
	case <-ctx.Done():
	}
	return verdict, nil
}

func (p *parking) follow(ctx context.Context, call *parkedCall) *sdk.CallToolResult {
	defer context.AfterFunc(ctx, call.cancel)()
	select {
	case reply := <-call.reply:
		return toResult(reply)
	case call.asked = <-call.questions:
	}
	state := parkedPrefix + rand.Text()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.calls == nil {
		p.calls = map[string]*parkedCall{}
	}
	p.calls[state], call.expiry = call, time.AfterFunc(parkTime, func() { p.take(state) })
	return &sdk.CallToolResult{RequestState: state, InputRequests: sdk.InputRequestMap{writeRequest: questionAbout(call.asked.about)}}
}

func (p *parking) take(state string) *parkedCall {
	p.mu.Lock()
	defer p.mu.Unlock()
	call := p.calls[state]
	delete(p.calls, state)
	return call
}

// resume goes on with the call that a request brings the answer for. For a new call it returns neither a result nor an error.
func (p *parking) resume(ctx context.Context, params *sdk.CallToolParamsRaw, admitted func()) (*sdk.CallToolResult, error) {
	if !strings.HasPrefix(params.RequestState, parkedPrefix) {
		p.mu.Lock()
		defer p.mu.Unlock()
		// The client may have dropped its questions, which it cannot tell us.
		for _, call := range p.calls {
			asked := call.asked
			time.AfterFunc(questionGrace, func() { asked.answer(writes.Undecided) })
		}
		return nil, nil
	}
	if admitted != nil {
		admitted()
	}
	call := p.take(params.RequestState)
	if call == nil {
		return nil, fault.Errorf(fault.InvalidArgument, "The call that asked this question has ended, and was not run again.").
			WithHint("tab_writes tells what became of its write.")
	}
	call.expiry.Stop()
	answer, _ := params.InputResponses[writeRequest].(*sdk.ElicitResult)
	call.asked.answer(verdictOf(answer))
	return p.follow(ctx, call), nil
}
