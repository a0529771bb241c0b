package worker

import (
	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/worker/internal/capture"
	"github.com/tabrein/tabrein/worker/internal/extract"
)

// handleContent adds the operations that take content out of a page.
func (w *worker) handleContent() {
	camera := capture.Camera{Browser: w.browser, Host: w.host}
	handle(w, ipc.OpScreenshot, camera.Screenshot)
	handle(w, ipc.OpPDF, camera.PDF)
	extractor := extract.New(w.browser, w.host)
	handle(w, ipc.OpExtract, extractor.Extract)
	handle(w, ipc.OpFields, extractor.Fields)
	handle(w, ipc.OpStakes, w.actor.Stakes)
}
