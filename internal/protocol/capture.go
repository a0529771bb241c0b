package protocol

// OpPDF prints the active tab.
var OpPDF = Op[PDFArgs, PDF]{"pdf"}

const (
	// CaptureTimeouts is how many of a session's timeouts a picture or PDF may take.
	CaptureTimeouts = 3
	// MaxPDFBytes bounds a PDF.
	MaxPDFBytes = 50 << 20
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
	Small         []byte
	Width, Height int     // of what the model gets
	Scale         float64 // its pixels per CSS pixel
	// BlankFrames may not be read, or did not answer.
	BlankFrames []string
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
