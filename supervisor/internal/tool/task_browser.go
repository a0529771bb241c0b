package tool

import (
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
	"github.com/tabrein/tabrein/supervisor/internal/front/agent"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// plannable are the tools that a run's model may call, beside a tab_open of its own. The others reach
// beyond its session, export its cookies, or make calls that its checkpoints would not see.
func plannable() []definition {
	return []definition{
		snapshot, find, act, verify, extract, extractStructured, capture, pdf,
		navigate, tabs, dialog, downloads, console, network, evaluate, evidence,
	}
}

type reopenArgs struct {
	URL string `json:"url" max:"16384"`
}

// Model returns the configured provider if it is ready. From then on its key and the configured
// secrets are hidden, even from a task's own words and from a page that shows one before it is filled.
func (c *Catalog) Model() (agent.Model, error) {
	if c.model == nil {
		return nil, fault.Errorf(fault.InvalidArgument, "No model is named.").WithHint("Pass --model NAME, or set provider.model; Tabrein never picks one.")
	}
	_ = c.HideCredentials() // One that cannot be hidden fails when it is filled.
	return c.model, c.model.Ready()
}

// learn reports whether a credential is a secret. One that cannot be read fails when it is filled.
func (c *Catalog) learn(name string, bindings map[string]credential.Binding) bool {
	ref, err := c.pool.Vault().Bind(name, bindings)
	if err != nil || !ref.IsSecret() {
		return false
	}
	_, _ = c.pool.Vault().Hide(ref)
	return true
}

// Browser pins the catalog to one session, for a run.
func (c *Catalog) Browser(sessionID string) agent.Browser { return pinned{c, sessionID} }

type pinned struct {
	catalog *Catalog
	session string
}

func (p pinned) Tools(afterSecret bool) []provider.Tool {
	tools := []provider.Tool{{Name: open.Name, Description: "Go to url, in a new session if this one has ended.", Schema: schema.Of(reflect.TypeFor[reopenArgs]())}}
	script := p.catalog.pool.Settings().Script
	for _, t := range describe(plannable()) {
		if t.Name != evaluate.Name || script == "always" || script != "off" && !afterSecret {
			tools = append(tools, provider.Tool{Name: t.Name, Description: strings.Replace(t.Description, " (see tab_list)", "", 1), Schema: withoutSession(t.Schema)})
		}
	}
	return tools
}

// withoutSession takes inSession, which comes first, out of a schema.
func withoutSession(full json.RawMessage) json.RawMessage {
	const property = `"session_id":{"type":"string"}`
	return json.RawMessage(strings.NewReplacer(property+",", "", property, "").Replace(string(full)))
}

// pin puts the run's session in place of any that the arguments name.
func (p pinned) pin(args []byte) ([]byte, error) {
	var fields map[string]json.RawMessage
	if len(strings.TrimSpace(string(args))) > 0 && (!jsontext.Value(args).IsValid(jsontext.AllowInvalidUTF8(true)) || json.Unmarshal(args, &fields) != nil) {
		return nil, fault.Errorf(fault.InvalidArgument, "The arguments are not a JSON object with each name once.").WithHint("Send the call again.")
	}
	all := map[string]any{}
	for name, value := range fields {
		all[name] = value
	}
	delete(all, "session")
	all["session_id"] = p.session
	return json.Marshal(all)
}

func (p pinned) Call(ctx context.Context, name string, args []byte, before func(context.Context, protocol.Mutation) error) agent.Reply {
	if name == open.Name {
		var in struct {
			reopenArgs
			inSession
		}
		if err := schema.Decode(args, &in); err != nil {
			return p.refusal(err)
		}
		return p.Open(ctx, agent.Opening{URL: in.URL})
	}
	args, err := p.pin(args)
	if err != nil {
		return p.refusal(err)
	}
	limited := &Catalog{pool: p.catalog.pool, tools: plannable()}
	return forAgent(limited.Admit(name, args).Run(ctx, Options{Text: true, JSON: true, BeforeMutation: before}))
}

func (p pinned) refusal(err error) agent.Reply {
	return forAgent(release(p.catalog.pool.Vault(), outcome{err: fault.AsError(err, fault.InvalidArgument)}, Options{Text: true, JSON: true}))
}

func forAgent(r Reply) agent.Reply {
	reply := agent.Reply{Text: r.Text, JSON: r.JSON}
	for _, image := range r.Images {
		reply.Images = append(reply.Images, provider.Image(image))
	}
	return reply
}

func (p pinned) Open(ctx context.Context, o agent.Opening) agent.Reply {
	args := map[string]any{"session_id": p.session, "url": o.URL, "current_tab": o.CurrentTab}
	if o.Storage != nil && !p.catalog.pool.Settings().Browser.SharesUsersContext() {
		path, err := p.catalog.AdoptState(o.Storage)
		if err != nil {
			return p.refusal(err)
		}
		args["storage_state"] = path
	}
	// The name of a session that was lost is free once that has been told.
	if slices.ContainsFunc(p.catalog.pool.Status().Sessions, func(s session.Summary) bool { return s.ID == p.session && s.State == "lost" }) {
		p.Close()
	}
	raw, _ := json.Marshal(args)
	return forAgent(p.catalog.Admit(open.Name, raw).Run(ctx, Options{Text: true, JSON: true}))
}

func (p pinned) Close() {
	args, _ := p.pin(nil)
	p.catalog.Admit(closeSession.Name, args).Run(context.Background(), Options{})
}

func (p pinned) actArgs(args []byte) (in actArgs) {
	if args, err := p.pin(args); err != nil || schema.Decode(args, &in) != nil {
		return actArgs{}
	}
	return in
}

func (p pinned) Actions(args []byte) []protocol.Action { return p.actArgs(args).Actions }

func (p pinned) Learn(args []byte) (found bool) {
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

// Storage is nil in the user's own browser or data folder, which keeps its sign-ins, and whose others
// are not the run's. An attached browser's user_data_dir only says where its port is.
func (p pinned) Storage(ctx context.Context) (json.RawMessage, error) {
	if b := p.catalog.pool.Settings().Browser; b.SharesUsersContext() || b.KeepsProfile() && b.UserDataDir != "" {
		return nil, nil
	}
	return p.catalog.State(ctx, p.session)
}

func (p pinned) Stakes(ctx context.Context, target string) (protocol.Stakes, error) {
	turn, err := p.catalog.pool.Queue(p.session, session.Use)
	if err != nil {
		return protocol.Stakes{}, err
	}
	defer turn.Done()
	if err := turn.Wait(ctx); err != nil {
		return protocol.Stakes{}, err
	}
	s, err := turn.Session()
	if err != nil {
		return protocol.Stakes{}, err
	}
	return s.Stakes(ctx, target)
}

func (p pinned) Recording() json.RawMessage { return p.catalog.Recording(p.session) }

func (p pinned) RestoreRecording(recording json.RawMessage) error {
	return p.catalog.RestoreRecording(p.session, recording)
}

func (p pinned) Reach() string {
	settings := p.catalog.pool.Settings()
	reach := "You may open any site."
	if settings.Policy.Restricted() {
		reach = fmt.Sprintf("You may open only: %s.", cmp.Or(strings.Join(settings.Policy.Allowed.Strings(), ", "), "about:blank"))
	}
	return fmt.Sprintf("%s Credentials by name: %s.", reach, cmp.Or(strings.Join(p.catalog.pool.Vault().Names(), ", "), "none"))
}

func (p pinned) Redact(text string) string { return p.catalog.Redact(text) }

func (p pinned) RedactError(err error) *fault.Error { return p.catalog.RedactError(err) }

func (p pinned) RedactJSON(raw []byte) []byte {
	return cleanJSON(p.catalog.pool.Vault().RedactAnswer, raw)
}

func (p pinned) HideSecrets(raw []byte) []byte { return p.catalog.pool.Vault().RedactFields(raw) }
