package protocol

// Query is one link of a Playwright locator.
type Query struct {
	// By is role, label, text, css or xpath, or else the attribute whose value Text is.
	By    string `json:"by"`
	Role  string `json:"role,omitempty"`
	Text  string `json:"text,omitempty"`
	Match string `json:"match,omitempty"`
	// Has keeps the matches that hold these words: as the whole text of an element, unless HasMatch says otherwise.
	Has      string `json:"has,omitempty"`
	HasMatch string `json:"has_match,omitempty"`
	Visible  bool   `json:"visible,omitempty"`
	Nth      int    `json:"nth,omitempty"` // from 1
}

// How words match a text. By default they are all of it.
const (
	MatchStart = "start"
	MatchBare  = "bare" // all of it, but for marks at its ends
	MatchWords = "words"
	MatchPart  = "part"
)

// The widgets that Playwright works in a way of their own.
const (
	WidgetField  = "field" // an input or a textarea
	WidgetSelect = "select"
	WidgetFile   = "file"
	WidgetEditor = "editor" // a code editor, which indents what is typed
	WidgetSlider = "slider"
	WidgetToggle = "toggle" // it has aria-pressed
)

// Located is how Playwright finds an element that a step has used.
type Located struct {
	// Frames are the locators of the frames around it, the outermost first.
	Frames [][]Query `json:"frames,omitempty"`
	// Without Queries, the step's own selector serves.
	Queries []Query `json:"queries,omitempty"`
	Widget  string  `json:"widget,omitempty"`
	// Covered says that a part of its own widget lies over it.
	Covered bool `json:"covered,omitempty"`
	// Unfocused says that it holds text and lacks the focus, so that Playwright would put the caret at its start.
	Unfocused bool `json:"unfocused,omitempty"`
	// Fragile says that it goes by its position, or by words that may change.
	Fragile bool `json:"fragile,omitempty"`
	// Closed says that it lies in a closed shadow root, where Playwright cannot reach.
	Closed bool `json:"closed,omitempty"`
	// Spread and Recased are about a check's text: the markup spaces it otherwise, and CSS changes its letter case.
	Spread  bool `json:"spread,omitempty"`
	Recased bool `json:"recased,omitempty"`
}

// WidgetInput is one of the several that a step needed to work a widget.
type WidgetInput struct {
	Do   string   `json:"do"`
	On   *Located `json:"on,omitempty"` // nil for the focus
	Text string   `json:"text,omitempty"`
}

// What a WidgetInput does.
const (
	InputClick   = "click"
	InputPress   = "press"
	InputType    = "type"
	InputReplace = "replace" // select all, then type
	InputFill    = "fill"
	InputBlur    = "blur"
	InputOption  = "option" // choose by its label in a native list
	InputScroll  = "scroll" // until Text shows
)

// Effects are what an input led to. Tabrein waits for them by itself, and Playwright has to be told.
type Effects struct {
	// Loads counts the pages that its tab loaded, and Answers those of the Dialogs that took an answer given beforehand.
	Loads     int `json:"loads,omitempty"`
	Downloads int `json:"downloads,omitempty"`
	Dialogs   int `json:"dialogs,omitempty"`
	Answers   int `json:"answers,omitempty"`
	// Method is that of a call that the page's own server answered. A write comes before a GET.
	Method string `json:"method,omitempty"`
}
