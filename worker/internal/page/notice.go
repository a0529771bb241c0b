package page

import (
	"context"

	"github.com/chromedp/cdproto/runtime"
)

// noticeBinding is the function in our world by which a script speaks unasked. Unlike the answer to
// a call, a notice needs no round trip beforehand, and is on its way before the page can leave.
const noticeBinding = "tabreinNotice"

func (b *Browser) noticed(t *target, e runtime.EventBindingCalled) {
	t.tab.main.each(func(f *Frame) {
		if d := f.doc; d != nil && d.Session == t.session && d.context == e.ExecutionContextID && e.Name == noticeBinding && d.notice == "" {
			d.notice = e.Payload
		}
	})
}

// ForgetNotice makes the document's next notice the one that counts.
func (d *Document) ForgetNotice() {
	d.Frame.tab.browser.update(func() { d.notice = "" })
}

// HasNotice reports whether AwaitNotice would find one at once.
func (d *Document) HasNotice() bool {
	return locked(d.Frame.tab.browser, func() bool { return d.notice != "" })
}

// AwaitNotice returns the document's first notice since ForgetNotice, or ErrDocumentGone if it went without one.
func AwaitNotice[R any](ctx context.Context, d *Document) (R, error) {
	var notice string
	err := d.Frame.tab.browser.await(ctx, func() bool {
		notice = d.notice
		return notice != "" || d.Frame.doc != d
	})
	switch {
	case err != nil:
		return *new(R), err
	case notice == "":
		return *new(R), ErrDocumentGone
	}
	return decodeAnswer[R](d, notice)
}
