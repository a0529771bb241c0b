package protocol

var (
	// OpPDF prints the active tab.
	OpPDF = Op[PDFArgs, PDF]{"pdf"}
	// OpCompare takes a picture, and compares it with an earlier one.
	OpCompare = Op[CompareArgs, Comparison]{"compare"}
	// OpMatchBaseline takes pictures of a page that is held still, until one is like the baseline or the time is up.
	OpMatchBaseline = Op[BaselineArgs, Comparison]{"match_baseline"}
)

const (
	// CaptureTimeouts is how many of a session's timeouts a picture or PDF may take.
	CaptureTimeouts = 3
	// MaxPDFBytes bounds a PDF.
	MaxPDFBytes = 50 << 20
	// MaxEarlierBytes bounds the file of a picture that is compared with.
	MaxEarlierBytes = 32 << 20
)

// CaptureArgs are the arguments of tab_capture.
type CaptureArgs struct {
	FullPage bool   `json:"full_page"`
	Ref      string `json:"ref"`
	Annotate bool   `json:"annotate" doc:"Draw refs"`
	FrameID  string `json:"frame_id" schema:"hidden"`
}

// Validate refuses a malformed ref, and a picture of both the whole page and a part.
func (a *CaptureArgs) Validate() error {
	if a.FullPage && a.Ref != "" {
		return invalid("full_page and ref do not go together.").WithHint("Give one of them.")
	}
	return normaliseRef("ref", &a.Ref)
}

// Picture is a screenshot as PNG.
type Picture struct {
	Full []byte
	// Small is for the model. It is empty when Full is small enough.
	Small []byte
	// JPEG takes the place of both for the model, if its PNG would be too large to send.
	JPEG          []byte
	Width, Height int     // of what the model gets
	Scale         float64 // its pixels per CSS pixel
	// BlankFrames may not be read, or did not answer.
	BlankFrames []string
}

// CompareArgs are those of a capture, with the PNG to compare it with.
type CompareArgs struct {
	CaptureArgs
	Earlier []byte
}

// BaselineArgs are a screenshot check.
type BaselineArgs struct {
	Element
	FrameID string
	// Baseline is a PNG. Without one, the page is compared with itself a moment earlier.
	Baseline  []byte
	TimeoutMS *int
	// Renews asks for a picture that could replace a baseline which is not matched.
	Renews bool
}

// Comparison is a picture, and how it differs from an earlier one.
type Comparison struct {
	Picture Picture
	// Pixels differ, and are the share Changed of all. What only one of the pictures covers differs.
	Pixels  int
	Changed float64
	// Resized gives both sizes in words, if they are not the same.
	Resized string
	// Elements are the first of those in the changed areas, and More says that there are others.
	Elements []ChangedElement
	More     bool
	// Diff is a PNG of the picture, faded, with the changed pixels in red. It is empty if there are none.
	Diff []byte
	// Restless says that the page never came to rest, and that the earlier picture is its own of a moment before.
	Restless bool
}

// ChangedElement lies in a changed area of a picture.
type ChangedElement struct {
	Ref  string `json:"ref"`
	Name string `json:"name"` // such as: button "Save"
}

// PDF is a printed page.
type PDF struct {
	Data        []byte
	BlankFrames []string // as in a Picture
	Unprinted   []string // frames that this browser leaves blank
}

// PDFArgs are the arguments of tab_pdf.
type PDFArgs struct {
	Format    string `json:"format" enum:"A4,Letter"`
	Landscape bool   `json:"landscape"`
}
