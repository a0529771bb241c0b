package protocol

import (
	"cmp"
	"strings"
)

// The operations of tab_extract and tab_extract_structured.
var (
	OpExtract = Op[ExtractArgs, Extract]{"extract"}
	OpFields  = Op[FieldsArgs, []FieldMatches]{"fields"}
)

const (
	// MaxExtractItems bounds the lines, links or rows of one reply.
	MaxExtractItems = 500
	// MaxFieldMatches bounds the matches of all fields together.
	MaxFieldMatches = 500
	// MaxFieldChars bounds one value of a field.
	MaxFieldChars = 20_000
)

// ExtractArgs are the arguments of tab_extract.
type ExtractArgs struct {
	Kind     string `json:"kind" enum:"text,markdown,links,table"`
	Selector string `json:"selector"`
	Ref      string `json:"ref"`
	MaxItems *int   `json:"max_items" min:"1" max:"500" doc:"To 500"`
	Cursor   string `json:"cursor"`
	FrameID  string `json:"frame_id"`
}

// Validate settles the default kind, and refuses a scope that is named twice.
func (a *ExtractArgs) Validate() error {
	scope := Element{Ref: a.Ref, Selector: a.Selector}
	err := scope.Normalise()
	a.Kind, a.Ref = cmp.Or(a.Kind, "text"), scope.Ref
	return err
}

// Extract is one reply's worth of a page's content. Its kind says which of Text, Links and Rows it has.
type Extract struct {
	Kind  string
	Text  string
	Links []Link
	Rows  [][]string
	// RowsTotal is set for a grid that has loaded only some of its rows; -1 if it does not say how many it has.
	RowsLoaded, RowsTotal int
	Unread                []string // frames

	Truncated    bool
	Left         int // characters, links or rows behind Cursor
	Cursor       string
	LimitReached bool // the page has more than any cursor leads to
}

// Link is a link's words and absolute address.
type Link struct {
	Text string `json:"text"`
	URL  string `json:"url"`
}

// Field says where one value, or one list of them, is on a page.
type Field struct {
	Name      string `json:"name" required:"true" min:"1" max:"100"`
	Selector  string `json:"selector" required:"true" min:"1" max:"1000"`
	Mode      string `json:"mode" enum:"text,attribute,value"`
	Attribute string `json:"attribute" max:"200"`
	Type      string `json:"type" enum:"string,number,integer,boolean"`
	Multiple  bool   `json:"multiple"`
	Required  *bool  `json:"required" doc:"Default true"`
}

// Validate settles the defaults, and refuses an attribute without its mode or the reverse.
func (f *Field) Validate() error {
	if f.Attribute = strings.TrimSpace(f.Attribute); f.Attribute != "" {
		f.Mode = cmp.Or(f.Mode, "attribute")
	}
	f.Mode, f.Type = cmp.Or(f.Mode, "text"), cmp.Or(f.Type, "string")
	if (f.Mode == "attribute") != (f.Attribute != "") {
		return invalid("attribute and the mode attribute go together.").WithHint("Give both or neither.")
	}
	return nil
}

// FieldsArgs is what a worker gets of tab_extract_structured.
type FieldsArgs struct {
	Fields  []Field `json:"fields" required:"true" min:"1" max:"30"`
	FrameID string  `json:"frame_id"`
}

// FieldMatches is what a field's selector found. Count may be more than was read.
type FieldMatches struct {
	Matches []FieldMatch `json:"matches"`
	Count   int          `json:"count"`
	Hidden  int          `json:"hidden"` // not counted, because their text is not visible
}

// FieldMatch is one element's text. Text is nil if it lacks the attribute or value, or if that is too long.
type FieldMatch struct {
	URL     string  `json:"url"`
	Index   int     `json:"index"` // among the selector's matches in its frame
	Text    *string `json:"text"`
	TooLong bool    `json:"too_long"`
}
