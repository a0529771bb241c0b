package page

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

// pdfViewer is where the full browser's own viewer is loaded from, into a frame of the PDF's page.
const pdfViewer = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai/"

// loading is how far a frame has come with a navigation.
type loading struct {
	asked    time.Time // the page wants to leave; the browser has not begun
	askedFor string
	began    time.Time // of the latest navigation
	loader   string    // of the navigation that has begun and not committed
	target   string
	sent     bool // its request exists, so the request's end will tell how it went
	status   int
	netError string

	committed   string // the loader of the current document
	committedAt time.Time
	parsed      time.Time
	parsing     bool
	fetching    bool
}

func (f *Frame) requested(e frameEvent) {
	if e.Reason == "formSubmissionPost" {
		f.tab.browser.expectWrite(e.URL)
	}
	if e.Disposition == "currentTab" {
		f.load.asked, f.load.askedFor = time.Now(), e.URL
	} else if e.Disposition != "download" {
		f.tab.popupAsked = time.Now()
	}
}

func (f *Frame) started(e frameEvent) {
	f.load.asked = time.Time{}
	if e.NavigationType == "sameDocument" || e.NavigationType == "historySameDocument" {
		return
	}
	f.load.began, f.load.loader, f.load.target = time.Now(), e.LoaderID, e.URL
	f.load.sent, f.load.status, f.load.netError = false, 0, ""
}

func (f *Frame) committed(e cdppage.EventFrameNavigated) {
	loader := string(e.Frame.LoaderID)
	if f.load.loader == loader || !f.load.sent {
		f.load.loader = ""
	}
	f.load.asked, f.load.committed, f.load.parsing, f.load.fetching = time.Time{}, loader, true, true
	f.load.committedAt = time.Now()
	f.url, f.failed = e.Frame.URL+e.Frame.URLFragment, ""
	// The old document's frames are not always announced as detached.
	for _, child := range f.children {
		f.tab.browser.removeFrame(child)
	}
	if e.Frame.UnreachableURL != "" {
		f.url, f.failed = e.Frame.UnreachableURL, "failed to load"
	}
	if strings.HasPrefix(f.url, pdfViewer) {
		f.tab.browser.report(warning("A PDF is shown in the browser's viewer, where its text cannot be read. tab_capture shows it."))
	}
	if f.parent != nil {
		return
	}
	f.tab.title = ""
	f.tab.leftPage()
	// A server's error with no body shows as the browser's error page, yet it is an answer.
	if f.failed != "" && f.load.status == 0 {
		f.tab.failure = f.tab.browser.navigationError(f.url, f.load.netError)
	} else if f.tab == f.tab.browser.active && f.url != "about:blank" {
		event := protocol.Event{Kind: protocol.EventNavigation, URL: f.shownURL()}
		if f.load.status >= 400 {
			event.Status = f.load.status
		}
		f.tab.browser.report(event)
	}
}

func (f *Frame) movedWithin(e frameEvent) {
	f.load.asked, f.url = time.Time{}, e.URL
}

func (f *Frame) reached(e frameEvent) {
	if e.LoaderID != f.load.committed {
		return
	}
	switch e.Name {
	case "DOMContentLoaded":
		f.load.parsing, f.load.parsed = false, time.Now()
	case "load":
		f.load.parsing, f.load.fetching = false, false
	}
}

func (f *Frame) stopped(frameEvent) {
	f.load.parsing, f.load.fetching = false, false
	if !f.load.sent {
		f.load.loader = ""
	}
}

func (f *Frame) blocked(e protocol.BlockedDocument) {
	b := f.tab.browser
	f.load.asked, f.load.loader = time.Time{}, ""
	b.report(protocol.Event{Kind: protocol.EventBlocked, Origin: e.Origin})
	if f.parent != nil {
		if f.url == "about:blank" {
			f.failed = "is blocked (" + e.Origin + ")"
		}
		return
	}
	f.tab.failure = fault.Errorf(fault.OriginBlocked,
		"The page tried to go to %s, which is not among the allowed origins. It stays where it was.", e.Origin).
		WithHint("Only the operator can add an origin, with --allow-origin.")
}

// A navigation's request has its loader's id.
func (b *Browser) onDocumentRequest(t *target, e cdp.Event) {
	if !bytes.Contains(e.Params, []byte(`"type":"Document"`)) {
		return
	}
	type request struct {
		RequestID string `json:"requestId"`
		ErrorText string `json:"errorText"`
		Canceled  bool   `json:"canceled"`
		Request   struct {
			URL string `json:"url"`
		} `json:"request"`
		Response struct {
			Status int `json:"status"`
		} `json:"response"`
	}
	on(b, e, func(p request) {
		for _, f := range t.tab.main.all() {
			if f.load.loader != p.RequestID {
				continue
			}
			f.load.sent, f.load.netError = true, p.ErrorText
			f.load.status = max(f.load.status, p.Response.Status)
			f.load.target = cmp.Or(p.Request.URL, f.load.target)
			// Any other failure commits an error page.
			if p.Canceled || p.ErrorText == "net::ERR_ABORTED" {
				f.load.loader = ""
				f.abandoned(f.load.target)
			}
		}
	})
}

// abandoned explains a navigation that ended with no new page, where the reason is not plain.
func (f *Frame) abandoned(url string) {
	scheme, _, _ := strings.Cut(url, ":")
	switch {
	case scheme == "chrome-extension": // It goes on in a process of its own.
	case !IsWebScheme(scheme):
		f.tab.browser.report(warning("The page asked for a " + scheme + ": address, which only another program could open."))
	case f.load.status == 200:
		f.tab.downloadExpected = time.Now()
	}
}

// IsWebScheme reports whether the browser itself shows addresses of the scheme.
func IsWebScheme(scheme string) bool {
	return scheme == "http" || scheme == "https" || scheme == "about" || scheme == "blob" || scheme == "data" || scheme == "javascript"
}

func (b *Browser) navigationError(url, netError string) *fault.Error {
	if cause, ok := b.Journal.Cause(url); ok {
		if cause.Blocked {
			return fault.Errorf(fault.OriginBlocked, "%s is blocked: %s.", cause.Origin, strings.TrimSuffix(cause.Reason, ".")).
				WithHint("Only the operator can add an origin, with --allow-origin.")
		}
		netError = cause.Reason
	}
	const noCertificate = "No credential can give one. The operator can use --attach with a browser that has the certificate."
	hint, reason := "Check the address, and that its server is running.", fault.Reason("")
	switch {
	case strings.Contains(netError, "ERR_CACHE_MISS"):
		reason = fault.NothingRequested
		hint = "That page was the answer to a form, which is not sent again. Go back further and submit it anew, if that is safe."
	case strings.Contains(netError, "SSL_CLIENT_AUTH"):
		netError, hint = "the server demands a client certificate, and got none that it accepts ("+netError+")", noCertificate
	// Under TLS 1.3 the refusal follows the handshake, and the browser may find the connection closed before it reads why.
	case strings.Contains(netError, "ERR_SOCKET_NOT_CONNECTED") && strings.HasPrefix(url, "https:"):
		netError, hint = "the server hung up after the TLS handshake, as one does that demands a client certificate ("+netError+")", noCertificate
	case strings.Contains(netError, "ERR_CERT_"):
		hint = "For a test server with its own certificate, the operator can pass --ignore-https-errors."
	case strings.Contains(netError, "ERR_SSL_PROTOCOL"):
		hint = "If the server speaks plain HTTP, start the address with http://."
	case strings.Contains(netError, "ERR_UNSAFE_PORT"):
		hint = "Browsers refuse this port; serve the page on another."
	}
	address, _, _ := strings.Cut(url, "?")
	return fault.Errorf(fault.NavigationFailed,
		"%s did not load: %s.", cut.Chars(address, 200), cmp.Or(netError, "the browser shows an error page")).
		WithHint("%s", hint).Because(reason)
}

func (b *Browser) downloadChanged(e protocol.DownloadChange) {
	if !slices.ContainsFunc(b.events, func(event protocol.Event) bool { return event.DownloadID == e.ID }) {
		b.report(protocol.Event{Kind: protocol.EventDownload, DownloadID: e.ID})
	}
	if e.State == "in_progress" {
		b.downloads[e.ID] = time.Now()
	} else {
		delete(b.downloads, e.ID)
	}
	for _, tab := range b.tabs {
		tab.downloadExpected = time.Time{}
	}
}
