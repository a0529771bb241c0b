package ipc

// The Types of a Mutation that is no step of a batch.
const (
	MutationOfDialog   = "dialog" // Name is the dialog's message, if one is known to be open
	MutationOfEvaluate = "evaluate"
)

// Announcement is a worker's word on the input that it is about to send.
type Announcement struct {
	Step            int
	Frame           string // the browser's id of the one that holds the control
	URL, Role, Name string
	Form            *Form
	Enter           bool
	Earlier         []Trace // of the steps before it, which are done
}

// Mutation is a step that is about to send input which may change something. Its words come from the page.
type Mutation struct {
	Step int    // index in the running batch
	Type string // the action's
	Key  string // of a press; Enter for a type that has a newline
	URL  string // of the top page
	// Role and Name are those of the control that gets the input, or that it would trigger.
	Role, Name string
	// Form is the form that the input would submit, if any.
	Form *Form
}

// Form describes a form without its values.
type Form struct {
	Role, Name, Method, Action string
	// Submit is the name of its default button.
	Submit string
	Fields []FormField
}

// FormField is a field of a form. Type is an input's type, or else the tag.
type FormField struct{ Type, Name, Autocomplete string }
