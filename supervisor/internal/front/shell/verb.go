// Package shell turns a shell command's words and flags into a tool call. Each tool and action gets its
// verb, flags, positional arguments and help from its own definition. It must
// never guess where one argument ends and the next begins, or repeat a value in an error.
package shell

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/front/task"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// batchTimeoutMS is the most that tab_act allows, so that only an action's own limit counts.
const batchTimeoutMS = 60_000

// Verb is a command that calls a tool.
type Verb struct {
	Name string
	// Tool and Action are what it stands for. With both, it is the tool unless a field needs the action.
	Tool, Action string
	// Description is the tool's own.
	Description string
	// Traits are the tool's.
	Traits tools.Spec
	Manual

	fields     []field
	toolFields []field
}

// All returns a verb for each tool and action.
func All() []*Verb {
	var verbs []*Verb
	named := func(name string) *Verb {
		name = dashed(name)
		i := slices.IndexFunc(verbs, func(v *Verb) bool { return v.Name == name })
		if i < 0 {
			i, verbs = len(verbs), append(verbs, &Verb{Name: name})
		}
		return verbs[i]
	}
	var step shape
	for _, t := range task.AllTools() {
		v := named(t.Verb())
		v.Tool, v.Description, v.toolFields = t.Name, t.Summary, fieldsOf(schema.Of(t.Args))
		v.Manual, v.Traits = toolManual(t.Spec, v.toolFields), t.Spec
		v.add(v.toolFields...)
		switch t.Name {
		case tools.Act.Name:
			step = *find(v.fields, "actions").Items
		case tools.Verify.Name:
			v.add(checkFields(*find(v.fields, "checks").Items)...)
		}
	}
	for _, action := range protocol.ActionTypes() {
		v := named(action.Name)
		if v.Action = action.Name; v.Tool == "" {
			v.Manual = manualOf(action)
		}
		v.add(find(named("act").fields, "session_id"))
		v.add(actionFields(action, step)...)
	}
	verbs = append(verbs, uncheck(named("check")))
	for _, v := range verbs {
		firstClause, _, _ := strings.Cut(strings.NewReplacer("; ", ". ", ": ", ". ").Replace(v.Description), ". ")
		v.Short = cmp.Or(v.Short, strings.TrimSuffix(firstClause, "."), "Do the action "+v.Action)
		// What a reply's hint names can be typed as it stands.
		for _, name := range []string{v.Tool, v.Action} {
			if strings.Contains(name, "_") {
				v.Aliases = append(v.Aliases, name)
			}
		}
	}
	return verbs
}

func (v *Verb) add(fields ...field) {
	for _, f := range fields {
		if !has(v.fields, f.name) {
			v.fields = append(v.fields, f)
		}
	}
}

func dashed(name string) string { return strings.ReplaceAll(name, "_", "-") }

// Shell is where a command was typed.
type Shell struct {
	Dir   string
	Stdin io.Reader
}

// Call is a tool with its arguments.
type Call struct {
	Tool string
	Args []byte
}

// arguments are a call's fields while they are gathered.
type arguments map[string]any

func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return a[name] != nil })
}

// Call reads the flags, which Register has added and the caller has parsed, and the other words.
// The tool's own decoder judges the values.
func (v *Verb) Call(set *pflag.FlagSet, words []string, shell Shell) (Call, error) {
	a, err := v.given(set)
	if err == nil {
		err = checkText(words...)
	}
	if err == nil {
		err = v.place(a, &line{words, shell.Stdin, v.toolFields})
	}
	if err != nil {
		return Call{}, v.withHelp(err)
	}
	name := v.Tool
	if v.Action != "" && !v.toolTakes(a) {
		name, a = tools.Act.Name, batchOf(v.Action, a)
	}
	raw, err := json.Marshal(a)
	return Call{name, anchor(name, raw, shell.Dir)}, err
}

func (v *Verb) place(a arguments, l *line) error {
	for _, read := range v.words {
		if err := read(a, l); err != nil {
			return err
		}
	}
	if len(l.words) > 0 {
		return invalid("%s was given more words than it takes.", v.Name)
	}
	for _, f := range v.toolFields {
		if f.required && !a.has(f.name) {
			return invalid("%s needs its %s.", v.Name, f.name)
		}
	}
	return nil
}

func (v *Verb) withHelp(err error) error {
	return fault.AsError(err, fault.InvalidArgument).AddHint("Usage: %s; see --help.", v.synopsis())
}

func (v *Verb) synopsis() string { return strings.TrimSpace("tabrein " + v.Name + " " + v.Usage) }

func (v *Verb) toolTakes(a arguments) bool {
	for name := range a {
		if !has(v.toolFields, name) {
			return false
		}
	}
	return v.Tool != ""
}

// batchOf makes a batch of one action.
func batchOf(action string, step arguments) arguments {
	batch := arguments{"actions": []arguments{step}, "timeout_ms": batchTimeoutMS}
	if step["type"] = action; step.has("session_id") {
		batch["session_id"] = step["session_id"]
		delete(step, "session_id")
	}
	// No credential's name has a colon.
	name, _ := step["credential"].(string)
	if form, source, bound := strings.Cut(name, ":"); bound && (form == "env" || form == "file") {
		binding := arguments{form: source}
		if i := strings.LastIndexByte(source, '#'); i >= 0 && form == "file" {
			binding = arguments{"file": source[:i], "key": source[i+1:]}
		}
		step["credential"], batch["credentials"] = "secret", arguments{"secret": binding}
	}
	return batch
}

// Raw is the call of `tabrein call`: a tool with the JSON in words, if any.
func Raw(name string, words []string, session string, shell Shell) (Call, error) {
	text, err := (&line{words: words, stdin: shell.Stdin}).rest(true)
	if err != nil {
		return Call{}, err
	}
	raw := []byte(cmp.Or(strings.TrimSpace(text), "{}"))
	if body, isObject := strings.CutPrefix(string(raw), "{"); isObject && session != "" {
		// The decoder refuses a session that is named twice.
		member, _ := json.Marshal(session)
		if !strings.HasPrefix(strings.TrimSpace(body), "}") {
			body = "," + body
		}
		raw = []byte(`{"session_id":` + string(member) + body)
	}
	return Call{name, anchor(name, raw, shell.Dir)}, nil
}

func invalid(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.InvalidArgument, format, args...)
}
