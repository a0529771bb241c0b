package protocol

// Events that the gate adds to a worker's CDP stream while its session has a write barrier.
const (
	// GateWrite (JudgedWrite) tells what has become of a document's request, one that is no GET, or a socket's message.
	GateWrite = "Tabrein.write"
	// GateWriteEnded (JudgedWrite, with only its ID) tells that a write is no longer held.
	GateWriteEnded = "Tabrein.writeEnded"
)

// WriteURLBytes and WriteBodyBytes are as much of a write as tells it from another.
const (
	WriteURLBytes  = 500
	WriteBodyBytes = 2000
)

// JudgedWrite is a request that the barrier has seen.
type JudgedWrite struct {
	// ID is empty if it has passed.
	ID      string `json:"id"`
	IsHeld  bool   `json:"isHeld"`
	FrameID string `json:"frameId"`
	// Type is the browser's, such as Document. A socket's message has none, and the Method WS.
	Type   string `json:"type"`
	Method string `json:"method"`
	URL    string `json:"url"`
	Body   []byte `json:"body"`
}

// Barrier says how much of what a session's pages send is judged.
type Barrier int

// The extents.
const (
	NoBarrier Barrier = iota
	BarrierOnRequests
	BarrierOnAll // also the messages of sockets
)

// HostWrites names the stopped writes that an action has caused. It fails unless a person has had them all sent.
var HostWrites = Op[[]string, None]{"writes"}

// OpAfterVerdict waits for what the page makes of these writes, which are no longer held, and shows what has changed.
var OpAfterVerdict = Op[[]string, Snapshot]{"after_verdict"}
