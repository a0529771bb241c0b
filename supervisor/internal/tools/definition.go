// Package tools defines the tools, one in a file: name, traits, arguments, handler and result. All that
// another package knows of a tool, it learns from the definition. A result must never leave but through
// Outcome.Release, which redacts, cleans and bounds it.
package tools

import (
	"context"
	"reflect"
	"strings"

	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/history"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// Effect is the most that a tool may do.
type Effect int

// The effects, from the most dangerous down.
const (
	Mutates      Effect = iota // may change or destroy anything that a page can
	Browses                    // leaves, closes or redraws a page, and so may lose what was typed into it
	SavesSession               // writes out the session's sign-ins or steps
	SavesFile                  // adds a file to the session's folder
	Reads
)

// Spec is a tool's name and traits. Without traits a tool is of the most dangerous kind: it mutates,
// no run or script may call it, and its whole call waits for the caller's approver.
type Spec struct {
	Name, Summary string
	Effect        Effect
	// Announces says that a tool which mutates asks the approver itself, before each change.
	Announces bool
	// RunsJavaScript puts a tool under the operator's script setting.
	RunsJavaScript bool
	// WindsUp says that a tool only ends or saves what is open, and so may run under outdated settings.
	WindsUp bool
	// AwaitsPerson lets a tool run while a person has taken over its session.
	AwaitsPerson bool
	// FreshRoots says that a call depends on the client's folders, and Uploads that it does if it has files.
	FreshRoots, Uploads bool
	Core                bool // offered by --tools core
	Evidence            bool // a failure saves evidence
	NotInScripts        bool // though it would be safe there
	Step                bool // a scenario may have it as a step
	// StepDefaults adds to a step's arguments what a scenario means by leaving them out. It may be nil.
	StepDefaults func(args map[string]any)
	// Positional lists the arguments that the shell and scripts take without their names.
	// In the shell, one that ends in "..." takes the rest of the line.
	Positional []string
	Shell      Help
	// See lists the pages and sections of the manual that explain the tool.
	See []string
}

// Help is what the shell says of a tool, beyond its summary and schema. It may be empty.
type Help struct {
	// Usage shows the positional arguments. If it has @REF, a word such as @12 is the argument ref.
	Usage, Short string
	Examples     []string
	// PathArgs are the arguments that name a file, and PathField the reply's field that is all of the output in a pipe.
	PathArgs  []string
	PathField string
}

// Verb is the tool's name in the shell, in scripts and in scenarios.
func (s Spec) Verb() string { return strings.TrimPrefix(s.Name, "tab_") }

// PositionalNames is Positional without its dots.
func (s Spec) PositionalNames() []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(s.Positional, " "), "...", ""))
}

// Looks reports whether a tool leaves the pages as they are.
func (s Spec) Looks() bool { return s.Effect > Browses }

func (s Spec) mutatesUnasked() bool { return s.Effect == Mutates && !s.Announces }

// Definition is a spec with the code behind it.
type Definition struct {
	Spec
	Args reflect.Type
	// Admit decodes the arguments and takes the call's turns. It must not block.
	Admit func(h Host, args []byte) (Job, error)

	inSession bool
}

// InRuns reports whether a run's model may call a tool: it stays within one open session, exports none of
// it, and changes nothing that the run's checkpoint would not see.
func (d Definition) InRuns() bool {
	return d.inSession && d.Effect != SavesSession && !d.mutatesUnasked()
}

// InScripts reports whether tab_script's code may call a tool.
func (d Definition) InScripts() bool { return d.InRuns() && !d.NotInScripts }

// Host is what a catalog lends to its tools.
type Host struct {
	Pool  *session.Pool
	Model *provider.Client // nil without a provider
	Via   string           // the way in, for histories
	// ForScript returns the tools that a script may call, on the pool of its turn.
	ForScript func(within *session.Pool) Caller
}

// Caller runs tools, and replies in JSON.
type Caller interface {
	Tools() []Definition
	Call(ctx context.Context, name string, args []byte) Reply
}

// Job is an admitted call. It runs when all of its turns have come.
type Job struct {
	Turns []*session.Turn
	Run   func(context.Context) (Result, error)
	// Steps are what the histories of its sessions get. Without any, they get nothing.
	Steps []history.Request

	mayChange bool
	retells   bool // its events are those of the calls that it makes
}

// inSession is embedded in the arguments of every tool that works on one session.
type inSession struct {
	SessionID string `json:"session_id"`
}

type sessionArgs interface{ sessionName() string }

func (a inSession) sessionName() string { return a.SessionID }

// onPage takes its place in the arguments of a tool that reads a page, and lets a call narrow the session's origins.
type onPage struct {
	inSession
	AllowedOrigins []string `json:"allowed_origins,omitzero" schema:"hidden"`
}

func (a onPage) allowedOrigins() []string { return a.AllowedOrigins }

// originsOf returns nil for a call that narrows nothing.
func originsOf(args any) (*policy.Origins, error) {
	if in, ok := args.(interface{ allowedOrigins() []string }); ok {
		return config.ParseAllowedOrigins(in.allowedOrigins())
	}
	return nil, nil
}

// Define makes a tool that works on an open session. Its arguments embed inSession. R is its reply:
// its JSON fields, and its text.
func Define[A sessionArgs, R Result](spec Spec, run func(context.Context, *session.Session, A) (R, error)) Definition {
	d := defineJob(spec, func(h Host, in A) (Job, error) {
		origins, err := originsOf(in)
		if err != nil {
			return Job{}, err
		}
		turn, err := h.Pool.Queue(in.sessionName(), session.Use)
		if err == nil {
			turn.AwaitsPerson = spec.AwaitsPerson
		}
		return Job{Turns: []*session.Turn{turn}, Run: func(ctx context.Context) (Result, error) {
			s, err := turn.Session()
			if err != nil {
				return nil, err
			}
			if origins != nil {
				var restore func()
				if ctx, restore, err = s.Narrow(ctx, *origins, spec.Looks()); err != nil {
					return nil, err
				}
				defer restore()
			}
			if spec.mutatesUnasked() {
				if err := announce(ctx, s, spec.Name); err != nil {
					return nil, err
				}
				companionOf(s).LeaveOut(spec.Name + ", which is not recorded")
			}
			return run(ctx, s, in)
		}}, err
	})
	d.inSession = true
	return d
}

// DefineSessionless makes a tool that waits for no session.
func DefineSessionless[A any, R Result](spec Spec, run func(context.Context, A) (R, error)) Definition {
	return defineJob(spec, func(_ Host, in A) (Job, error) {
		return Job{Run: func(ctx context.Context) (Result, error) { return run(ctx, in) }}, nil
	})
}

// withSteps is for a tool whose arguments are built in: it tells a history these in their place.
func (d Definition) withSteps(args any) Definition {
	admit := d.Admit
	d.Admit = func(h Host, raw []byte) (Job, error) {
		job, err := admit(h, raw)
		job.Steps = stepsOf(d.Verb(), args)
		return job, err
	}
	return d
}

// defineJob makes a tool that takes its own turns.
func defineJob[A any](spec Spec, admit func(Host, A) (Job, error)) Definition {
	return Definition{Spec: spec, Args: reflect.TypeFor[A](), Admit: func(h Host, args []byte) (Job, error) {
		var in A
		if err := schema.Decode(args, &in); err != nil {
			return Job{}, err
		}
		job, err := admit(h, in)
		job.Steps, job.mayChange = stepsOf(spec.Verb(), in), !spec.Looks()
		return job, err
	}}
}
