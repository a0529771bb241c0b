package worker

import (
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/capture"
	"github.com/tabrein/tabrein/worker/internal/extract"
)

// handleContent adds the operations that take content out of a page.
func (w *worker) handleContent() {
	camera := capture.Camera{Browser: w.browser, Host: w.host}
	handle(w, protocol.OpScreenshot, camera.Screenshot)
	handle(w, protocol.OpPDF, camera.PDF)
	extractor := extract.New(w.browser, w.host)
	handle(w, protocol.OpExtract, extractor.Extract)
	handle(w, protocol.OpFields, extractor.Fields)
	handle(w, protocol.OpStakes, w.actor.Stakes)
}
