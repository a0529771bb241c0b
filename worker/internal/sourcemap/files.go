package sourcemap

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// maxFiles bounds the loads of scripts and style sheets that are remembered.
	maxFiles = 5000
	// maxHeldBytes bounds the parsed maps and their scripts. The oldest are read again when they are next needed.
	maxHeldBytes = 192 << 20
)

// Load is one load of a script or style sheet by a page.
type Load struct {
	URL string
	// Validator tells one build of the file from another: its ETag or date. MapURL is its SourceMap header.
	Validator, MapURL string
	// Text returns what the page got, while the browser still has it.
	Text func(context.Context) (string, error)
}

// Version is a moment in the history of Files. An address may have had other content before and after.
type Version int

// Files knows which files a session's pages have loaded, and keeps their maps. The zero value is ready. Its methods
// are safe for concurrent use, but only one of its Mappers may be at work at a time.
type Files struct {
	mu       sync.Mutex
	version  Version
	byURL    map[string][]*file // oldest first
	order    []*file
	asked    map[string]bool // by Mappers
	fetching string          // by the Mapper at work
	claimed  bool            // its request has been seen

	// These belong to the Mapper at work.
	held, unreachable []*file
	heldBytes         int
}

// file is one content of an address.
type file struct {
	load  Load // guarded by Files.mu
	since Version

	// These belong to the Mapper at work.
	parsed      *sourceMap
	lines       []string // of the script, to find its functions in
	size        int
	settled     bool // parsed, or known to have no usable map
	unreachable bool
	retryAt     time.Time
	names       map[named]string // what originalName has found
}

// Loaded notes a load. It reads nothing.
func (f *Files) Loaded(load Load) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if all := f.byURL[load.URL]; len(all) > 0 && load.Validator != "" && all[len(all)-1].load.Validator == load.Validator {
		all[len(all)-1].load = load
		return
	}
	f.version++
	f.add(&file{load: load, since: f.version})
}

func (f *Files) add(added *file) {
	if f.byURL == nil {
		f.byURL = map[string][]*file{}
	}
	f.byURL[added.load.URL], f.order = append(f.byURL[added.load.URL], added), append(f.order, added)
	if len(f.order) > maxFiles {
		url := f.order[0].load.URL
		if f.byURL[url] = slices.Delete(f.byURL[url], 0, 1); len(f.byURL[url]) == 0 {
			delete(f.byURL, url)
		}
		f.order[0], f.order = nil, f.order[1:]
	}
}

// Now is the present version.
func (f *Files) Now() Version {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.version
}

// find returns what the address held at a version, or nil if that is no longer known.
func (f *Files) find(url string, at Version) (*file, Load) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.byURL[url]) == 0 {
		f.add(&file{load: Load{URL: url}}) // The page had it before we were there.
	}
	for _, found := range slices.Backward(f.byURL[url]) {
		if found.since <= at {
			return found, found.load
		}
	}
	return nil, Load{}
}

func (f *Files) hold(kept *file) {
	f.held, f.heldBytes = append(f.held, kept), f.heldBytes+kept.size
	for f.heldBytes > maxHeldBytes && len(f.held) > 1 || len(f.held) > maxFiles {
		old := f.held[0]
		f.held, f.heldBytes = f.held[1:], f.heldBytes-old.size
		old.parsed, old.lines, old.names, old.settled = nil, nil, nil, false
	}
}

// Retry lets Mappers try again what could not be fetched. It is for the start of a call, so that one call tries once.
func (f *Files) Retry() {
	for _, failed := range f.unreachable {
		failed.unreachable = false
	}
	f.unreachable = nil
}

// beginFetch notes that a Mapper's request for the address is under way.
func (f *Files) beginFetch(url string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.asked == nil || len(f.asked) >= maxFiles {
		f.asked = map[string]bool{}
	}
	f.asked[url], f.fetching, f.claimed = true, url, false
}

func (f *Files) endFetch() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.fetching = ""
}

// Claim reports whether a GET that is starting is a Mapper's and not the page's. That is the first one for the
// address, and those by which a service worker passes it on.
func (f *Files) Claim(url string, byWorker bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if url != f.fetching || f.claimed && !byWorker {
		return false
	}
	f.claimed = f.claimed || !byWorker
	return true
}

// Asked reports whether a Mapper has ever fetched the address.
func (f *Files) Asked(url string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.asked[url]
}
