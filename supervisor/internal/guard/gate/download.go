package gate

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/chromedp/cdproto/browser"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// maxDownloads bounds the number of a session's downloads. Later ones are cancelled.
	maxDownloads = 200
	// maxFullDownloads bounds their bytes together, as a multiple of the limit for one.
	maxFullDownloads = 4
	// maxDownloadName bounds the name that a site suggests, in bytes.
	maxDownloadName = 1024
)

// The states of a Download.
const (
	InProgress = "in_progress"
	Completed  = "completed"
	Cancelled  = "cancelled"
	TooLarge   = "too_large"
)

// Download is a file that one of the session's pages began to save.
type Download struct {
	ID    string `json:"download_id"`
	Name  string `json:"name"`
	State string `json:"state"`
	Bytes int64  `json:"bytes"`
	Path  string `json:"path,omitempty"`  // once completed
	Cause string `json:"cause,omitempty"` // once it has ended otherwise
}

type download struct {
	Download
	guid, frame string
	saving      bool  // the browser is done with it
	peak        int64 // the most bytes that it has had, or was said to have
	sized       bool  // the server said how many
}

// downloads is a worker's list.
type downloads struct {
	folder   *artifacts.Folder
	incoming string // where the browser writes, under names of its own
	denied   error  // why there is no such folder
	redact   func(string) string
	limit    int64
	list     []*download
	refused  int
	changed  chan struct{}
}

// SaveDownloads lets the context download files of up to maxBytes; redact is applied to the names
// that sites suggest. If the folder cannot be made, downloads are denied and the error says why.
func (w *WorkerConn) SaveDownloads(folder *artifacts.Folder, maxBytes int64, redact func(string) string) error {
	params := browser.SetDownloadBehaviorParams{
		Behavior:         browser.SetDownloadBehaviorBehaviorAllowAndName,
		BrowserContextID: w.context,
		EventsEnabled:    new(true),
	}
	var err error
	if w.inUsersContext() {
		// The browser has one folder for a context, so files stay where the user's go.
		params.Behavior = browser.SetDownloadBehaviorBehaviorDefault
	} else if params.DownloadPath, err = folder.Dir(artifacts.IncomingDir); err != nil {
		params.Behavior = browser.SetDownloadBehaviorBehaviorDeny
	}
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	w.downloads = downloads{folder: folder, incoming: params.DownloadPath, redact: redact, limit: maxBytes, changed: make(chan struct{})}
	w.downloads.denied = err
	raw, _ := cdp.Marshal(params)
	w.gate.conn.Send("", browser.CommandSetDownloadBehavior, raw, func(r cdp.Reply) {
		// Left to itself, the browser might save files of any size in the user's own folder.
		if r.Err != nil && !w.inUsersContext() {
			w.end(unguarded(browser.CommandSetDownloadBehavior))
		}
	})
	return err
}

// Downloads lists the downloads, counts those refused for their number, and returns a channel that
// is closed when one next begins or ends.
func (w *WorkerConn) Downloads() (list []Download, refused int, changed <-chan struct{}) {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	for _, d := range w.downloads.list {
		list = append(list, d.Download)
	}
	return list, w.downloads.refused, w.downloads.changed
}

func (g *Gate) downloadEvent(e cdp.Event) {
	switch e.Method {
	case "Browser.downloadWillBegin":
		if ev, err := cdp.Decode[browser.EventDownloadWillBegin](e); err == nil {
			g.downloadBegan(ev)
		}
	case "Browser.downloadProgress":
		if ev, err := cdp.Decode[browser.EventDownloadProgress](e); err == nil {
			g.downloadProgressed(ev)
		}
	}
}

func (g *Gate) downloadBegan(ev browser.EventDownloadWillBegin) {
	for _, w := range g.allWorkers() {
		// A tab that was given back is the user's again.
		if f := w.frames.byID[string(ev.FrameID)]; f != nil && (!w.inUsersContext() || g.tabOwners[f.tab].worker == w) {
			w.addDownload(ev)
			return
		}
	}
	// The event does not name its context, and a download that nobody watches has no size limit.
	for _, w := range g.allWorkers() {
		if !w.inUsersContext() {
			w.cancelDownload(ev.GUID)
		}
	}
}

func (w *WorkerConn) addDownload(ev browser.EventDownloadWillBegin) {
	all := &w.downloads
	if all.folder == nil || len(all.list) >= maxDownloads || w.life.Err() != nil {
		all.refused++
		w.cancelDownload(ev.GUID)
		return
	}
	name := ev.SuggestedFilename
	if len(name) > maxDownloadName {
		name = "download"
	}
	d := &download{Download: Download{ID: "d" + strconv.Itoa(len(all.list)+1), Name: name}, guid: ev.GUID, frame: string(ev.FrameID)}
	all.list = append(all.list, d)
	w.setState(d, InProgress)
}

func (g *Gate) downloadProgressed(ev browser.EventDownloadProgress) {
	for _, w := range g.allWorkers() {
		if i := slices.IndexFunc(w.downloads.list, func(d *download) bool { return d.guid == ev.GUID }); i >= 0 {
			w.updateDownload(w.downloads.list[i], ev)
			return
		}
	}
	if ev.State == browser.DownloadProgressStateCompleted {
		// It was refused, but had ended before the browser heard.
		for _, w := range g.allWorkers() {
			w.discard(ev.GUID)
		}
	}
}

func (w *WorkerConn) updateDownload(d *download, ev browser.EventDownloadProgress) {
	completed := ev.State == browser.DownloadProgressStateCompleted
	if d.State == InProgress && !d.saving {
		d.Bytes = int64(ev.ReceivedBytes)
		d.peak, d.sized = max(d.peak, d.Bytes, int64(ev.TotalBytes)), d.sized || ev.TotalBytes > 0
		switch tooLarge := w.downloads.tooLarge(d.peak); {
		case tooLarge != "":
			w.cancelDownload(d.guid)
			w.fail(d, TooLarge, tooLarge)
		case completed && w.inUsersContext():
			d.Path = ev.FilePath
			w.setState(d, Completed)
		case completed:
			d.saving = true
			w.running.Go(func() { w.save(d) })
		case ev.State == browser.DownloadProgressStateCanceled:
			d.saving = true
			w.running.Go(func() { w.explain(d) })
		}
	}
	if completed && !d.saving {
		w.discard(d.guid)
	}
}

func (all *downloads) bytes() (total int64) {
	for _, d := range all.list {
		if d.State == InProgress || d.State == Completed {
			total += d.Bytes
		}
	}
	return total
}

// save names a finished file, before anyone hears that it is complete.
func (w *WorkerConn) save(d *download) {
	all := &w.downloads
	path, err := all.folder.Adopt(filepath.Join(all.incoming, d.guid), artifacts.DownloadsDir, all.redact(d.Name))
	if err != nil {
		_ = os.Remove(filepath.Join(all.incoming, filepath.Base(d.guid)))
	}
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	if d.Path = path; err != nil {
		w.fail(d, Cancelled, err.Error())
	} else {
		w.setState(d, Completed)
	}
}

func (w *WorkerConn) discard(guid string) {
	if dir := w.downloads.incoming; dir != "" {
		w.running.Go(func() { _ = os.Remove(filepath.Join(dir, filepath.Base(guid))) })
	}
}

func (w *WorkerConn) setState(d *download, state string) {
	d.State = state
	close(w.downloads.changed)
	w.downloads.changed = make(chan struct{})
	w.out.notify(protocol.GateDownload, protocol.DownloadChange{ID: d.ID, FrameID: d.frame, State: state})
}

func (w *WorkerConn) cancelDownload(guid string) {
	cdp.Post(w.gate.session(""), browser.CancelDownload, browser.CancelDownloadParams{GUID: guid, BrowserContextID: w.context})
}

func (w *WorkerConn) cancelDownloads() {
	for _, d := range w.downloads.list {
		if d.State == InProgress && !d.saving && !w.inUsersContext() {
			w.cancelDownload(d.guid)
			w.fail(d, Cancelled, causeClosed)
		}
	}
}

func (w *WorkerConn) removePartialDownloads() {
	if w.downloads.incoming != "" {
		_ = os.RemoveAll(w.downloads.incoming)
	}
}
