package extract

import (
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// Fields reads the fields of tab_extract_structured. One that matches nothing in the frame is looked
// for in all the frames inside it.
func (e *Extractor) Fields(ctx context.Context, args protocol.FieldsArgs) ([]protocol.FieldMatches, error) {
	return page.Read(ctx, e.browser, func(ctx context.Context, tab *page.Tab) ([]protocol.FieldMatches, error) {
		root, err := tab.Frame(args.FrameID)
		if err != nil {
			return nil, err
		}
		all := make([]protocol.FieldMatches, len(args.Fields))
		settled := make([]bool, len(args.Fields))
		most := protocol.MaxFieldMatches
		var refusal error // EachDocument makes only a gap of an inner frame's
		gaps, err := locate.EachDocument(ctx, root, func(ctx context.Context, doc *page.Document) error {
			var open []int
			var fields []protocol.Field
			for i, field := range args.Fields {
				if !settled[i] {
					open, fields = append(open, i), append(fields, field)
				}
			}
			if len(open) == 0 {
				return nil
			}
			found, err := page.Call(ctx, doc, inject.ReadFields(fields, most, protocol.MaxFieldChars))
			if fault.HasCode(err, fault.SensitiveValue) {
				refusal = err
			}
			for n, got := range found {
				sum := &all[open[n]]
				for _, match := range got.Matches {
					match.URL = doc.Frame.URL()
					sum.Matches = append(sum.Matches, match)
				}
				sum.Count, sum.Hidden, most = sum.Count+got.Count, sum.Hidden+got.Hidden, most-got.Count
				settled[open[n]] = doc.Frame == root && got.Count > 0
			}
			return err
		})
		if err == nil {
			err = refusal
		}
		if err == nil && slices.Contains(settled, false) {
			err = gaps.RequireNone(fault.PageUnresponsive)
		}
		return all, err
	})
}
