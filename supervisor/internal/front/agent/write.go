package agent

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
)

// maxShownWriteBytes bounds the address, and the body, that a question gives of a request.
const maxShownWriteBytes = 2000

// expectation is what the latest input may send without another question, where the operator allows writes.
type expectation struct {
	// form is that of an approved input, while it is being sent.
	form []protocol.FormEntry
	// deletes says that the person has approved a control that is named for deleting.
	deletes bool
}

// holds picks the requests to ask about. The barrier calls it, at any time; after the run it picks none.
func (r *run) holds(w writes.Write) bool {
	e := r.expected.Load()
	return e != nil && (w.Method == http.MethodDelete && !e.deletes || len(contradictions(w, e.form)) > 0)
}

// cause is the input that the requests of now are put down to.
type cause struct {
	input
	// sent describes the first of its requests that was let through, if any.
	sent string
}

// follow notes an input that is about to be sent.
func (r *run) follow(in input) {
	var e expectation
	if r.cause = (cause{input: in}); in.approved {
		e = expectation{form: in.Stakes.Entries, deletes: isDeleting(in.Name)}
	}
	r.expected.Store(&e)
}

// endCause follows a call that left no dialog open. A page may put off its DELETE, to offer an undo.
func (r *run) endCause() {
	r.cause = cause{}
	if e := r.expected.Load(); e != nil {
		r.expected.Store(&expectation{deletes: e.deletes})
	}
}

// asksAboutWrites reports whether the operator has a person see every write.
func (r *run) asksAboutWrites() bool {
	held := r.Browser.Writes()
	return held != nil && held.Mode() == writes.Ask
}

// isHeldAsWrite reports whether a form's request will be put to the person, which spares them a question about its button.
func (r *run) isHeldAsWrite(form *protocol.Form) bool {
	if form == nil || !strings.EqualFold(form.Method, "post") {
		return false
	}
	held := r.Browser.Writes()
	return held != nil && held.Mode() == writes.Ask && held.Stops(http.MethodPost, form.Action)
}

// unsentWrite is a request that a call has put to the person, who has not said yes.
type unsentWrite struct {
	question *question
	// answer is empty if none came, and pauses says that the person wants to be asked no further now.
	answer string
	pauses bool
}

// approveWrite lets through what the person has agreed to, and else asks them, if it can while the page waits.
func (ap *approver) approveWrite(ctx context.Context, w writes.Write) (writes.Verdict, error) {
	ap.mu.Lock()
	defer ap.mu.Unlock()
	if ap.over || ap.unsent != nil || ap.failure != nil {
		return writes.Undecided, nil
	}
	r := ap.run
	q := r.questionOnWrite(w)
	if q == nil {
		return ap.send(w, nil, writes.Once)
	}
	answer, err := r.askAboutWrite(ctx, q, w.ID)
	switch {
	case err == nil && r.stateOf(ctx, w.ID) != writes.Held:
	case err == nil && isAlways(answer):
		r.Consent.Endpoints = append(r.Consent.Endpoints, q.Grants.Request.To)
		return ap.send(w, q.Grants.Request, writes.Endpoint)
	case err == nil && isYes(answer, ""):
		return ap.send(w, q.Grants.Request, writes.Once)
	}
	switch r.stateOf(ctx, w.ID) {
	case writes.Sent:
		r.noteSent(w, q.Grants.Request)
		return writes.Undecided, nil
	case writes.Refused:
		answer = "No."
	case writes.Held, writes.Dropped, writes.Blocked:
	}
	ap.unsent = &unsentWrite{question: q, answer: answer, pauses: answer == "" && ctx.Err() == nil}
	r.giveUpCause(ctx, w.ID)
	refusal := fault.Errorf(fault.WriteBlocked, "A %s request needs the person's approval, and was not sent.", w.Method)
	if sent := q.Grants.Follows; sent != "" {
		return writes.Undecided, refusal.WithHint("The same action has already sent %s, so do not repeat it. Their answer follows.", sent)
	}
	return writes.Undecided, refusal.WithHint("The page may look as if it was. Their answer follows.")
}

// send has the request on the disk as pending before it leaves.
func (ap *approver) send(w writes.Write, approved *sending, verdict writes.Verdict) (writes.Verdict, error) {
	r := ap.run
	if approved == nil {
		approved = sendingOf(w, r.cause.Stakes.Entries, r.Browser.Page)
	}
	r.noteSent(w, approved)
	if ap.failure = r.mark(input{what: "send " + w.Method + " " + r.line(w.URL)}); ap.failure != nil {
		return writes.Undecided, ap.failure
	}
	return verdict, nil
}

func (r *run) noteSent(w writes.Write, s *sending) {
	if r.Checked = false; !w.Background {
		r.cause.sent = cmp.Or(r.cause.sent, w.Method+" "+r.line(w.URL))
	}
	r.Consent.Sent = append(r.Consent.Sent, digest(s))
}

// giveUpCause refuses the rest of an input's requests, which the person would else be asked about one by one.
func (r *run) giveUpCause(ctx context.Context, except string) {
	held := r.Browser.Writes()
	if held == nil {
		return
	}
	for _, w := range held.Held(ctx) {
		// The barrier refuses that one with the approver's reason, unless the call has been cancelled.
		if w.ID == except && ctx.Err() != nil || w.ID != except && !w.Background {
			_ = held.Answer(w.ID, writes.Refuse) // It may have ended by itself.
		}
	}
	if held.Mode() == writes.Ask && r.cause.sent == "" {
		r.Consent.unsend(r.cause.input)
	}
}

func (r *run) stateOf(ctx context.Context, id string) writes.State {
	if held := r.Browser.Writes(); held != nil {
		for _, w := range held.List(ctx) {
			if w.ID == id {
				return w.State
			}
		}
	}
	return writes.Dropped
}

// askAboutWrite stops the run's clock meanwhile. Without an answer that could be passed on, it returns "".
func (r *run) askAboutWrite(ctx context.Context, q *question, id string) (answer string, err error) {
	r.tick()
	r.Question = q
	defer r.watch.Stop()()
	defer func() { r.Question, r.since = nil, time.Now() }()
	switch {
	case r.AskAboutWrite != nil && r.asksAboutWrites():
		answer, err = r.AskAboutWrite(ctx, q.Text, id)
	case r.Ask != nil:
		answer, err = r.Ask(ctx, q.Text)
	}
	if err != nil || CheckText("The answer", answer) != nil {
		return "", err
	}
	return answer, nil
}

// questionOnWrite returns nil for a request that an earlier answer covers, and uses that up.
func (r *run) questionOnWrite(w writes.Write) *question {
	c, from := &r.Consent, r.cause
	if w.Background {
		from = cause{}
	}
	grants := &approval{Stakes: from.Stakes, Request: sendingOf(w, from.Stakes.Entries, r.Browser.Page)}
	if slices.Contains(c.Endpoints, grants.Request.To) {
		return nil
	}
	if grants.Follows = from.sent; from.approved && from.sent == "" {
		grants.Key, grants.Name = from.key, from.Name
	}
	text := "Approve this request? "
	if slices.Contains(c.Sent, digest(grants.Request)) {
		text = "This request was already sent in this run. Approve sending it again? "
	}
	text += w.Method + " " + Line(w.URL, maxShownWriteBytes)
	if from.what != "" {
		text += ", from " + from.what
	}
	if text += "."; w.Body != "" {
		text += fmt.Sprintf(" Its body: %q.", Line(w.Body, maxShownWriteBytes))
	}
	text += shown(protocol.Stakes{Amounts: from.Stakes.Amounts})
	if differing := contradictions(w, from.Stakes.Entries); len(differing) > 0 {
		text += " It does not have the form's value of " + r.Browser.Page(quoted(differing)) + "."
	}
	if from.sent != "" {
		text += " That action has already sent " + from.sent + "."
	}
	if last, isSame := c.takeYesTo(grants); isSame {
		return nil
	} else if last != nil {
		text += grants.follow(last, true)
	}
	return &question{Text: text + ` Answer yes, "always" for all with this method and path, or say what to do instead.`, Grants: grants}
}

// takeYesTo removes the yes that covers a request, or else one that was given for its method and path.
func (c *consent) takeYesTo(now *approval) (last *approval, isSame bool) {
	isLike := func(a *approval) bool { return a.Request.To == now.Request.To }
	i := slices.IndexFunc(c.Writes, func(a *approval) bool { return isLike(a) && a.changeFrom(now).isNone() })
	if isSame = i >= 0; !isSame {
		i = slices.IndexFunc(c.Writes, isLike)
	}
	if i >= 0 {
		last = c.Writes[i]
		c.Writes = slices.Delete(c.Writes, i, i+1)
	}
	return last, isSame
}

// settleWrite passes on the answer about a request that was not sent, or leaves its question open.
func (ap *approver) settleWrite() {
	r, unsent := ap.run, ap.unsent
	if r.AskAboutWrite != nil && r.asksAboutWrites() {
		// Only AskAboutWrite can approve the request, and only while it is held.
		r.Consent.Declined = append(r.Consent.Declined, unsent.question.Grants.Request.To)
		unsent.question = &question{Text: "No person approved the request in time, so it was not sent. Say whether to try again."}
	}
	if r.Question, r.pauses = unsent.question, unsent.pauses; unsent.answer != "" {
		r.Answer(unsent.answer)
	}
}

// unaskedWrite returns a held request that the page has sent by itself. Under ask most are heartbeats, and
// are left until the model claims success, which one of them may be needed for.
func (r *run) unaskedWrite(ctx context.Context) (id string) {
	if held := r.Browser.Writes(); held != nil {
		for _, w := range held.Held(ctx) {
			isDue := w.Method == http.MethodDelete || held.Mode() == writes.Allow || r.finishing
			if isDue && !slices.Contains(r.Consent.Declined, endpointOf(w, r.Browser.Page)) {
				return w.ID
			}
		}
	}
	r.finishing = false
	return ""
}

// askBetweenCalls decides about such a request.
func (r *run) askBetweenCalls(ctx context.Context, id string) error {
	ap := &approver{run: r}
	if held := r.Browser.Writes(); held != nil {
		_ = held.Ask(ctx, id, ap.approveWrite) // The approver has what came of it.
	}
	if r.Pending = nil; ap.unsent != nil {
		ap.settleWrite()
	}
	return ap.failure
}
