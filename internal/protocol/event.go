package protocol

// The kinds of Event.
const (
	EventNavigation    = "navigation"     // URL; Status if 400 or above
	EventDialog        = "dialog"         // Type, Text, State (open, accepted, dismissed); Armed if answered beforehand
	EventPopup         = "popup"          // TabID, URL; State "followed" if it became the active tab
	EventTabClosed     = "tab_closed"     // TabID; Text says why, if the page did not close itself
	EventDownload      = "download"       // DownloadID; the supervisor adds State, Text (the name), and Path or Cause
	EventFileChooser   = "file_chooser"   // a click opened one, and nothing was chosen; Type may be ScriptPicker
	EventClipboard     = "clipboard"      // Text is what the session's clipboard now holds
	EventConsoleError  = "console_error"  // Text
	EventRequestFailed = "request_failed" // Method, URL, Status or none; Text is the body or the network error
	EventMocked        = "mocked"         // Method, URL; Text says what a route did with the request
	EventWrite         = "write"          // WriteID, State, Method, URL; Text is the body, or Type is BackgroundWrite. Only the supervisor's
	EventBlocked       = "blocked_origin" // Origin
	EventTransient     = "transient"      // Text of an alert that came and went
	EventPending       = "pending"        // Text says what had not finished when waiting ended
	EventChallenge     = "challenge"      // Origin asks for HTTP authentication of this Type; the supervisor makes a warning of it
	EventPerson        = "person"         // State (note, handed_back, left); Text is the person's; Ref and Element, or URL
	EventWarning       = "warning"        // Text
)

// The states of EventPerson, which only the supervisor reports.
const (
	PersonNote       = "note"
	PersonHandedBack = "handed_back"
	PersonLeft       = "left" // without handing back
)

// ScriptPicker is the Type of a file chooser that has no input, and so can be given no file.
const ScriptPicker = "script"

// BackgroundWrite is the Type of a write that no step has caused.
const BackgroundWrite = "background"

// Event is something that happened in the session beside the call's own outcome.
type Event struct {
	Kind       string `json:"kind"`
	TabID      string `json:"tab_id,omitempty"`
	URL        string `json:"url,omitempty"`
	Origin     string `json:"origin,omitempty"`
	Method     string `json:"method,omitempty"`
	Status     int    `json:"status,omitempty"`
	Type       string `json:"type,omitempty"`
	State      string `json:"state,omitempty"`
	Armed      bool   `json:"armed,omitempty"`
	Text       string `json:"text,omitempty"`
	Ref        string `json:"ref,omitempty"`
	Element    string `json:"element,omitempty"`
	DownloadID string `json:"download_id,omitempty"`
	WriteID    string `json:"write_id,omitempty"`
	Path       string `json:"path,omitempty"`
	Cause      string `json:"cause,omitempty"`
	Source     string `json:"source,omitempty"` // the app's code that logged an error or sent a request
	Count      int    `json:"count,omitempty"`  // set when it happened more than once
	// Step, from 1, is the step of a replay during which it happened.
	Step int `json:"step,omitempty"`
}

// Events that the gate adds to a worker's CDP stream, with no session id.
const (
	// GateBlocked (BlockedDocument) precedes the abort of a document request.
	GateBlocked = "Tabrein.blocked"
	// GateProxyFailure (ProxyFailure) precedes the network error that the browser then reports.
	GateProxyFailure = "Tabrein.proxyFailure"
	// GateMocked (MockedRequest) tells that a route has taken a request, which the browser may not have told of yet.
	GateMocked = "Tabrein.mocked"
	// GateDownload (DownloadChange) tells of a download that began or ended.
	GateDownload = "Tabrein.download"
	// GateDropped (Dropped) counts events that the gate left out because the worker fell behind.
	GateDropped = "Tabrein.dropped"
)

// BlockedDocument is a navigation that the policy stopped.
type BlockedDocument struct {
	FrameID string `json:"frameId"`
	Origin  string `json:"origin"`
}

// MockedRequest is a request that a route answers, delays or fails.
type MockedRequest struct {
	ID  string `json:"requestId"`
	URL string `json:"url"`
	How string `json:"how"`
}

// ProxyFailure is the true cause of a request that failed at the egress proxy.
type ProxyFailure struct {
	Origin  string `json:"origin"`
	Blocked bool   `json:"blocked"`
	Reason  string `json:"reason"` // a net::ERR_ name, or why it was blocked
	Sent    bool   `json:"sent"`   // the server may have got the request
}

// DownloadChange is a download's state: in_progress, completed, cancelled or too_large.
type DownloadChange struct {
	ID      string `json:"id"`
	FrameID string `json:"frameId"`
	State   string `json:"state"`
}

// Dropped counts events by CDP domain.
type Dropped struct {
	Console int `json:"console"`
	Network int `json:"network"`
}

// Diagnostics is what evidence may hold of the journal: no path, query, header, body or message.
type Diagnostics struct {
	Requests []RequestTrace `json:"requests"`
	Errors   []ErrorTrace   `json:"errors"`
	Dropped  int            `json:"dropped"`
}

// RequestTrace is one request, reduced for evidence.
type RequestTrace struct {
	Method  string `json:"method"`
	Origin  string `json:"origin"`
	Status  int    `json:"status,omitempty"`
	Outcome string `json:"outcome"`
}

// ErrorTrace is one page error, reduced for evidence.
type ErrorTrace struct {
	Class  string `json:"class"`
	Origin string `json:"origin,omitempty"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}
