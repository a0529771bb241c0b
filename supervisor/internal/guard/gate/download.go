package gate

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/chromedp/cdproto/browser"
	cdproto "github.com/chromedp/cdproto/cdp"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// MaxDownloads bounds the number of a session's downloads. Later ones are cancelled.
	MaxDownloads = 200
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

// downloads is a port's list.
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
func (p *Port) SaveDownloads(folder *artifacts.Folder, maxBytes int64, redact func(string) string) error {
	params := browser.SetDownloadBehaviorParams{
		Behavior:         browser.SetDownloadBehaviorBehaviorAllowAndName,
		BrowserContextID: cdproto.BrowserContextID(p.context),
		EventsEnabled:    new(true),
	}
	var err error
	if p.sharesDownloads() {
		params.Behavior = browser.SetDownloadBehaviorBehaviorDefault
	} else if params.DownloadPath, err = folder.Dir(artifacts.IncomingDir); err != nil {
		params.Behavior = browser.SetDownloadBehaviorBehaviorDeny
	}
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	p.downloads = downloads{folder: folder, incoming: params.DownloadPath, redact: redact, limit: maxBytes, changed: make(chan struct{})}
	p.downloads.denied = err
	raw, _ := cdp.Marshal(params)
	p.gate.conn.Send("", browser.CommandSetDownloadBehavior, raw, func(r cdp.Reply) {
		// Left to itself, the browser might save files of any size in the user's own folder.
		if r.Err != nil && !p.sharesDownloads() {
			p.end(unguarded(browser.CommandSetDownloadBehavior))
		}
	})
	return err
}

// sharesDownloads reports whether the user downloads in the port's context too. The browser has one
// folder for a context, so files then stay where the user's go.
func (p *Port) sharesDownloads() bool { return p.gate.guest && p.context == "" }

// Downloads lists the downloads, counts those refused for their number, and returns a channel that
// is closed when one next begins or ends.
func (p *Port) Downloads() (list []Download, refused int, changed <-chan struct{}) {
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	for _, d := range p.downloads.list {
		list = append(list, d.Download)
	}
	return list, p.downloads.refused, p.downloads.changed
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
	for _, p := range g.allPorts() {
		// A tab that was given back is the user's again.
		if f := p.frames.byID[string(ev.FrameID)]; f != nil && (!p.sharesDownloads() || g.claims[f.tab].port == p) {
			p.addDownload(ev)
			return
		}
	}
	// The event does not name its context, and a download that nobody watches has no size limit.
	for _, p := range g.allPorts() {
		if !p.sharesDownloads() {
			p.cancelDownload(ev.GUID)
		}
	}
}

func (p *Port) addDownload(ev browser.EventDownloadWillBegin) {
	all := &p.downloads
	if all.folder == nil || len(all.list) >= MaxDownloads || p.life.Err() != nil {
		all.refused++
		p.cancelDownload(ev.GUID)
		return
	}
	name := ev.SuggestedFilename
	if len(name) > maxDownloadName {
		name = "download"
	}
	d := &download{Download: Download{ID: "d" + strconv.Itoa(len(all.list)+1), Name: name}, guid: ev.GUID, frame: string(ev.FrameID)}
	all.list = append(all.list, d)
	p.setState(d, InProgress)
}

func (g *Gate) downloadProgressed(ev browser.EventDownloadProgress) {
	for _, p := range g.allPorts() {
		if i := slices.IndexFunc(p.downloads.list, func(d *download) bool { return d.guid == ev.GUID }); i >= 0 {
			p.updateDownload(p.downloads.list[i], ev)
			return
		}
	}
	if ev.State == browser.DownloadProgressStateCompleted {
		// It was refused, but had ended before the browser heard.
		for _, p := range g.allPorts() {
			p.discard(ev.GUID)
		}
	}
}

func (p *Port) updateDownload(d *download, ev browser.EventDownloadProgress) {
	completed := ev.State == browser.DownloadProgressStateCompleted
	if d.State == InProgress && !d.saving {
		d.Bytes = int64(ev.ReceivedBytes)
		d.peak, d.sized = max(d.peak, d.Bytes, int64(ev.TotalBytes)), d.sized || ev.TotalBytes > 0
		switch tooLarge := p.downloads.tooLarge(d.peak); {
		case tooLarge != "":
			p.cancelDownload(d.guid)
			p.fail(d, TooLarge, tooLarge)
		case completed && p.sharesDownloads():
			d.Path = ev.FilePath
			p.setState(d, Completed)
		case completed:
			d.saving = true
			p.running.Go(func() { p.save(d) })
		case ev.State == browser.DownloadProgressStateCanceled:
			d.saving = true
			p.running.Go(func() { p.explain(d) })
		}
	}
	if completed && !d.saving {
		p.discard(d.guid)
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
func (p *Port) save(d *download) {
	all := &p.downloads
	path, err := all.folder.Adopt(filepath.Join(all.incoming, d.guid), artifacts.DownloadsDir, all.redact(d.Name))
	if err != nil {
		_ = os.Remove(filepath.Join(all.incoming, filepath.Base(d.guid)))
	}
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	if d.Path = path; err != nil {
		p.fail(d, Cancelled, err.Error())
	} else {
		p.setState(d, Completed)
	}
}

func (p *Port) discard(guid string) {
	if dir := p.downloads.incoming; dir != "" {
		p.running.Go(func() { _ = os.Remove(filepath.Join(dir, filepath.Base(guid))) })
	}
}

func (p *Port) setState(d *download, state string) {
	d.State = state
	close(p.downloads.changed)
	p.downloads.changed = make(chan struct{})
	p.out.notify(protocol.GateDownload, protocol.DownloadChange{ID: d.ID, FrameID: d.frame, State: state})
}

func (p *Port) cancelDownload(guid string) {
	cdp.Post(p.gate.session(""), browser.CancelDownload,
		browser.CancelDownloadParams{GUID: guid, BrowserContextID: cdproto.BrowserContextID(p.context)})
}

func (p *Port) cancelDownloads() {
	for _, d := range p.downloads.list {
		if d.State == InProgress && !d.saving && !p.sharesDownloads() {
			p.cancelDownload(d.guid)
			p.fail(d, Cancelled, causeClosed)
		}
	}
}

func (p *Port) removePartialDownloads() {
	if p.downloads.incoming != "" {
		_ = os.RemoveAll(p.downloads.incoming)
	}
}
