package snapshot

import (
	"context"

	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// searchEditors goes on with a search that has found nothing, in the lines that code editors have not drawn.
func (s *search) searchEditors(ctx context.Context, docs []*page.Document) error {
	for _, doc := range docs {
		if s.isOver() || s.scrolls == 0 {
			break
		}
		outcome, err := page.Call(ctx, doc, inject.ScrollEditorsTo(s.args.Text, s.scopeIn(doc)))
		if err == nil && outcome.Found {
			err = s.look(ctx, doc)
		}
		if err != nil {
			return err
		}
		s.found.LimitReached = outcome.Cut
	}
	return nil
}
