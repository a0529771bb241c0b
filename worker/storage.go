package worker

import (
	"context"
	"errors"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// storage leaves cookies to the supervisor, so that no worker sees those that a page cannot.
func (w *worker) storage(ctx context.Context, args protocol.StorageArgs) (protocol.Stored, error) {
	kinds := slices.DeleteFunc([]string{protocol.StorageLocal, protocol.StorageSession}, func(kind string) bool { return !args.Covers(kind) })
	return page.Read(ctx, w.browser, func(ctx context.Context, tab *page.Tab) (protocol.Stored, error) {
		stored, err := page.CallIn(ctx, tab.Main().Document, inject.UseStorage(args.Action, kinds, args.Name, args.Value))
		if args.Action != "list" && errors.Is(err, page.ErrDocumentGone) {
			err = fault.Errorf(fault.ActionFailed, "The page was replaced just as its storage was changed.").
				WithHint("List it before you repeat this.")
		}
		return stored, err
	})
}
