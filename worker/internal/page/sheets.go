package page

import (
	"context"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"

	"github.com/tabrein/tabrein/cdp"
)

// maxSheets bounds the style sheets of one process whose origin is known.
const maxSheets = 10_000

// Sheets are style sheets by their ids.
type Sheets map[cdproto.StyleSheetID]*css.StyleSheetHeader

// WithStyles lets read ask the browser about the document's style rules. That slows every change of the
// page's DOM, so it is switched on only for that time.
func (d *Document) WithStyles(ctx context.Context, read func(Sheets) error) error {
	b := d.Frame.tab.browser
	b.update(func() { b.sheets = Sheets{} })
	defer cdp.Post(d.Session, dom.Disable, cdproto.Empty{})
	defer cdp.Post(d.Session, css.Disable, cdproto.Empty{})
	cdp.Post(d.Session, dom.GetDocument, dom.GetDocumentParams{})
	_, err := cdp.Call(ctx, d.Session, css.Enable, cdproto.Empty{})
	var sheets Sheets
	b.update(func() { sheets, b.sheets = b.sheets, nil })
	if err != nil {
		return asGone(err)
	}
	return asGone(read(sheets))
}

func (b *Browser) sheetAdded(e css.EventStyleSheetAdded) {
	if b.sheets != nil && e.Header != nil && len(b.sheets) < maxSheets {
		b.sheets[e.Header.StyleSheetID] = e.Header
	}
}
