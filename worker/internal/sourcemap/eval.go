package sourcemap

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// In development webpack may run each module by eval, under an address of this scheme. The module's map is then
// in a string inside the bundle, just before that address.
const evalScheme = "webpack-internal:"

// maxBundles bounds the latest scripts that are searched for a module.
const maxBundles = 30

func (m Mapper) evalModule(ctx context.Context, address string) *file {
	f, _ := m.files.find(fmt.Sprint(address, " ", m.at), m.at)
	if f == nil || f.settled {
		return f
	}
	searched := true
	for _, script := range m.files.latestScripts(m.at) {
		bundle := m.file(ctx, script, "")
		if bundle == nil {
			continue
		}
		searched = searched && bundle.settled
		for _, line := range bundle.lines {
			if before, _, found := strings.Cut(line, `\n//# sourceURL=`+address+`\n`); found {
				_, mapURL := cutMapComment(before)
				f.settled = true
				_ = m.read(ctx, f, Load{URL: address, MapURL: mapURL}, false) // Without a map it stays unmapped.
				m.files.hold(f)
				return f
			}
		}
	}
	f.settled = searched
	return f
}

// latestScripts are newest first, so that a hot update comes before the bundle that it patches.
func (f *Files) latestScripts(at Version) (urls []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, loaded := range slices.Backward(f.order) {
		address, _, _ := strings.Cut(loaded.load.URL, "?")
		if loaded.since <= at && loaded.load.Text != nil && path.Ext(address) == ".js" && len(urls) < maxBundles {
			urls = append(urls, loaded.load.URL)
		}
	}
	return urls
}
