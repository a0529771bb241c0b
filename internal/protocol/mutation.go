package protocol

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
	Stakes          PageStakes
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
	Form   *Form
	Stakes Stakes
}

// OpStakes reads the stakes of a click on a target, or with none those of the whole page.
var OpStakes = Op[string, PageStakes]{"stakes"}

// PageStakes is what an input would commit a person to, as the page has it. A password's Value says only that it is filled.
type PageStakes struct {
	Key string // equal while the rest is
	// Shown is how a person sees the value, if they do.
	Fields []struct{ Name, Value, Shown string }
	// Entries are what the fields would put in a request.
	Entries []FormEntry
	// Text is an amount with its currency, and Around the text in which its Number stands.
	Amounts []struct{ Text, Number, Around string }
}

// FormEntry is a field under the name by which it is sent. A token or a secret has no Value, and says so.
type FormEntry struct {
	Name, Value string
	IsOpaque    bool
}

// Stakes are PageStakes that store no value or secret. Fields has a digest for each name; it is nil if nothing was read.
type Stakes struct {
	Fields  map[string]string `json:"fields"`
	Amounts []string          `json:"amounts,omitempty"`
	// Shown has the name and value of each field that a person can see.
	Shown   [][2]string `json:"-"`
	Entries []FormEntry `json:"-"`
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
