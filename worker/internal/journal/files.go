package journal

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/worker/internal/sourcemap"
)

// noteFile remembers a script or style sheet, in case a position in it is ever shown.
func (j *Journal) noteFile(r *request) {
	if r.Type != "script" && r.Type != "stylesheet" || r.Status >= http.StatusBadRequest {
		return
	}
	session, id := r.session, network.RequestID(r.browserID)
	j.Files.Loaded(sourcemap.Load{
		URL:       r.URL,
		Validator: cmp.Or(r.responseHeader("etag"), r.responseHeader("last-modified")),
		MapURL:    cmp.Or(r.responseHeader("sourcemap"), r.responseHeader("x-sourcemap")),
		Text:      func(ctx context.Context) (string, error) { return readBody(ctx, session, id) },
	})
}

func (r *request) responseHeader(name string) string {
	for _, h := range r.responseHeaders {
		if h.Name == name {
			return h.Value
		}
	}
	return ""
}

func readBody(ctx context.Context, s cdp.Session, id network.RequestID) (string, error) {
	result, err := cdp.Call(ctx, s, getResponseBody, network.GetResponseBodyParams{RequestID: id})
	if err != nil {
		return "", err
	}
	return result.text()
}

// ourRequestsKept is how many requests for maps are known again when they are redirected.
const ourRequestsKept = 4

// isOurs reports whether a request is for a source map. Such a one is no part of the page's traffic, at any hop.
func (j *Journal) isOurs(at place, p requestStart) bool {
	byWorker := at.tabID == "" || p.FrameID == ""
	if p.Type == "Fetch" && p.Request.Method == http.MethodGet && p.Redirect == nil && j.Files.Claim(p.Request.URL, byWorker) {
		j.ourRequests = append(j.ourRequests[max(0, len(j.ourRequests)+1-ourRequestsKept):], p.RequestID)
	}
	return slices.Contains(j.ourRequests, p.RequestID)
}

// isAboutOurs reports whether the browser's remark says why it refused such a request.
func (j *Journal) isAboutOurs(remark string) bool {
	for quoted := range strings.SplitSeq(remark, "'") {
		if j.Files.Asked(quoted) {
			return true
		}
	}
	url, isRefusal := strings.CutPrefix(remark, "Fetch API cannot load ")
	url, _, _ = strings.Cut(url, ". ")
	return isRefusal && j.Files.Asked(url)
}
