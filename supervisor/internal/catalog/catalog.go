// Package catalog lists the tools and runs their calls. Every front end reaches a browser through it.
// It must never import a front end, or return a reply that has not been released.
package catalog

import (
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/live"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// Builtin is every tool that needs no provider, in the order that clients list them.
func Builtin() []tools.Definition {
	return []tools.Definition{
		tools.Open, tools.Snapshot, tools.Find, tools.Act, tools.Verify,
		tools.Extract, tools.ExtractStructured, tools.Capture, tools.PDF, tools.Video,
		tools.Navigate, tools.Tabs, tools.Dialog, tools.Downloads, tools.State, tools.Storage,
		tools.Console, tools.Network, tools.Inspect, tools.Audit, tools.Evaluate, tools.Script,
		tools.Emulate, tools.Route, tools.Writes, tools.Handoff,
		tools.Evidence, tools.Export, tools.List, tools.Close,
	}
}

// Tasks are further tools that call a catalog themselves, and so are given to it from above.
type Tasks interface {
	Tools() []tools.Definition
	// SetClient says whose stored chat the tasks continue.
	SetClient(identity string)
	Close()
}

// Catalog runs tools for one client. It is safe for concurrent use.
type Catalog struct {
	pool  *session.Pool
	tools []tools.Definition
	via   string

	life     context.Context
	stop     context.CancelFunc
	newTasks func(*Catalog) Tasks
	// live is the root catalog's, which closes it.
	live   *live.Server
	isRoot bool
	// model and tasks are nil without a provider.
	model *provider.Client
	tasks Tasks
}

// New starts no process until a session opens. An empty workerExecutable means this program.
// Unless newTasks is nil, it gives the catalog and its forks their tasks, if they have a provider.
func New(settings config.Settings, workerExecutable string, newTasks func(*Catalog) Tasks) (*Catalog, error) {
	pool, err := session.NewPool(settings, workerExecutable)
	if err != nil {
		return nil, err
	}
	root := Catalog{life: context.Background(), newTasks: newTasks, live: live.NewServer()}
	pool.SetAudience(root.live)
	first, err := root.child(pool, "folder "+settings.WorkDir)
	if err != nil {
		root.live.Close()
		return nil, err
	}
	first.isRoot = true
	return first, nil
}

// child returns a catalog that ends when c does, if not before. Only catalogs of equal identities ever
// see the same chat, and never at once. Without an identity, the chat ends with the catalog.
func (c *Catalog) child(pool *session.Pool, identity string) (_ *Catalog, err error) {
	child := &Catalog{pool: pool, tools: Builtin(), via: c.via, newTasks: c.newTasks}
	child.life, child.stop = context.WithCancel(c.life)
	child.live = c.live
	settings := pool.Settings().Provider
	if settings == nil {
		return child, nil
	}
	if child.model, err = provider.New(*settings, pool.Vault()); err != nil {
		_ = child.Close()
		return nil, err
	}
	if c.newTasks != nil {
		child.tasks = c.newTasks(child)
		child.tasks.SetClient(identity)
		child.tools = append(child.tools, child.tasks.Tools()...)
	}
	return child, nil
}

// SetVia names the way in, such as "mcp", for the histories of its sessions and its forks'. It must come before any other use.
func (c *Catalog) SetVia(name string) { c.via = name }

// Tools are those that the catalog offers.
func (c *Catalog) Tools() []tools.Definition { return slices.Clone(c.tools) }

// Find returns the tool of that name.
func (c *Catalog) Find(name string) (tools.Definition, error) {
	var names []string
	for _, d := range c.tools {
		if d.Name == name {
			return d, nil
		}
		names = append(names, d.Name)
	}
	return tools.Definition{}, fault.Errorf(fault.InvalidArgument, "There is no tool %.40q.", name).WithHint("%s", schema.Suggest(name, names))
}

// With returns a view of the catalog that offers these tools in place of its own.
func (c *Catalog) With(offered []tools.Definition) *Catalog {
	view := *c
	view.tools = offered
	return &view
}

func (c *Catalog) forScript(within *session.Pool) tools.Caller {
	view := &Catalog{pool: within}
	for _, d := range c.tools {
		if d.InScripts() {
			d.Evidence = false // A script may expect a failure, and catch it.
			view.tools = append(view.tools, d)
		}
	}
	return view
}

// Settings are those that the catalog runs under.
func (c *Catalog) Settings() config.Settings { return c.pool.Settings() }

// Filter hides the secrets that this catalog has resolved. A front end passes its own text through it; a reply has been.
func (c *Catalog) Filter() release.Filter { return release.For(c.pool.Vault().Redactor) }

// HideCredentials makes Filter hide every configured secret that can be read now. After an error, some secret is not hidden.
func (c *Catalog) HideCredentials() error { return c.pool.Vault().HideConfigured() }

// Model returns the configured provider if it is ready. From then on its key and the configured
// secrets are hidden, even from a task's own words and from a page that shows one before it is filled.
func (c *Catalog) Model() (*provider.Client, error) {
	if c.model == nil {
		return nil, fault.Errorf(fault.InvalidArgument, "No model is named.").
			WithHint("Pass --model NAME, or set provider.model; Tabrein never picks one.")
	}
	_ = c.HideCredentials() // One that cannot be hidden fails when it is filled.
	return c.model, c.model.Ready()
}

// Live shows things in `tabrein watch`.
func (c *Catalog) Live() *live.Server { return c.live }

// Life ends when the catalog closes.
func (c *Catalog) Life() context.Context { return c.life }

// InUse reports whether closing would end a session, or forget what one has lost.
func (c *Catalog) InUse() bool { return c.pool.InUse() }

// Writes shows and answers what a session's barrier has stopped. It is for a person's front end, and for no tool.
type Writes = session.Writes

// Writes are those of an open session.
func (c *Catalog) Writes(sessionID string) (*Writes, error) { return c.pool.Writes(sessionID) }

// AsksAboutWrites reports whether a session may hold a write for a person.
func (c *Catalog) AsksAboutWrites() bool { return c.pool.AsksAboutWrites() }

// Loss is what the end of a session takes with it.
type Loss = session.Loss

// Leave commits the sessions' edits ahead of Close, and returns what closing will lose. Only Close may follow.
func (c *Catalog) Leave() []Loss {
	c.stop()
	return c.pool.Leave()
}

// Close ends every task and session, and so every running call. It may be called again.
func (c *Catalog) Close() error {
	c.stop()
	if c.isRoot {
		defer c.live.Close()
	}
	if c.tasks != nil {
		defer c.tasks.Close()
	}
	return c.pool.Close()
}
