package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// request is a call of a catalog's tool, with the arguments that the loop goes by.
type request struct {
	provider.Call
	tool    tools.Spec
	actions []protocol.Action
	args    map[string]any
}

// word returns an argument that is a string.
func (q request) word(name string) string {
	text, _ := q.args[name].(string)
	return text
}

// ref returns the argument "ref", which may be a string or a number.
func (q request) ref() string {
	if number, ok := q.args["ref"].(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return q.word("ref")
}

// action returns the argument "action" as the decoder would read it.
func (q request) action() string { return strings.ToLower(strings.TrimSpace(q.word("action"))) }

func (q request) does(action string) bool { return q.action() == action }

// returns reports whether the call goes through a tab's history.
func (q request) returns() bool {
	return isThroughHistory(protocol.Action{Type: q.action()}) || slices.ContainsFunc(q.actions, isThroughHistory)
}

func isThroughHistory(a protocol.Action) bool { return a.Is(protocol.ThroughHistory) }

// browse runs one of the catalog's tools. Its error ends the run.
func (r *run) browse(ctx context.Context, call provider.Call) (outcome, error) {
	q := request{Call: call, tool: r.Browser.Spec(call.Name)}
	if err := r.admit(&q); err != nil {
		return r.refuse(call, err), nil
	}
	ap := &approver{run: r, request: q}
	if !r.dialog {
		r.latestStakes = protocol.Stakes{}
	}
	if q.tool.RunsJavaScript && !r.dialog {
		// A script names no control, and may send any form.
		var err error
		if r.latestStakes, err = r.Browser.Stakes(ctx, ""); err != nil && !r.ApproveAll {
			return r.refuse(call, err), nil
		}
	}
	if err := ap.markLoads(); err != nil {
		return outcome{}, err
	}
	// A batch may ask a model to compose or choose.
	counted, used := provider.Counting(ctx)
	got := read(r.Browser.Asking(ap.approveWrite).Call(counted, call.Name, []byte(call.Arguments), ap.before))
	ap.end()
	r.Usage.Add(used())

	r.noteChecks(q, got, len(ap.sent) > 0)
	r.History.show(provider.Message{Role: provider.RoleTool, CallID: call.ID, IsError: got.Err != nil}, got, showsWholePage(q, got))
	r.record(call.Name, summarise(q, r.History), got.Err)
	ap.settle(got)
	if !r.dialog {
		r.endCause()
	}
	if !q.tool.Looks() || got.view != nil {
		r.followTabs(ctx, q, got, ap.sent)
	}
	r.notePast(ap.loaded)
	// An open dialog stalls the page that holds the storage.
	if r.Checkpoint != "" && !r.dialog && (!q.tool.Looks() || r.Stale != "") {
		r.Keep(ctx, r.Browser)
	}
	out := outcome{fingerprint: got.fingerprint(), failed: got.Err != nil}
	if out.fingerprint != "" {
		out.fingerprint = digest(call.Name, canonical(call.Arguments), out.fingerprint)
	}
	return out, ap.failure
}

// admit reads a call's arguments, and refuses what would get around a checkpoint or an approval.
func (r *run) admit(q *request) error {
	var names []string
	for _, t := range r.tools {
		names = append(names, t.Name)
	}
	if !slices.Contains(names, q.Name) {
		return fault.Errorf(fault.InvalidArgument, "There is no tool %.40q in this run.", q.Name).WithHint("%s", schema.Suggest(q.Name, names))
	}
	if strings.TrimSpace(q.Arguments) != "" && json.Unmarshal([]byte(q.Arguments), &q.args) != nil {
		return fault.Errorf(fault.InvalidArgument, "The arguments are not a JSON object.").WithHint("Send the call again.")
	}
	if q.Name == tools.Act.Name {
		q.actions = r.Browser.Actions([]byte(q.Arguments))
		r.Browser.Learn([]byte(q.Arguments)) // The checkpoint is written before a secret is filled.
	}
	if q.Name == tools.Dialog.Name && q.does("accept") && !r.dialog {
		return fault.Errorf(fault.PolicyDenied, "No dialog is open, and a run accepts none unseen.").
			WithHint("Take the action first, then answer its dialog.")
	}
	resends := r.activeTab().Resends
	reloads := q.Name == tools.Navigate.Name && q.does("reload") && resends
	for _, action := range q.actions {
		reloads = reloads || action.Type == "reload" && resends
		resends = resends || sendsInput(action.Type) || acts(action.URL) || isThroughHistory(action) && len(r.activeTab().Past) > 0
		if slices.ContainsFunc(action.Files, r.isCheckpoint) {
			return fault.Errorf(fault.PolicyDenied, "That file is the run's checkpoint.").WithHint("It is never uploaded.")
		}
	}
	if reloads {
		return fault.Errorf(fault.PolicyDenied, "A reload here could repeat the action that led to the page.").
			WithHint("Use tab_snapshot, go to an address, or reload in a call of its own.")
	}
	return nil
}

// sendsInput reports whether an action of this type can change anything on a site.
func sendsInput(actionType string) bool {
	return !protocol.TypeOf(actionType).Has(protocol.SendsNoInput)
}

// isCheckpoint goes by the file's name as well, since a relative path may start in any upload folder.
func (r *run) isCheckpoint(path string) bool {
	own, err := os.Stat(r.Checkpoint)
	if err != nil {
		return false
	}
	other, err := os.Stat(path)
	return err == nil && os.SameFile(own, other) || strings.EqualFold(filepath.Base(path), filepath.Base(r.Checkpoint))
}

// noteChecks follows whether a check has passed since the last mutation.
func (r *run) noteChecks(q request, got reply, sent bool) {
	if q.Name == tools.Verify.Name && got.Err == nil {
		r.Checked = true
	}
	if sent && len(got.steps) == 0 {
		r.Checked = false
	}
	for i, step := range got.steps[:min(len(got.steps), len(q.actions))] {
		if step.Mutation != protocol.MutationNone && (sendsInput(step.Type) || acts(q.actions[i].URL)) {
			r.Checked = false
		}
		if step.Status == protocol.StatusDone && q.actions[i].Expect != nil {
			r.Checked = true
		}
	}
	r.unverified = r.unverified && !r.Checked
}

func showsWholePage(q request, got reply) bool {
	view := got.view
	isPart := func(name string) bool { return q.args[name] != nil && q.args[name] != "" }
	return view != nil && view.Diff == nil && !slices.ContainsFunc([]string{"cursor", "selector", "ref", "frame_id"}, isPart)
}

// summarise says what a call was about, without the values that it typed.
func summarise(q request, h History) string {
	var parts []string
	for _, a := range q.actions {
		what := cmp.Or(a.Target, a.Selector, a.URL, a.Text)
		if a.Ref != "" {
			what = cmp.Or(h.nameOf(a.Ref), "ref "+a.Ref)
		}
		parts = append(parts, strings.Join(strings.Fields(a.Type+" "+a.Key+" "+what), " "))
	}
	checks, _ := q.args["checks"].([]any)
	for _, check := range checks {
		fields, _ := check.(map[string]any)
		parts = append(parts, request{args: fields}.words("kind", "target", "selector", "contains", "origin"))
	}
	return cmp.Or(strings.Join(parts, ", "), q.words("action", "kind", "url", "text", "tab_id"))
}

func (q request) words(names ...string) string {
	var words []string
	for _, name := range names {
		if word := q.word(name); word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
