// Package tool is the catalog: each tool's name, arguments, effect and handler, in a file of its own.
// Every front end reaches a browser through it. Nothing may leave it except through release, which
// redacts, cleans and bounds a reply.
package tool

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/task"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// definitions is every tool that needs no provider, in the order that clients list them.
func definitions() []definition {
	return []definition{
		open, snapshot, find, act, verify,
		extract, extractStructured, capture, pdf,
		navigate, tabs, dialog, downloads, saveState,
		console, network, evaluate, script,
		evidence, export, list, closeSession,
	}
}

// effect is the most that a tool may do. Clients use it to decide when to ask their user.
type effect int

const (
	reads          effect = iota
	writesArtifact        // adds a file to the session's folder
	browses               // leaves or closes a page, and so what was typed into it
	mutates               // may change or destroy anything that a page can
)

// spec describes a tool.
type spec struct {
	Name, Summary string
	Effect        effect
	Core          bool // offered by --tools core
	Evidence      bool // a failure saves evidence
}

// definition is a spec with the code behind it.
type definition struct {
	spec
	args reflect.Type
	// admit decodes the arguments and takes the call's turns. It must not block.
	admit func(c *Catalog, raw []byte) ([]*session.Turn, handler, error)
}

// handler runs when all of its turns have come.
type handler func(context.Context) (result, error)

// inSession is embedded in the arguments of every tool that works on one session.
type inSession struct {
	SessionID string `json:"session_id" alias:"session"`
}

func (a inSession) sessionName() string { return a.SessionID }

// define makes a tool that works on an open session. Its arguments embed inSession. R is its reply:
// its JSON fields, and its text.
func define[A interface{ sessionName() string }, R result](s spec, run func(context.Context, *session.Session, A) (R, error)) definition {
	return defineQueued(s, func(pool *session.Pool, in A) ([]*session.Turn, handler, error) {
		turn, err := pool.Queue(in.sessionName(), session.Use)
		if err != nil {
			return nil, nil, err
		}
		return []*session.Turn{turn}, func(ctx context.Context) (result, error) {
			s, err := turn.Session()
			if err != nil {
				return nil, err
			}
			return run(ctx, s, in)
		}, nil
	})
}

// defineQueued makes a tool that takes its own turns, or none.
func defineQueued[A any](s spec, queue func(*session.Pool, A) ([]*session.Turn, handler, error)) definition {
	return defineOnCatalog(s, func(c *Catalog, in A) ([]*session.Turn, handler, error) { return queue(c.pool, in) })
}

// defineOnCatalog makes a tool that calls other tools.
func defineOnCatalog[A any](s spec, queue func(*Catalog, A) ([]*session.Turn, handler, error)) definition {
	return definition{spec: s, args: reflect.TypeFor[A](), admit: func(c *Catalog, raw []byte) ([]*session.Turn, handler, error) {
		var in A
		if err := schema.Decode(raw, &in); err != nil {
			return nil, nil, err
		}
		return queue(c, in)
	}}
}

// Tool is what a client is told of a tool.
type Tool struct {
	Name, Description           string
	Schema                      json.RawMessage
	ReadOnly, Destructive, Core bool
}

// List describes every tool.
func List() []Tool { return describe(slices.Concat(definitions(), taskTools())) }

// List describes the tools that this catalog offers.
func (c *Catalog) List() []Tool { return describe(c.tools) }

func describe(definitions []definition) []Tool {
	var tools []Tool
	for _, d := range definitions {
		tools = append(tools, Tool{
			Name: d.Name, Description: d.Summary, Schema: schema.Of(d.args),
			ReadOnly: d.Effect == reads, Destructive: d.Effect >= browses, Core: d.Core,
		})
	}
	return tools
}

// Catalog runs tools for one client. It is safe for concurrent use.
type Catalog struct {
	pool  *session.Pool
	tools []definition

	life context.Context
	stop context.CancelFunc
	// model and tasks are nil without a provider.
	model *provider.Client
	tasks *task.Queue
}

// New starts no process until a session opens. An empty workerExecutable means this program.
func New(settings config.Settings, workerExecutable string) (*Catalog, error) {
	pool, err := session.NewPool(settings, workerExecutable)
	if err != nil {
		return nil, err
	}
	c, err := catalogOn(context.Background(), pool)
	if err == nil {
		c.SetClient("folder " + settings.WorkDir)
	}
	return c, err
}

func catalogOn(within context.Context, pool *session.Pool) (*Catalog, error) {
	c := &Catalog{pool: pool, tools: definitions()}
	c.life, c.stop = context.WithCancel(within)
	if err := c.offerTasks(); err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

// Fork returns a catalog for another client, with its own settings, sessions and secrets. It shares
// browser processes with c, and ends when c does, if not before.
func (c *Catalog) Fork(settings config.Settings) (*Catalog, error) {
	pool, err := c.pool.Fork(settings)
	if err != nil {
		return nil, err
	}
	return catalogOn(c.life, pool)
}

// SetClient says whose stored chat the catalog's tasks continue, and must come before the first. Only
// catalogs of equal identities ever see the same chat, and never at once. From New, the identity is the
// working folder; a fork has none, and its chat ends with it.
func (c *Catalog) SetClient(identity string) {
	if c.tasks != nil {
		c.tasks.SetClient(identity)
	}
}

// Redact hides the secrets that this catalog has resolved, and strips control characters. A front end
// passes its own text through it; a reply has been.
func (c *Catalog) Redact(text string) string { return clean(c.pool.Vault().Redact, text) }

// Life ends when the catalog closes.
func (c *Catalog) Life() context.Context { return c.life }

// Close ends every task and session, and so every running call. It may be called again.
func (c *Catalog) Close() error {
	c.stop()
	if c.tasks != nil {
		defer c.tasks.Close()
	}
	return c.pool.Close()
}

func (c *Catalog) lookUp(name string) (definition, error) {
	if i := slices.IndexFunc(c.tools, func(d definition) bool { return d.Name == name }); i >= 0 {
		return c.tools[i], nil
	}
	var names []string
	for _, d := range c.tools {
		names = append(names, d.Name)
	}
	return definition{}, fault.Errorf(fault.InvalidArgument, "There is no tool %.40q.", name).WithHint("%s", schema.Suggest(name, names))
}

// RedactError is Redact for an error, whose own words are kept.
func (c *Catalog) RedactError(err error) *fault.Error {
	failure, redact := *fault.AsError(err, fault.ActionFailed), c.pool.Vault().RedactSentence
	failure.Message, failure.Hint = clean(redact, failure.Message), clean(redact, failure.Hint)
	return &failure
}

// RedactOwn is Redact for a text that no page or program wrote, such as a name or a path.
func (c *Catalog) RedactOwn(text string) string { return clean(c.pool.Vault().RedactSentence, text) }
