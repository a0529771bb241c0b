package page

import (
	"context"
	"strings"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
)

// noticeBinding is the function in our world by which a script speaks unasked. Unlike the answer to
// a call, a notice needs no round trip beforehand, and is on its way before the page can leave.
const noticeBinding = "tabreinNotice"

func (b *Browser) noticed(t *target, e runtime.EventBindingCalled) {
	for _, f := range t.tab.main.all() {
		switch d := f.doc; {
		case d == nil || d.Session != t.session || d.context != e.ExecutionContextID:
		case e.Name == writeBinding:
			b.writeBegun(d, e.Payload)
		case e.Name == desktopBinding:
			b.askedOfDesktop(d, e.Payload)
		case e.Name == noticeBinding && strings.HasPrefix(e.Payload, alertNotice):
			d.noteAlert(e.Payload[len(alertNotice):])
		case e.Name == noticeBinding && strings.HasPrefix(e.Payload, answerNotice):
			d.noteAnswer(e.Payload[len(answerNotice):])
		case e.Name == noticeBinding && strings.HasPrefix(e.Payload, typedNotice):
			b.noteTyped(d, e.Payload[len(typedNotice):])
		case e.Name == noticeBinding && d.notice == "":
			d.notice = e.Payload
		}
	}
}

// ForgetNotice makes the document's next notice the one that counts.
func (d *Document) ForgetNotice() {
	d.Frame.tab.browser.update(func() { d.notice = "" })
}

// AwaitNotice waits for the document's first notice since ForgetNotice. It fails with ErrDocumentGone if that goes without one.
func (d *Document) AwaitNotice(ctx context.Context) error {
	has := false
	err := d.Frame.tab.browser.await(ctx, func() bool {
		has = d.notice != ""
		return has || d.Frame.doc != d
	})
	if err == nil && !has {
		return ErrDocumentGone
	}
	return err
}

// PeekNotice returns that notice if it has come. Any ref in it is void.
func PeekNotice[R any](d *Document) (R, bool) {
	var answer envelope[R]
	err := cdp.Unmarshal(jsonv2.Value(d.lastNotice()), &answer)
	return answer.Value, err == nil
}

// AcceptNotice is PeekNotice with its refs. It is only for the document of the latest call that
// may give out refs: another's numbers may be stale, and given out again since.
func AcceptNotice[R any](d *Document) (R, error) { return decodeAnswer[R](d, d.lastNotice()) }

func (d *Document) lastNotice() string {
	return locked(d.Frame.tab.browser, func() string { return d.notice })
}
