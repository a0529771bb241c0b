package protocol

// What the debugging tools ask of a worker. It answers with all it has: the supervisor withholds,
// scrubs and only then filters, so that a filter cannot probe for what is hidden.
var (
	OpConsole  = Op[JournalArgs, Listing[Message]]{"console"}
	OpNetwork  = Op[JournalArgs, Listing[Exchange]]{"network"}
	OpExchange = Op[int, ExchangeDetail]{"exchange"} // by Exchange.ID
	OpEvaluate = Op[EvaluateArgs, Evaluation]{"evaluate"}
)

// JournalArgs asks for the entries that were added or changed after an earlier Listing's Version.
type JournalArgs struct{ After int }

// Listing is part of a journal, oldest first.
type Listing[T any] struct {
	Entries []T
	Version int
	// Dropped counts the entries lost in the whole session. It is 0 if none was lost since After.
	Dropped int
}

// Provenance says where an entry was made.
type Provenance struct {
	TabID string // empty for a service or shared worker
	// From is the origin of the frame or worker, "null" if it is opaque or unknown. When the browser
	// does not say which frame it was, From lists all that it could be, separated by spaces.
	From string
}

// JournalText is a text of a journal's entry, with the From of its Provenance.
type JournalText struct{ From, Text string }

// The levels of a Message, from the least severe.
const (
	LevelDebug   = "debug"
	LevelInfo    = "info"
	LevelWarning = "warning"
	LevelError   = "error"
)

// LevelNavigation marks the place among the messages at which a tab got a new page, whose address is in URL.
const LevelNavigation = "navigation"

// Message is one console message or uncaught error. Its position is in the source, if a map leads there.
type Message struct {
	Provenance
	ID           int
	Level, Text  string
	URL          string
	Line, Column int // from 1; 0 if unknown
	Count        int
}

// The outcomes of an Exchange.
const (
	OutcomePending      = "pending"
	OutcomeOK           = "ok"
	OutcomeRedirected   = "redirected"
	OutcomeHTTPError    = "http_error"    // the server answered 400 or above
	OutcomeGraphQLError = "graphql_error" // the server answered 200 with errors, which are in Reason
	OutcomeBlocked      = "blocked"       // by the session's policy
	OutcomeNotSent      = "not_sent"      // the server never got it
	OutcomeFailed       = "failed"        // the server may have got it, but the page got no whole answer
	OutcomeCancelled    = "cancelled"
)

// Exchange is one request with what became of it. Each hop of a redirect is one.
type Exchange struct {
	Provenance
	ID                int
	Method, URL, Type string
	Status            int
	Outcome, Reason   string
	Mocked            bool // a route took it
	RedirectedTo      int  // the next hop's ID
	Bytes             int  // as transferred, with the headers
	MS                int
	// Messages counts those of a socket or event stream.
	Messages int            `json:",omitzero"`
	Last     *StreamMessage `json:",omitzero"`
	Closed   bool           `json:",omitzero"` // a socket that was open
}

// StreamMessage is one message of a WebSocket or an event stream.
type StreamMessage struct {
	Number int    `json:"number"`
	MS     int    `json:"at_ms"` // since the request began
	Sent   bool   `json:"sent,omitempty"`
	Event  string `json:"event,omitempty"`
	Text   string `json:"text"`
}

// Header is one HTTP header.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Body is the text of a request or response. Note says why Text is not all of it.
type Body struct{ Text, Note string }

// ExchangeDetail is all that the journal has of one request.
type ExchangeDetail struct {
	Exchange
	RequestHeaders, ResponseHeaders []Header
	RequestBody, ResponseBody       Body
	Stack                           []string        // the app's code that sent it, innermost first
	Stream                          []StreamMessage // the latest, oldest first
}

// EvaluateArgs are the arguments of tab_evaluate.
type EvaluateArgs struct {
	Expression string `json:"expression" required:"true" min:"1" max:"100000"`
	Ref        string `json:"ref"`
	FrameID    string `json:"frame_id"`
	TimeoutMS  *int   `json:"timeout_ms" min:"1" max:"60000" schema:"hidden"`
}

// Validate refuses a malformed ref.
func (a *EvaluateArgs) Validate() error { return normaliseRef("ref", &a.Ref) }

// Evaluation is what an expression gave. Value is JSON, or empty for undefined.
type Evaluation struct {
	Value     string
	Truncated bool
}
