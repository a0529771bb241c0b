package protocol

// What the supervisor asks of a worker for a person who watches. None of it is for an agent's call.
var (
	// OpView answers once the view is not that of the given Digest, or after a while. It waits for no other request.
	OpView     = Op[uint64, View]{"view"}
	OpTakeOver = Op[TakeOverArgs, None]{"take_over"}
	OpInput    = Op[Input, None]{"input"}
	// OpTyped gives the secrets that the person has typed since it was last asked. With true they must be the last:
	// it fails with PAGE_UNRESPONSIVE while keys are on their way to the page.
	OpTyped = Op[bool, []TypedSecret]{"typed"}
	// OpHandBack gives the address of the active tab.
	OpHandBack = Op[None, string]{"hand_back"}
	OpPoint    = Op[Spot, Pointed]{"point"}
)

// View is what a browser would show around the page.
type View struct {
	Digest uint64 `json:"digest,string"`
	// Target is the browser's id of the active tab.
	Target string      `json:"target"`
	Tabs   []Tab       `json:"tabs"`
	Dialog *OpenDialog `json:"dialog,omitempty"`
	// Crashed says that the active tab's page has.
	Crashed bool `json:"crashed,omitempty"`
	// Blocked is the origin that the policy has last refused the person, and Blocks counts the refusals.
	Blocked string `json:"blocked,omitempty"`
	Blocks  int    `json:"blocks,omitempty"`
}

// OpenDialog is an alert, confirm, prompt or beforeunload that waits for its answer.
type OpenDialog struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Default string `json:"default"`
}

// TakeOverArgs begin a person's control.
type TakeOverArgs struct {
	// NoPasswords refuses keys for a password field, because the agent's script may be waiting for them.
	NoPasswords bool
}

// The types of Input.
const (
	InputMove   = "move"
	InputDown   = "down"
	InputUp     = "up"
	InputWheel  = "wheel"
	InputKey    = "key"    // Text is the key's name
	InputText   = "text"   // Text is typed, a key a character
	InputPaste  = "paste"  // Text
	InputGo     = "go"     // Text is back, forward or reload
	InputGoTo   = "goto"   // Text is the address
	InputTab    = "tab"    // Text is the id of the tab to show
	InputDialog = "dialog" // Accept; Text answers a prompt
)

// MaxInputBytes bounds the Text of one Input.
const MaxInputBytes = 256 << 10

// Spot is a point of the viewport, in CSS pixels.
type Spot struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Input is one thing that a person in control does.
type Input struct {
	Type string `json:"type"`
	Spot
	// Button is left or right, and Buttons the bits of those that are down.
	Button  string  `json:"button"`
	Buttons int64   `json:"buttons"`
	Clicks  int64   `json:"clicks"`
	DeltaX  float64 `json:"delta_x"`
	DeltaY  float64 `json:"delta_y"`
	// Shortcut is Control or Meta, whichever the browser's platform has for its shortcuts.
	Shortcut bool   `json:"shortcut"`
	Alt      bool   `json:"alt"`
	Shift    bool   `json:"shift"`
	Text     string `json:"text"`
	Accept   bool   `json:"accept"`
}

// MayEndEntry reports whether the input may submit or leave a field.
func (in Input) MayEndEntry() bool {
	switch in.Type {
	case InputMove, InputUp, InputWheel, InputText, InputPaste:
		return false
	case InputKey:
		return in.Text == "Enter" || in.Text == "Tab"
	}
	return true
}

// TypedSecret is what a person has entered in a field for a password or a code.
type TypedSecret struct {
	IsPassword bool
	Value      string
}

// Pointed is the element at a Spot.
type Pointed struct {
	Ref int `json:"ref"`
	// Element names it as an error would: button "Save" [8].
	Element string `json:"element"`
	Spot
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}
