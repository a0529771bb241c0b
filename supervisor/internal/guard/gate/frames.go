package gate

import (
	"maps"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/policy"
)

const (
	// maxGoneFrames is how many removed frames a worker remembers, for replies that were read from them.
	maxGoneFrames = 4096
	// maxFrameDepth bounds a walk to the top frame.
	maxFrameDepth = 1024
	// maxFrameURL is the longest URL that is kept whole. Only its scheme and origin are ever judged.
	maxFrameURL = 2048
)

// frame is what the browser last said of a frame.
type frame struct {
	parent, tab string
	url         string
	hostURL     string // the latest that named a host, whose origin a blank document may have kept
	documents   int    // counts navigations
	gone        bool
}

// frames is a worker's frame table.
type frames struct {
	byID    map[string]*frame
	gone    []string        // oldest first
	visited map[string]bool // origins
	// showedOwnPage says that a frame has shown a page which is part of an app, not of the web.
	showedOwnPage bool
}

type frameInfo struct {
	ID       string `json:"id"`
	ParentID string `json:"parentId"`
	URL      string `json:"url"`
}

type frameTree struct {
	Frame    frameInfo   `json:"frame"`
	Children []frameTree `json:"childFrames"`
}

func (t *frames) ensure(id, parent, tab string) *frame {
	f := t.byID[id]
	if f == nil {
		f = &frame{tab: tab, url: "about:blank"}
		t.byID[id] = f
	}
	f.gone = false
	if parent != "" && id != tab {
		f.parent = parent
	}
	return f
}

func (t *frames) record(info frameInfo, tab string) *frame {
	f := t.ensure(info.ID, info.ParentID, tab)
	// A frame that has loaded nothing yet has no URL, or a bare colon.
	if len(info.URL) > 1 {
		f.url = boundedURL(info.URL)
		if policy.NamesHost(f.url) {
			f.hostURL = f.url
		}
		t.visit(f.url)
		t.showedOwnPage = t.showedOwnPage || policy.IsAppPage(f.url)
	}
	return f
}

// boundedURL bounds a URL without changing its origin, which a cut within a long user name would do.
func boundedURL(url string) string {
	if len(url) <= maxFrameURL {
		return url
	}
	if origin, ok := policy.OriginOf(url); ok {
		return origin.String() + "/"
	}
	if policy.NamesHost(url) {
		return "http://"
	}
	return strings.Clone(url[:maxFrameURL])
}

func (t *frames) merge(tree frameTree, tab string) {
	t.record(tree.Frame, tab)
	for _, child := range tree.Children {
		t.merge(child, tab)
	}
}

// retire marks a frame as gone, with those below it: another process's go unannounced.
func (t *frames) retire(id string) {
	f := t.byID[id]
	if f == nil || f.gone {
		return
	}
	f.gone = true
	t.retireChildren(id)
	if t.gone = append(t.gone, id); len(t.gone) > maxGoneFrames {
		if oldest := t.byID[t.gone[0]]; oldest != nil && oldest.gone {
			delete(t.byID, t.gone[0])
		}
		t.gone = t.gone[1:]
	}
}

func (t *frames) retireChildren(parent string) {
	for id, f := range t.byID {
		if !f.gone && f.parent == parent {
			t.retire(id)
		}
	}
}

func (t *frames) retireTab(tab string) {
	for id, f := range t.byID {
		if f.tab == tab {
			t.retire(id)
		}
	}
}

func (a *attachment) trackFrames(e cdp.Event) {
	if e.Method != "Page.frameAttached" && e.Method != "Page.frameNavigated" && e.Method != "Page.frameDetached" {
		return
	}
	ev, err := cdp.Decode[struct {
		Frame    frameInfo `json:"frame"`
		FrameID  string    `json:"frameId"`
		ParentID string    `json:"parentFrameId"`
		Reason   string    `json:"reason"`
	}](e)
	table := &a.worker.frames
	switch {
	case err != nil:
		a.worker.end(err) // The table can no longer be trusted.
	case e.Method == "Page.frameAttached":
		table.ensure(ev.FrameID, ev.ParentID, a.tab)
	case e.Method == "Page.frameNavigated":
		table.record(ev.Frame, a.tab).documents++
		table.retireChildren(ev.Frame.ID)
	case ev.Reason != "swap":
		table.retire(ev.FrameID)
	}
}

// locate returns the URL that speaks for a frame, which is its parent's if it has no origin of its
// own, and the URL of its top page.
func (t *frames) locate(id string) (own, top string, known bool) {
	for range maxFrameDepth {
		f := t.byID[id]
		if f == nil {
			break
		}
		if own == "" && (policy.NamesHost(f.url) || id == f.tab) {
			own = f.url
		}
		if id == f.tab {
			return own, f.url, true
		}
		id = f.parent
	}
	return "", "", false
}

// MayShow decides whether the content of the document at url may leave the supervisor.
func MayShow(p policy.Policy, url string) policy.Decision {
	if url == "chrome-error://chromewebdata/" {
		return policy.Decision{Allow: true, Reason: "the browser's error page holds nothing of the site"}
	}
	return p.MayRead(url)
}

// ShowedAppPage reports whether the worker has held a page that is part of an app.
func (w *WorkerConn) ShowedAppPage() bool {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	return w.policy.App && w.frames.showedOwnPage
}

// MayRead decides, by the browser's own events, whether content from all these frames may be released.
func (w *WorkerConn) MayRead(frameIDs []string) policy.Decision {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	return w.mayRead(frameIDs...)
}

func (w *WorkerConn) mayRead(frameIDs ...string) policy.Decision {
	reach := w.callPolicy()
	for _, id := range frameIDs {
		own, top, known := w.frames.locate(id)
		if !known {
			return policy.Decision{Reason: "the browser has not said where one of the frames is"}
		}
		if !reach.Restricted() {
			own = top // Whatever its host, it is allowed.
		}
		for _, url := range []string{top, own} {
			if decision := MayShow(reach, url); !decision.Allow {
				return decision
			}
		}
	}
	return policy.Decision{Allow: true}
}

// maxVisitedOrigins is how many origins a worker remembers of its documents.
const maxVisitedOrigins = 1024

// Origins lists, in order, the origins that the worker's frames have shown.
func (w *WorkerConn) Origins() []string {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	return slices.Sorted(maps.Keys(w.frames.visited))
}

func (t *frames) visit(url string) {
	if origin, ok := policy.OriginOf(url); ok && len(t.visited) < maxVisitedOrigins {
		t.visited[origin.String()] = true
	}
}
