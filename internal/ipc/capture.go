package ipc

// CaptureArgs are the arguments of tab_capture.
type CaptureArgs struct {
	FullPage bool   `json:"full_page"`
	Ref      string `json:"ref"`
	Annotate bool   `json:"annotate" doc:"Draw refs"`
	FrameID  string `json:"frame_id" schema:"hidden"`
}

// Picture is a screenshot as PNG.
type Picture struct {
	Full []byte
	// Small is for the model. It is empty when Full is small enough.
	Small         []byte
	Width, Height int     // of what the model gets
	Scale         float64 // its pixels per CSS pixel
}
