package tools

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type pdfArgs struct {
	onPage
	protocol.PDFArgs
}

// PDF is tab_pdf.
var PDF = Define(Spec{
	Name: "tab_pdf", Effect: SavesFile,
	Summary: "Save the page as a PDF.",
	See:     []string{"#pictures"},
	Shell: Help{
		Short: "Save the page as a PDF, and print its path", PathField: "path",
		Examples: []string{"pdf --format Letter --landscape"},
	},
}, func(ctx context.Context, s *session.Session, in pdfArgs) (pdfResult, error) {
	printed, err := session.AskWithin(ctx, s, protocol.OpPDF, in.PDFArgs, protocol.CaptureTimeouts*s.Timeout())
	if err != nil {
		return pdfResult{}, err
	}
	data := printed.Data
	if len(data) > protocol.MaxPDFBytes || !bytes.HasPrefix(data, []byte("%PDF-")) {
		return pdfResult{}, fault.Errorf(fault.ActionFailed, "The browser gave no PDF of at most %d MiB.", protocol.MaxPDFBytes>>20).
			WithHint("Use tab_capture.")
	}
	path, err := s.Save(stamped("page", ".pdf"), release.Verbatim(data))
	return pdfResult{Path: path, Bytes: len(data), SHA256: fmt.Sprintf("%x", sha256.Sum256(data)),
		BlankFrames: printed.BlankFrames, Unprinted: printed.Unprinted}, err
})

type pdfResult struct {
	Path        string   `json:"path"`
	Bytes       int      `json:"bytes"`
	SHA256      string   `json:"sha256"`
	BlankFrames []string `json:"blank_frames,omitempty"`
	Unprinted   []string `json:"unprinted_frames,omitempty"`
}

func (r pdfResult) Render(w *Writer) {
	w.Line("%s (%d bytes, sha256 %s)", r.Path, r.Bytes, r.SHA256)
	w.frames(leftBlank, r.BlankFrames)
	w.frames("cross-site frames left blank, which only a full browser prints (--executable-path)", r.Unprinted)
}
