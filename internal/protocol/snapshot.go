package protocol

import (
	"strings"
)

// SnapshotArgs are the arguments of tab_snapshot.
type SnapshotArgs struct {
	Mode          string `json:"mode" enum:"full,diff"`
	Selector      string `json:"selector"`
	Ref           string `json:"ref"`
	ViewportOnly  bool   `json:"viewport_only"`
	MaxElements   *int   `json:"max_elements" min:"1" max:"2000" doc:"200, to 2000"`
	TextLimit     *int   `json:"text_limit" min:"0" max:"40000" doc:"6000, to 40000; 0: none"`
	URLs          bool   `json:"urls"`
	IncludeHidden bool   `json:"include_hidden"`
	Cursor        string `json:"cursor"`
	FrameID       string `json:"frame_id"`
}

// Validate refuses arguments that contradict each other.
func (a *SnapshotArgs) Validate() error {
	if a.Mode == "diff" && a.IncludeHidden {
		return invalid("A diff holds only what is shown.").WithHint("Leave out include_hidden, or use the mode full.")
	}
	if a.Mode == "diff" && (a.Cursor != "" || a.Ref != "" || a.Selector != "") {
		return invalid("A diff covers the whole page.").WithHint("Leave out cursor, ref and selector, or use the mode full.")
	}
	scope := Element{Ref: a.Ref, Selector: a.Selector}
	err := scope.Normalise()
	a.Ref = scope.Ref
	return err
}

// Snapshot shows a page, or with a baseline what changed on it. A worker's Text lacks the header
// line, which the supervisor adds with the session's name.
type Snapshot struct {
	SessionID string    `json:"session_id"`
	ID        string    `json:"snapshot_id"`
	TabID     string    `json:"tab_id"`
	URL       string    `json:"url"`
	Title     string    `json:"title"`
	Text      string    `json:"text"`
	Elements  []Control `json:"elements"`
	Frames    []Frame   `json:"frames"`
	Tabs      []Tab     `json:"tabs"`
	Truncated bool      `json:"truncated"`
	Cursor    string    `json:"cursor,omitempty"`
	*Diff
}

// Diff holds the lines that differ from an earlier snapshot.
type Diff struct {
	BaselineID string   `json:"baseline_snapshot_id"`
	Added      []string `json:"added"`
	Changed    []string `json:"changed"`
	Removed    []string `json:"removed"`
}

// Control is an element that has a ref.
type Control struct {
	Ref  string `json:"ref"`
	Role string `json:"role"`
	Name string `json:"name"`
}

// Frame describes one frame of a tab.
type Frame struct {
	ID       string `json:"frame_id"`
	ParentID string `json:"parent_frame_id,omitempty"`
	URL      string `json:"url"`
}

// FindArgs are the arguments of tab_find.
type FindArgs struct {
	Text         string `json:"text" required:"true" min:"1" max:"500"`
	ContainerRef string `json:"container_ref"`
	SnapshotID   string `json:"snapshot_id" schema:"hidden"`
	MaxScrolls   *int   `json:"max_scrolls" min:"0" max:"100"`
	FrameID      string `json:"frame_id"`
}

// Validate refuses a blank text and a malformed ref.
func (a *FindArgs) Validate() error {
	if strings.TrimSpace(a.Text) == "" {
		return invalid("text is blank.").WithHint("Give the words to look for.")
	}
	return normaliseRef("container_ref", &a.ContainerRef)
}

// Found is the result of tab_find. Text is the whole reply.
type Found struct {
	Found        bool      `json:"found"`
	LimitReached bool      `json:"limit_reached"`
	Matches      int       `json:"matches"`
	Scrolls      int       `json:"scrolls"`
	Unread       []string  `json:"unread_frames,omitempty"`
	Text         string    `json:"text"`
	Elements     []Control `json:"elements"`
}
