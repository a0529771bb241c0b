package catalog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
	"github.com/tabrein/tabrein/supervisor/internal/playwright"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/recorder"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// learn reports whether a credential is a secret. One that cannot be read fails when it is filled.
func (c *Catalog) learn(name string, bindings map[string]credential.Binding) bool {
	ref, err := c.pool.Vault().Bind(name, bindings)
	if err != nil || !ref.IsSecret() {
		return false
	}
	_, _ = c.pool.Vault().Hide(ref)
	return true
}

// Pinned is the catalog as a run has it: held to one session, and to the tools that are safe in a run.
type Pinned struct {
	release.Filter
	catalog *Catalog
	session string
	goal    string
	hold    writes.Selector
	approve writes.Approver
}

// Pin returns the catalog for a run in that session.
func (c *Catalog) Pin(sessionID string) Pinned {
	return Pinned{Filter: c.Filter(), catalog: c, session: sessionID}
}

// For returns p with the goal that the session's history gets whenever the run opens it.
func (p Pinned) For(goal string) Pinned {
	p.goal = goal
	return p
}

// Holding returns p with the writes that its session must hold beside the operator's.
func (p Pinned) Holding(hold writes.Selector) Pinned {
	p.hold = hold
	return p
}

// Asking returns p with whom its calls ask about a held write.
func (p Pinned) Asking(approve writes.Approver) Pinned {
	p.approve = approve
	return p
}

// Writes are the session's, or nil while it is not open.
func (p Pinned) Writes() *Writes {
	held, _ := p.catalog.Writes(p.session)
	return held
}

// IsOpen reports whether the session is. Without a name it is any, since Open would go on in that.
func (p Pinned) IsOpen() bool {
	return slices.ContainsFunc(p.catalog.pool.Status().Sessions, func(s session.Summary) bool {
		return s.State != "lost" && (s.ID == p.session || p.session == "")
	})
}

// WriteMode is the operator's.
func (p Pinned) WriteMode() writes.Mode { return p.catalog.Settings().Writes }

func (p Pinned) options(before tools.Approver) Options {
	return Options{Text: true, JSON: true, BeforeMutation: before, HoldWrite: p.hold, ApproveWrite: p.approve}
}

type reopenArgs struct {
	URL string `json:"url" max:"16384"`
}

func (p Pinned) inRuns() *Catalog {
	return p.catalog.With(slices.DeleteFunc(p.catalog.Tools(), func(d tools.Definition) bool { return !d.InRuns() }))
}

// Tools are what a model may call, which is less after a secret. None of them takes a session.
func (p Pinned) Tools(afterSecret bool) []provider.Tool {
	offered := []provider.Tool{{
		Name: tools.Open.Name, Description: "Go to url, in a new session if this one has ended.",
		Schema: schema.Of(reflect.TypeFor[reopenArgs]()),
	}}
	script := p.catalog.Settings().Script
	for _, d := range p.inRuns().tools {
		if d.Name == tools.Writes.Name && p.WriteMode() == writes.Allow {
			continue
		}
		if !d.RunsJavaScript || script == "always" || script != "off" && !afterSecret {
			description := strings.Replace(d.Summary, " (see tab_list)", "", 1)
			offered = append(offered, provider.Tool{Name: d.Name, Description: description, Schema: withoutSession(schema.Of(d.Args))})
		}
	}
	return offered
}

// Spec returns a tool's traits. An unknown tool has none.
func (p Pinned) Spec(name string) tools.Spec {
	d, _ := p.catalog.Find(name)
	return d.Spec
}

// withoutSession takes inSession, which comes first, out of a schema.
func withoutSession(full json.RawMessage) json.RawMessage {
	const property = `"session_id":{"type":"string"}`
	return json.RawMessage(strings.NewReplacer(property+",", "", property, "").Replace(string(full)))
}

// pin puts the run's session in place of any that the arguments name.
func (p Pinned) pin(args []byte) ([]byte, error) {
	var fields map[string]json.RawMessage
	valid := jsontext.Value(args).IsValid(jsontext.AllowInvalidUTF8(true))
	if len(bytes.TrimSpace(args)) > 0 && (!valid || json.Unmarshal(args, &fields) != nil) {
		return nil, fault.Errorf(fault.InvalidArgument, "The arguments are not a JSON object with each name once.").
			WithHint("Send the call again.")
	}
	all := map[string]any{}
	for name, value := range fields {
		all[name] = value
	}
	all["session_id"] = p.session
	return json.Marshal(all)
}

// Call runs one of Tools. before must agree to each input that may change something.
func (p Pinned) Call(ctx context.Context, name string, args []byte, before tools.Approver) tools.Reply {
	if name == tools.Open.Name {
		var in struct {
			reopenArgs
			Ignored string `json:"session_id"`
		}
		if err := schema.Decode(args, &in); err != nil {
			return p.refusal(err)
		}
		return p.Open(ctx, Opening{URL: in.URL})
	}
	args, err := p.pin(args)
	if err != nil {
		return p.refusal(err)
	}
	return p.inRuns().Admit(name, args).Run(ctx, p.options(before))
}

// Tabs lists the session's tabs for the run's own ends, which is no step of its history.
func (p Pinned) Tabs(ctx context.Context) tools.Reply {
	args, _ := p.pin(nil)
	return p.catalog.Admit(tools.Tabs.Name, args).WithoutHistory().Run(ctx, Options{Text: true, JSON: true})
}

func (p Pinned) refusal(err error) tools.Reply {
	return tools.Outcome{Err: fault.AsError(err, fault.InvalidArgument)}.Release(p.Filter, tools.Forms{Text: true, JSON: true})
}

// Opening says how a session begins. An empty URL keeps an open session's page.
type Opening struct {
	URL        string
	CurrentTab bool
	Storage    json.RawMessage
}

// Open starts the session, or goes on in it.
func (p Pinned) Open(ctx context.Context, o Opening) tools.Reply {
	args := map[string]any{"session_id": p.session, "url": o.URL, "current_tab": o.CurrentTab, "goal": p.goal}
	if o.Storage != nil && !p.catalog.Settings().Browser.SharesUsersContext() {
		path, err := p.catalog.pool.AdoptState(o.Storage)
		if err != nil {
			return p.refusal(err)
		}
		args["storage_state"] = path
	}
	// The name of a session that was lost is free once that has been told.
	isLost := func(s session.Summary) bool { return s.ID == p.session && s.State == "lost" }
	if slices.ContainsFunc(p.catalog.pool.Status().Sessions, isLost) {
		p.Close()
	}
	raw, _ := json.Marshal(args)
	return p.catalog.Admit(tools.Open.Name, raw).Run(ctx, p.options(nil))
}

// Close ends the session.
func (p Pinned) Close() {
	args, _ := p.pin(nil)
	p.catalog.Admit(tools.Close.Name, args).Run(context.Background(), Options{})
}

func (p Pinned) actArgs(args []byte) (in tools.ActArgs) {
	if args, err := p.pin(args); err != nil || schema.Decode(args, &in) != nil {
		return tools.ActArgs{}
	}
	return in
}

// Actions reads the arguments of tab_act as Call will. It returns nil for ones that Call refuses.
func (p Pinned) Actions(args []byte) []protocol.Action { return p.actArgs(args).Actions }

// Learn hides from now on the secrets that these arguments of tab_act hold or fill, and reports whether they fill any.
func (p Pinned) Learn(args []byte) (found bool) {
	// A literal stands in the conversation even if no action fills it, or the call is refused.
	var loose struct{ Credentials json.RawMessage }
	var bindings map[string]credential.Binding
	if json.Unmarshal(args, &loose) == nil && schema.Decode(loose.Credentials, &bindings) == nil {
		for name, binding := range bindings {
			if binding.IsLiteral() {
				p.catalog.learn(name, bindings)
			}
		}
	}
	in := p.actArgs(args)
	for _, action := range in.Actions {
		found = action.Credential != "" && p.catalog.learn(action.Credential, in.Credentials) || found
	}
	return found
}

// Storage returns what tab_state would save: sign-ins, which are not redacted. It waits for no other call.
// It is nil in the user's own browser or data folder, which keeps its sign-ins, and whose others
// are not the run's. An attached browser's user_data_dir only says where its port is.
func (p Pinned) Storage(ctx context.Context) (json.RawMessage, error) {
	if b := p.catalog.Settings().Browser; b.SharesUsersContext() || b.KeepsProfile() && b.UserDataDir != "" {
		return nil, nil
	}
	state, err := p.catalog.pool.State(ctx, p.session)
	if err != nil {
		return nil, p.Error(err)
	}
	return state.Data, nil
}

// inTurn waits for the session's turn, and uses it.
func inTurn[T any](ctx context.Context, p Pinned, use func(*session.Session) (T, error)) (none T, err error) {
	turn, err := p.catalog.pool.Queue(p.session, session.Use)
	if err != nil {
		return none, err
	}
	defer turn.Done()
	if err := turn.Wait(ctx); err != nil {
		return none, err
	}
	s, err := turn.Session()
	if err != nil {
		return none, err
	}
	return use(s)
}

// Stakes are those of a click on the target, or with none those of the whole page. It sends nothing.
func (p Pinned) Stakes(ctx context.Context, target string) (protocol.Stakes, error) {
	return inTurn(ctx, p, func(s *session.Session) (protocol.Stakes, error) { return s.Stakes(ctx, target) })
}

// Export returns what the session has done, as a scenario.
func (p Pinned) Export(ctx context.Context, name string) (recorder.Scenario, error) {
	return inTurn(ctx, p, func(s *session.Session) (recorder.Scenario, error) { return tools.Scenario(s, name) })
}

// Ran returns the session's steps, with how Playwright finds their elements.
func (p Pinned) Ran(ctx context.Context) ([]playwright.Step, error) {
	return inTurn(ctx, p, func(s *session.Session) ([]playwright.Step, error) { return tools.Ran(s), nil })
}

// Recording returns what the session has done, versioned and free of secrets, or nil if it is not open.
// An approver may call it, and gets the batch's earlier steps too.
func (p Pinned) Recording() json.RawMessage {
	s, err := p.catalog.pool.Peek(p.session)
	if err != nil {
		return nil
	}
	return tools.Recording(s)
}

// RestoreRecording replaces the session's recording with a saved one. Call it once the tabs have been
// opened again in their old order, so that opening them is no part of it.
func (p Pinned) RestoreRecording(recording json.RawMessage) error {
	s, err := p.catalog.pool.Peek(p.session)
	if err != nil {
		return err
	}
	return tools.RestoreRecording(s, recording)
}

// Reach tells a model of the operator's origins and credentials.
func (p Pinned) Reach() string {
	settings := p.catalog.Settings()
	reach := "You may open any site."
	if settings.Policy.Restricted() {
		reach = fmt.Sprintf("You may open only: %s.", cmp.Or(strings.Join(settings.Policy.Allowed.Strings(), ", "), "about:blank"))
	}
	return fmt.Sprintf("%s Credentials by name: %s.", reach, cmp.Or(strings.Join(p.catalog.pool.Vault().Names(), ", "), "none"))
}
