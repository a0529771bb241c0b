package page

import (
	"context"
	"errors"

	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/sourcemap"
)

// Sources leads from positions in the document's scripts and style sheets to their sources.
func (d *Document) Sources() sourcemap.Mapper {
	files := &d.Frame.tab.browser.Journal.Files
	return files.Mapper(files.Now(), d.fetchFile)
}

var errOutOfReach = errors.New("no page may fetch that")

// fetchFile keeps to the origin of the file whose map is wanted and to those that are allowed, since not every
// session has a proxy to refuse the rest.
func (d *Document) fetchFile(ctx context.Context, url, file string, limit int) (sourcemap.Response, error) {
	b := d.Frame.tab.browser
	origin, _ := policy.OriginOf(url)
	own, _ := policy.OriginOf(file)
	if origin != own && !locked(b, func() bool { return b.mayOpen(url) }) {
		return sourcemap.Response{}, errOutOfReach
	}
	ctx, stop := d.Frame.tab.Watch(ctx)
	defer stop()
	got, err := Call(ctx, d, inject.FetchFile(url, limit, int(sourcemap.Patience.Milliseconds())))
	return sourcemap.Response{Status: got.Status, URL: got.Reached, Text: got.Text, Validator: got.Validator, MapURL: got.MapURL}, err
}
