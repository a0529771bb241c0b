package protocol

import (
	"strings"
)

// GateDescriptor is the file descriptor on which a worker inherits its socket to the gate.
const GateDescriptor = 3

// WorkerArgument asks a program to become a worker, when it is its only argument.
const WorkerArgument = "__worker"

// StartArgs tells a worker to connect to the gate and open its first, blank tab. A spare worker
// gets this far before anyone has asked for a session.
type StartArgs struct {
	Viewport Viewport
	// NoTab leaves the first tab to OpAttachUserTab.
	NoTab bool
	// Spare says that nobody is waiting, so there is time to warm the tab up.
	Spare bool
}

// OpAttachUserTab adds one of the user's tabs to the session, as the active one.
var OpAttachUserTab = Op[UserTabArgs, None]{"attach_user_tab"}

// UserTabArgs name a tab that the gate will let the worker attach to.
type UserTabArgs struct {
	Target, TabID string
	// Alone closes the session's other tabs.
	Alone bool
}

// Confinement is the level that the operating system enforces on a worker: full, partial or none.
type Confinement struct {
	Level  string `json:"level"`
	Detail string `json:"detail"`
}

// The bounds of a viewport's side, in settings and in calls. The larger also bounds a point's x and y.
const (
	MinViewportSide = 100
	MaxViewportSide = 10_000
)

// Viewport is a size in CSS pixels.
type Viewport struct {
	Width  int `json:"width" required:"true" min:"$MinViewportSide" max:"$MaxViewportSide"`
	Height int `json:"height" required:"true" min:"$MinViewportSide" max:"$MaxViewportSide"`
}

// OpenArgs gives a started worker its session's settings, and loads URL unless that is empty.
type OpenArgs struct {
	URL              string
	AllowedOrigins   []string // ["*"] for all
	App              bool     // the browser's own pages may be read
	Emulation        Emulation
	Dialogs          string // ask, accept or dismiss
	FollowPopups     bool
	CaptureNetwork   bool
	DefaultTimeoutMS int
}

// NavigateArgs are the arguments of tab_navigate.
type NavigateArgs struct {
	Action    string `json:"action" enum:"goto,back,forward,reload"`
	URL       string `json:"url" max:"16384"`
	WaitUntil string `json:"wait_until" enum:"commit,domcontentloaded,load,settled"`
}

// Validate settles the default action and refuses a url that does not go with it.
func (a *NavigateArgs) Validate() error {
	if a.Action == "" {
		a.Action = "goto"
	}
	if a.Action == "goto" && a.URL == "" {
		return invalid("goto needs url.").WithHint("Give url, or the action back, forward or reload.")
	}
	if a.Action != "goto" && a.URL != "" {
		return invalid("%s takes no url.", a.Action).WithHint("Leave url out, or use the action goto.")
	}
	return nil
}

// TabsArgs are the arguments of tab_tabs.
type TabsArgs struct {
	Action string `json:"action" enum:"list,new,switch,close,wait_popup"`
	TabID  string `json:"tab_id"`
	URL    string `json:"url" max:"16384"`
	Query  string `json:"query"`
}

// Validate settles the default action and refuses fields that do not go with it.
func (a *TabsArgs) Validate() error {
	if a.Action == "" {
		a.Action = "list"
	}
	if a.Action == "switch" && a.TabID == "" {
		return invalid("switch needs tab_id.").WithHint("The action list shows the tabs.")
	}
	if a.URL != "" && a.Action != "new" {
		return invalid("%s takes no url.", a.Action).WithHint("Use the action new to open url in a tab.")
	}
	return nil
}

// MaxTabs is the most tabs that a session may have open.
const MaxTabs = 20

// Tab describes one tab.
type Tab struct {
	ID     string `json:"tab_id"`
	URL    string `json:"url"`
	Title  string `json:"title"`
	Active bool   `json:"active"`
	// User marks a tab of an attached browser's user, which is never closed.
	User bool `json:"user,omitempty"`
}

// Matches reports whether the title or address holds query, in any letter case.
func (t Tab) Matches(query string) bool {
	return strings.Contains(strings.ToLower(t.Title+" "+t.URL), strings.ToLower(query))
}

// Tabs is the result of tab_tabs. Snapshot shows the active tab when the call changed which that is.
type Tabs struct {
	Tabs     []Tab     `json:"tabs"`
	TabID    string    `json:"tab_id,omitempty"` // the tab that was opened, switched to or awaited
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	// Ended says that the last tab was closed, and the session with it.
	Ended bool `json:"session_closed,omitempty"`
}

// DialogArgs are the arguments of tab_dialog.
type DialogArgs struct {
	Action     string  `json:"action" enum:"accept,dismiss" required:"true"`
	PromptText *string `json:"prompt_text" max:"100000"`
}

// DialogAnswer is the result of tab_dialog.
type DialogAnswer struct {
	// Armed says that no dialog was open, so the answer waits for the active tab's next.
	Armed    bool      `json:"armed"`
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	// Effects are for the recording, and no part of a reply.
	Effects Effects `json:"effects,omitzero"`
}

// CredentialField names the field that a worker has made ready for the credential of one step.
type CredentialField struct {
	Step          int // index in the running batch
	Session       string
	FrameID       string
	BackendNodeID int64
	// Boxes follow the field, if it is the first of a row that takes a code, a character in each.
	Boxes []int64
	// AsKeys asks for the events of a key for each character.
	AsKeys bool
}

// MaxCodeBoxes bounds such a row.
const MaxCodeBoxes = 32

// Progress says how many steps of the running batch are done.
type Progress struct{ Done int }

// MethodTabMove is a CDP method that the gate answers itself. Its parameters are a TabMove.
const MethodTabMove = "Tabrein.tabMove"

// TabMove has the targets of the tab that a session has left, and of the one that it works in now.
type TabMove struct {
	From string `json:"from"`
	To   string `json:"to"`
}
