package action

import (
	"cmp"
	"context"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// maxStandIns bounds the controls among which a renamed one is looked for.
const maxStandIns = 500

// StandIns lists none unless the target is missing.
func (a *Actor) StandIns(ctx context.Context, args protocol.StandInArgs) ([]protocol.StandIn, error) {
	use := cmp.Or(map[string]inject.Use{
		"fill": inject.UseFill, "type": inject.UseFill, "select": inject.UseSelect, "check": inject.UseCheck,
		"upload": inject.UseUpload, "upload_chooser": inject.UseUpload,
	}[args.Action], inject.UseAny)
	return page.Read(ctx, a.browser, func(ctx context.Context, tab *page.Tab) (all []protocol.StandIn, _ error) {
		matches, err := locate.Match(ctx, tab.Main(), protocol.Element{Target: args.Target}, use, 0)
		if err != nil || matches.Count > 0 {
			return nil, err
		}
		_, err = locate.EachDocument(ctx, tab.Main(), func(ctx context.Context, doc *page.Document) error {
			found, err := page.Call(ctx, doc, inject.StandIns(args.Target, use, append([]string{}, args.Others...), maxStandIns))
			all = append(all, found...)
			return err
		})
		if len(all) > maxStandIns {
			return nil, err
		}
		return all, err
	})
}
