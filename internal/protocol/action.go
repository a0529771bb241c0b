package protocol

// Action is one step of a batch. It has the fields of every type; see package schema for the tags.
type Action struct {
	Type string `json:"type" required:"true" enum:"$ActionTypes"`
	Element
	Value      *string  `json:"value,omitempty" max:"100000"`
	Credential string   `json:"credential,omitempty"`
	Compose    string   `json:"compose,omitempty" max:"4000" doc:"what a model is to write"`
	Key        string   `json:"key,omitempty" doc:"Enter, Control+a"`
	Repeat     *int     `json:"repeat,omitempty" min:"1" max:"1000"`
	Values     []string `json:"values,omitzero"`
	Checked    *bool    `json:"checked,omitempty"`
	Button     string   `json:"button,omitempty" enum:"left,right,middle"`
	Modifiers  []string `json:"modifiers,omitempty" enum:"Alt,Control,Meta,Shift"`
	Direction  string   `json:"direction,omitempty" enum:"up,down,left,right"`
	Pixels     *int     `json:"pixels,omitempty" min:"1" max:"10000000"`
	TargetRef  string   `json:"target_ref,omitempty"`
	To         string   `json:"to,omitempty" max:"1000" doc:"a target"`
	X          *float64 `json:"x,omitempty" min:"0" max:"$MaxViewportSide"`
	Y          *float64 `json:"y,omitempty" min:"0" max:"$MaxViewportSide"`
	Path       string   `json:"path,omitempty" doc:"10,90 50,20"`
	HoldMS     *int     `json:"hold_ms,omitempty" min:"0" max:"10000"`
	Files      []string `json:"files,omitzero" max:"200"`
	Text       string   `json:"text,omitempty"`
	MS         *int     `json:"ms,omitempty" min:"0" max:"60000"`
	URL        string   `json:"url,omitempty" max:"16384"`
	WaitUntil  string   `json:"wait_until,omitempty" enum:"commit,domcontentloaded,load,settled"`
	TimeoutMS  *int     `json:"timeout_ms,omitempty" min:"0" max:"60000"`
	Expect     *Check   `json:"expect,omitempty" schema:"opaque" doc:"a tab_verify check"`
}

// actionTypes says what each action is. MCP's schema, validation, the shell, scripts, scenarios, the recorder and
// approvals all follow from it; the worker has a handler for each row.
var actionTypes = []ActionType{
	{
		Name: "click", Summary: "Click a control", Traits: AnnouncesItself | NeverEdits,
		Needs: []Fields{{AnElement}}, Optional: Fields{"button", "modifiers", "hold_ms"},
		Usage: "TARGET", Examples: []string{"@12", "Sign in", "Refund in ORD-2777", "--selector '#save' --expect Saved"},
	},
	{
		Name: "double_click", Summary: "Double-click a control", Traits: AnnouncesItself | NeverEdits,
		Needs: []Fields{{AnElement}}, Optional: Fields{"button", "modifiers"},
		Usage: "TARGET", Examples: []string{"@12"},
	},
	{
		Name: "hover", Summary: "Move the pointer onto a control", Traits: SendsNoInput,
		Needs: []Fields{{AnElement, "x"}}, Optional: Fields{"y", "button", "modifiers"},
		Usage: "TARGET", Examples: []string{"Account", "--x 40 --y 60"},
	},
	{
		Name: "fill", Summary: "Replace what a field holds", Traits: AnnouncesItself | NeverActivates | Repeatable,
		Needs: []Fields{{AnElement}, {"value", "credential", "compose"}},
		Usage: "TARGET VALUE|-", Examples: []string{
			"'First name' Ada", "@4 The printer is on fire", "Amount -- -5", "Notes - < notes.txt   # less one final newline",
			"Password --use password", "Password --use env:TABREIN_SECRET_PASSWORD",
		},
	},
	{
		Name: "type", Summary: "Type key by key, into a field or the focus", Traits: AnnouncesItself,
		Needs: []Fields{{"value", "credential"}}, Optional: Fields{AnElement},
		Usage: "[TARGET] TEXT|-", Examples: []string{"City Lon", "'and more'", "Code --use otp"},
	},
	{
		Name: "press", Summary: "Press a key", Traits: AnnouncesItself,
		Needs: []Fields{{"key"}}, Optional: Fields{AnElement, "repeat"},
		Usage: "[TARGET] KEY", Examples: []string{"Enter", "Search Control+a", "ArrowDown --repeat 5"},
	},
	{
		Name: "select_text", Summary: "Select visible words", Traits: AnnouncesItself | NeverActivates | NeverEdits | Repeatable,
		Needs: []Fields{{"text"}}, Optional: Fields{AnElement},
		Usage: "[TARGET] TEXT|-", Examples: []string{"'due by noon'", "Notes draft"},
	},
	{
		Name: "select", Summary: "Choose exactly these options of a list", Traits: AnnouncesItself | NeverActivates | Repeatable,
		Needs: []Fields{{AnElement}, {"values"}},
		Usage: "TARGET OPTION...", Examples: []string{"Priority Urgent", "Countries 'New Zealand' Peru"},
	},
	{
		Name: "check", Summary: "Tick a box, or choose a radio button", Traits: AnnouncesItself | NeverActivates | Repeatable,
		Needs: []Fields{{AnElement}}, Optional: Fields{"checked"},
		Usage: "TARGET", Examples: []string{"Notify me"},
	},
	{
		Name: "scroll", Summary: "Scroll the page or a part, or bring a control into view", Traits: SendsNoInput,
		Optional: Fields{AnElement, "direction", "pixels", "x", "y"},
		Usage:    "[TARGET] [up|down|left|right [PIXELS]]", Examples: []string{"down", "@12 down 400", "Contact us", "up --x 200 --y 150"},
	},
	{
		Name: "drag", Summary: "Drag one thing onto another", Traits: AnnouncesItself | NeverActivates | NeverEdits,
		Needs: []Fields{{"target_ref", "to", "x", "path"}}, Optional: Fields{AnElement, "y", "hold_ms"},
		Usage: "TARGET ONTO", Examples: []string{
			"@12 @15", "'Fix login' Done --hold-ms 400", "Volume --x 400 --y 120", "--path '10,100 150,20 280,100'",
		},
	},
	{
		Name: "upload", Summary: "Give files to an input, or to the button that asks for them",
		Traits: AnnouncesItself | NeverActivates | NeverEdits,
		Needs:  []Fields{{AnElement}, {"files"}},
		Usage:  "TARGET [FILE...]", Examples: []string{"Attachment report.pdf", "'Drop files*' a.png b.png"},
	},
	{
		Name: "upload_chooser", Summary: "The same as upload", Traits: AnnouncesItself | NeverActivates | NeverEdits,
		Needs: []Fields{{AnElement}, {"files"}},
		Usage: "TARGET [FILE...]", Examples: []string{"Browse report.pdf"},
	},
	{
		Name: "click_xy", Summary: "Click a point, in CSS pixels", Traits: AnnouncesItself | NeverEdits,
		Needs: []Fields{{"x"}, {"y"}}, Optional: Fields{"button", "modifiers", "hold_ms"},
		Usage: "X Y", Examples: []string{"320 240"},
	},
	{
		Name: "wait", Summary: "Wait for text, a control or a time", Traits: OnlyWaits,
		Needs: []Fields{{"text", AnElement, "ms"}},
		Usage: "TEXT|@REF|MILLISECONDS", Examples: []string{"Export ready --timeout-ms 45000", "--selector .chart", "500"},
	},
	{Name: "navigate", Summary: "Go to an address", Traits: Navigates, Needs: []Fields{{"url"}}, Optional: Fields{"wait_until"}, Usage: "URL"},
	{Name: "back", Summary: "Go back", Traits: ThroughHistory},
	{Name: "forward", Summary: "Go forward", Traits: ThroughHistory},
	{Name: "reload", Summary: "Load the page again", Traits: Navigates},
	{
		Name: "read", Summary: "Print the text of a control, or of the page", Traits: OnlyReads,
		Optional: Fields{AnElement}, Usage: "[TARGET]", Examples: []string{"", "@12"},
	},
	{Name: "capture", Summary: "Take a picture", Traits: OnlyReads, Optional: Fields{AnElement}, Usage: "[TARGET]"},
}
