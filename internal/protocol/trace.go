package protocol

// Locator is a target or selector that was seen to resolve to one element and no other, as that
// element was used. The zero value says that there was none.
type Locator struct {
	Target, Selector string
	// Fragile says that it goes by the element's position, or by a count.
	Fragile bool
	// Nameless says that a name was needed and none was found, so that the caller's own will not do either.
	Nameless bool
	// Located is how Playwright finds the element. It is also known where the caller's own name serves.
	Located *Located `json:",omitempty"`
}

// How a step's text went into a password field.
const (
	PasswordReplaced = "replaced"
	PasswordAppended = "appended"
	PasswordPossibly = "possibly" // the keys moved through a page that has one
)

// Trace is what a replay needs to know of a step, beside the action itself.
type Trace struct {
	// Acted says that the action was done, whatever became of its expect.
	Acted bool
	// Element, Onto and Expect stand for the refs of the action, its target_ref and its expect.
	// Element also names a target that was chosen, and a password field that had the focus.
	// Element and Onto also replace a caller's name that does not say its record.
	Element, Onto, Expect Locator
	Chosen                bool
	Password              string
	// URLs are those of the top page and of the frame, for a step that filled a field.
	URLs []string
	// Inputs are those that worked a widget. Hovered says that the element showed only under the pointer.
	Inputs  []WidgetInput `json:",omitempty"`
	Hovered bool
	// Boxes says that a credential was spread over the boxes of a code.
	Boxes   bool
	Effects Effects
	// TookMS is how long the step took, with its expect.
	TookMS int
}
