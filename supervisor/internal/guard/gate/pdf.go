package gate

import (
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"

	"github.com/tabrein/tabrein/cdp"
)

// response is set in a request that is paused after its server has answered, or has failed to.
type response struct {
	Status  int64                `json:"responseStatusCode"`
	Failure string               `json:"responseErrorReason"`
	Headers []*fetch.HeaderEntry `json:"responseHeaders"`
}

func (r response) isAnswered() bool { return r.Status != 0 || r.Failure != "" }

// mayShowPDFs holds for a tab under someone's own preferences, which are not ours to change. An app's viewer is a part of the app.
func (a *attachment) mayShowPDFs() bool {
	kind := a.worker.gate.kind
	return a.kind == "page" && kind != App && (kind == Attached || a.worker.context == "")
}

// downloadIfPDF lets a response go on. A tab's PDF goes on as an attachment, because the browser's viewer cannot be read.
func (r *pausedRequest) downloadIfPDF() {
	const disposition = "Content-Disposition"
	isPDF := slices.ContainsFunc(r.Headers, func(h *fetch.HeaderEntry) bool {
		return strings.EqualFold(h.Name, "Content-Type") && strings.HasPrefix(strings.ToLower(h.Value), "application/pdf")
	})
	if !isPDF || r.Status != http.StatusOK || r.from == nil || r.FrameID != r.from.tab {
		cdp.Post(r.on, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: r.ID})
		return
	}
	attachment := &fetch.HeaderEntry{Name: disposition, Value: "attachment"}
	headers := []*fetch.HeaderEntry{attachment}
	for _, h := range r.Headers {
		if !strings.EqualFold(h.Name, disposition) {
			headers = append(headers, h)
		} else if _, name, ok := strings.Cut(h.Value, "filename"); ok {
			attachment.Value = "attachment; filename" + name
		}
	}
	cdp.Post(r.on, fetch.ContinueResponse, fetch.ContinueResponseParams{RequestID: r.ID, ResponseCode: r.Status, ResponseHeaders: headers})
}
