package protocol

import (
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
)

// Action is one step of a batch.
type Action struct {
	Type string `json:"type" required:"true" enum:"click,double_click,hover,fill,type,press,select,check,scroll,drag,upload,upload_chooser,click_xy,wait,navigate,back,forward,reload,read,capture"`
	Element
	Value      *string  `json:"value,omitempty" max:"100000"`
	Credential string   `json:"credential,omitempty" doc:"fill: a credential's name, in place of value"`
	Compose    string   `json:"compose,omitempty" max:"4000" doc:"fill: what a model is to write"`
	Key        string   `json:"key,omitempty" doc:"press: Enter, Control+a"`
	Values     []string `json:"values,omitzero" doc:"select"`
	Checked    *bool    `json:"checked,omitempty"`
	Button     string   `json:"button,omitempty" enum:"left,right,middle"`
	Modifiers  []string `json:"modifiers,omitempty" enum:"Alt,Control,Meta,Shift"`
	Direction  string   `json:"direction,omitempty" enum:"up,down,left,right"`
	Pixels     *int     `json:"pixels,omitempty" min:"1" max:"10000000"`
	TargetRef  string   `json:"target_ref,omitempty" doc:"drag onto"`
	To         string   `json:"to,omitempty" max:"1000" doc:"drag onto, in words"`
	X          *float64 `json:"x,omitempty" min:"0" max:"7680"`
	Y          *float64 `json:"y,omitempty" min:"0" max:"7680"`
	Files      []string `json:"files,omitzero" max:"20"`
	Text       string   `json:"text,omitempty" doc:"wait for"`
	MS         *int     `json:"ms,omitempty" min:"0" max:"60000"`
	URL        string   `json:"url,omitempty" max:"16384"`
	TimeoutMS  *int     `json:"timeout_ms,omitempty" min:"0" max:"60000"`
	Expect     *Check   `json:"expect,omitempty" schema:"opaque" doc:"A tab_verify check that must then hold"`
}

type field struct {
	name  string
	given bool
}

// element stands for ref, target and selector in a shape.
const element = "an element (ref, target or selector)"

// shape lists an action's fields: it needs exactly one from each group, and may have the optional.
type shape struct {
	needs    [][]string
	optional []string
}

func shapeOf(actionType string) shape {
	on := []string{element}
	switch actionType {
	case "click", "double_click", "hover":
		return shape{[][]string{on}, []string{"button", "modifiers"}}
	case "fill":
		return shape{needs: [][]string{on, {"value", "credential", "compose"}}}
	case "type":
		return shape{[][]string{{"value"}}, on}
	case "press":
		return shape{[][]string{{"key"}}, on}
	case "select":
		return shape{needs: [][]string{on, {"values"}}}
	case "check":
		return shape{[][]string{on}, []string{"checked"}}
	case "scroll":
		return shape{optional: []string{element, "direction", "pixels"}}
	case "drag":
		return shape{[][]string{on, {"target_ref", "to", "x"}}, []string{"y"}}
	case "upload", "upload_chooser":
		return shape{needs: [][]string{on, {"files"}}}
	case "click_xy":
		return shape{[][]string{{"x"}, {"y"}}, []string{"button", "modifiers"}}
	case "wait":
		return shape{needs: [][]string{{"text", element, "ms"}}}
	case "navigate":
		return shape{needs: [][]string{{"url"}}}
	case "read", "capture":
		return shape{optional: on}
	}
	return shape{}
}

func (a *Action) fields() []field {
	return []field{
		{element, a.Named()}, {"value", a.Value != nil}, {"credential", a.Credential != ""}, {"key", a.Key != ""},
		{"values", a.Values != nil}, {"checked", a.Checked != nil}, {"button", a.Button != ""},
		{"modifiers", len(a.Modifiers) > 0}, {"direction", a.Direction != ""}, {"pixels", a.Pixels != nil},
		{"target_ref", a.TargetRef != ""}, {"to", a.To != ""}, {"x", a.X != nil}, {"y", a.Y != nil},
		{"files", a.Files != nil}, {"text", a.Text != ""}, {"ms", a.MS != nil}, {"url", a.URL != ""},
		{"compose", a.Compose != ""},
	}
}

// Validate refuses an action that lacks a field of its type, or has one of another type.
func (a *Action) Validate() error {
	if err := a.Normalise(); err != nil {
		return err
	}
	if a.Type == "select" && a.Values == nil && a.Value != nil {
		a.Values, a.Value = []string{*a.Value}, nil
	}
	shape := shapeOf(a.Type)
	takes := append(slices.Concat(shape.needs...), shape.optional...)
	given := map[string]bool{}
	for _, f := range a.fields() {
		given[f.name] = f.given
		if f.given && !slices.Contains(takes, f.name) {
			return fault.Errorf(fault.InvalidArgument, "%s does not take %s.", a.Type, f.name).
				WithHint("It takes %s.", strings.Join(append(takes, "timeout_ms", "expect"), ", "))
		}
	}
	for _, group := range shape.needs {
		if len(slices.DeleteFunc(slices.Clone(group), func(name string) bool { return !given[name] })) != 1 {
			return fault.Errorf(fault.InvalidArgument, "%s needs %s.", a.Type, oneOf(group)).WithHint("Nothing was done.")
		}
	}
	if given["x"] != given["y"] {
		return fault.Errorf(fault.InvalidArgument, "x and y go together.").WithHint("Give both or neither.")
	}
	return normaliseRef("target_ref", &a.TargetRef)
}

func oneOf(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return "exactly one of " + strings.Join(names, ", ")
}

// ActArgs is a batch as the worker gets it: addresses are checked and files are staged copies.
type ActArgs struct {
	Actions    []Action
	SnapshotID string
	// IncludeSnapshot asks for a whole snapshot, or for none. Unset, the reply shows what changed.
	IncludeSnapshot *bool
	TimeoutMS       int
	// AllowedOrigins narrows the session's list for this batch; nil leaves it.
	AllowedOrigins []string
	// SecretSteps are the steps whose credential is a secret, so that its field is never read.
	SecretSteps []int
	// ChooserSteps are the steps that may call HostChoose.
	ChooserSteps []int
	// FileBytes is the size of each file that the steps upload, by its path.
	FileBytes map[string]int64
	Progress  bool // call HostProgress after each step
	Announce  bool // call HostAnnounce before an input that may change something
	// Continued says that the caller acts again without a look, so the last step settles as the others do.
	Continued bool
}

// A step's Status, and what it may have changed.
const (
	StatusDone    = "done"
	StatusFailed  = "failed"
	StatusSkipped = "skipped"

	MutationNone    = "none"
	MutationDone    = "done"
	MutationUnknown = "unknown"
)

// Step is the outcome of one action.
type Step struct {
	Index    int          `json:"index"`
	Type     string       `json:"type"`
	Status   string       `json:"status"`
	Mutation string       `json:"mutation"`
	Note     string       `json:"note,omitempty"`     // such as how a field reformatted its value
	Text     string       `json:"text,omitempty"`     // what a read step read
	Composed string       `json:"composed,omitempty"` // what a model wrote
	Chosen   *Choice      `json:"chosen,omitempty"`
	Error    *fault.Error `json:"error,omitempty"`
}

// Batch is the outcome of a batch that passed validation. A failed step is data, not an error.
type Batch struct {
	Steps    []Step
	Snapshot *Snapshot
	Pictures []Picture // of the capture steps that were done, in order
	Traces   []Trace   // of the steps that were begun
	// Replan says that a popup became the active tab, so the remaining steps were skipped.
	Replan bool
}
