package action

import (
	"context"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// Stakes reads those of a click on the target, or with none those of the whole page.
func (a *Actor) Stakes(ctx context.Context, target string) (protocol.PageStakes, error) {
	return page.Read(ctx, a.browser, func(ctx context.Context, tab *page.Tab) (protocol.PageStakes, error) {
		if target == "" {
			return page.CallIn(ctx, tab.Main().Prepared, inject.SubmissionOf(inject.Node{}))
		}
		subject, err := locate.One(ctx, tab.Main(), protocol.Element{Target: target}, inject.UseAny)
		if err != nil {
			return protocol.PageStakes{}, err
		}
		return page.Call(ctx, subject.Doc, inject.SubmissionOfSubject(subject.ID))
	})
}
