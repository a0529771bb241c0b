package page

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/journal"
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

// pageOf is a journal.Pages. A file is fetched by a page of the origin that used it, and by no other.
func (b *Browser) pageOf(from string) sourcemap.Fetch {
	origins := strings.Split(from, " ")
	if locked(b, func() bool { return b.readPolicy().Restricted() && !slices.ContainsFunc(origins, b.mayOpen) }) {
		return nil
	}
	return func(ctx context.Context, url, file string, limit int) (sourcemap.Response, error) {
		for _, tab := range locked(b, func() []*Tab { return slices.Clone(b.tabs) }) {
			for _, doc := range tab.Documents() {
				if origin, _ := policy.OriginOf(doc.Frame.URL()); slices.Contains(origins, origin.String()) {
					return doc.fetchFile(ctx, url, file, limit)
				}
			}
		}
		return sourcemap.Response{}, errOutOfReach
	}
}

// whileAnswering returns a context that ends when the active tab cannot answer. The journal then makes do with what it has.
func (b *Browser) whileAnswering(ctx context.Context) (context.Context, func()) {
	tab, err := b.Active()
	if err != nil {
		return ctx, func() {}
	}
	ctx, stopWatch := tab.Watch(ctx)
	ctx, stop := tab.UntilLeaving(ctx, nil, 0)
	return ctx, func() {
		stop()
		stopWatch()
	}
}

// AddCauses says in the events of failures which of the app's code they came from.
func (b *Browser) AddCauses(ctx context.Context, events []protocol.Event) []protocol.Event {
	if !slices.ContainsFunc(events, journal.NeedsCause) {
		return events
	}
	ctx, stop := b.whileAnswering(ctx)
	defer stop()
	return b.Journal.AddCauses(ctx, b.pageOf, events)
}

// Console lists the journal's messages.
func (b *Browser) Console(ctx context.Context, args protocol.JournalArgs) (protocol.Listing[protocol.Message], error) {
	ctx, stop := b.whileAnswering(ctx)
	defer stop()
	return b.Journal.MessagesInSource(ctx, b.pageOf, args.After), nil
}

// Exchange returns all that the journal has of one request.
func (b *Browser) Exchange(ctx context.Context, id int) (protocol.ExchangeDetail, error) {
	ctx, stop := b.whileAnswering(ctx)
	defer stop()
	return b.Journal.Exchange(ctx, b.pageOf, id)
}
