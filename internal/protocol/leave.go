package protocol

// OpLeave commits the edit that is under way in each tab. Its result names the fields with unsaved input.
var OpLeave = Op[LeaveArgs, []string]{"leave"}

// LeaveArgs say how.
type LeaveArgs struct {
	// CommitMS bounds the wait for the pages and their requests.
	CommitMS int
	// Stay gives each field its focus back, since the session may go on.
	Stay bool
	// Unsaved asks for the names.
	Unsaved bool
}
