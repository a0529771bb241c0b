package worker

import (
	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/worker/internal/capture"
)

// handleContent adds the operations that take content out of a page.
func (w *worker) handleContent() {
	camera := capture.Camera{Browser: w.browser, Host: w.host}
	handle(w, ipc.OpScreenshot, camera.Screenshot)
	handle(w, ipc.OpPDF, camera.PDF)
}
