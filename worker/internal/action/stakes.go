package action

import (
	"context"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// Stakes reads those of a click on the target, or with none those of the whole page.
func (a *Actor) Stakes(ctx context.Context, target string) (protocol.PageStakes, error) {
	return observe.Read(ctx, a.browser, func(ctx context.Context, tab *page.Tab) (protocol.PageStakes, error) {
		if target == "" {
			doc, err := tab.Main().Revealed(ctx)
			if err != nil {
				return protocol.PageStakes{}, err
			}
			return page.Call[protocol.PageStakes](ctx, doc, "submissionOf")
		}
		subject, err := observe.Locate(ctx, tab.Main(), protocol.Element{Target: target}, observe.UseAny)
		if err != nil {
			return protocol.PageStakes{}, err
		}
		return page.Call[protocol.PageStakes](ctx, subject.Doc, "submissionOfSubject", subject)
	})
}
