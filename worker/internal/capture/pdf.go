package capture

import (
	"context"
	"slices"

	cdpio "github.com/chromedp/cdproto/io"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const pdfChunkBytes = 1 << 20

// PDF serves tab_pdf.
func (c Camera) PDF(ctx context.Context, args protocol.PDFArgs) (protocol.PDF, error) {
	params := cdppage.PrintToPDFParams{
		PaperWidth: 210 / 25.4, PaperHeight: 297 / 25.4, Landscape: &args.Landscape, PrintBackground: new(true),
		// Tags would carry names and descriptions that are not drawn, and so not searched for secrets.
		GenerateTaggedPDF: new(false), TransferMode: "ReturnAsStream",
	}
	if args.Format == "Letter" {
		params.PaperWidth, params.PaperHeight = 8.5, 11
	}
	return retrySpoiled(func(unstable frameSet) (protocol.PDF, error) {
		tab, err := page.Read(ctx, c.Browser, func(ctx context.Context, tab *page.Tab) (*page.Tab, error) {
			_, err := tab.Main().Prepared(ctx)
			return tab, err
		})
		if err != nil {
			return protocol.PDF{}, err
		}
		limit := protocol.CaptureTimeouts * c.Browser.Settings().Timeout
		ctx, cancel := context.WithTimeoutCause(ctx, limit, fault.Errorf(fault.PDFTimeout, "The PDF was not ready within %s.", limit).
			WithHint("Print a shorter page, or raise --timeout-ms; tab_navigate recovers a page that hangs."))
		defer cancel()
		ctx, stop := tab.Watch(ctx)
		defer stop()
		m := mask{host: c.Host, tab: tab, print: true, unstable: unstable}
		data, err := m.during(ctx, func() ([]byte, error) {
			printed, err := cdp.Call(ctx, tab.Session(), cdppage.PrintToPDF, params)
			if err != nil {
				return nil, refused(err, "PDF")
			}
			return readStream(ctx, tab.Session(), printed.Stream)
		})
		if err != nil {
			return protocol.PDF{}, err
		}
		return protocol.PDF{Data: data, BlankFrames: m.blanked, Unprinted: m.unprinted(ctx)}, nil
	})
}

// unprinted lists the frames that were cleared, but that this browser cannot print.
func (m *mask) unprinted(ctx context.Context) (names []string) {
	if prints, err := page.Call(ctx, m.masked[m.tab.Main()], inject.PrintsOtherProcesses()); prints || err != nil {
		return nil
	}
	for _, frame := range m.tab.Main().Frames() {
		leavesProcess := frame.Parent() != nil && !m.sharesProcess(frame) && m.sharesProcess(frame.Parent())
		if leavesProcess && !slices.Contains(m.blanked, frame.Name()) && locate.IsShown(ctx, frame) {
			names = append(names, frame.Name())
		}
	}
	return names
}

func readStream(ctx context.Context, session cdp.Session, stream cdpio.StreamHandle) ([]byte, error) {
	defer cdp.Post(session, cdpio.Close, cdpio.CloseParams{Handle: stream})
	var pdf []byte
	for {
		chunk, err := cdp.Call(ctx, session, cdpio.Read, cdpio.ReadParams{Handle: stream, Size: pdfChunkBytes})
		if err != nil {
			return nil, refused(err, "PDF")
		}
		if pdf = append(pdf, chunk.Data...); len(pdf) > protocol.MaxPDFBytes {
			return nil, fault.Errorf(fault.CaptureTooLarge, "The PDF is over %d MiB.", protocol.MaxPDFBytes>>20).
				WithHint("Print a shorter page, or use tab_extract.")
		}
		if chunk.EOF {
			return pdf, nil
		}
	}
}
