// Package audit judges a page's accessibility, speed and layout. It must never change the page, nor
// use what spans the browser, such as a trace, which would show other sessions.
package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// Auditor audits a browser's active tab.
type Auditor struct{ Browser *page.Browser }

// report gathers the faults of a tab's documents.
type report struct {
	protocol.Audit
	faults []inject.Fault
}

// Audit serves tab_audit.
func (a Auditor) Audit(ctx context.Context, request protocol.AuditRequest) (protocol.Audit, error) {
	return page.Read(ctx, a.Browser, func(ctx context.Context, tab *page.Tab) (protocol.Audit, error) {
		var r report
		var err error
		switch request.Kind {
		case protocol.AuditPerformance:
			err = r.performance(ctx, tab)
		case protocol.AuditLayout:
			err = r.inEachDocument(ctx, tab, r.layout)
		default:
			err = r.inEachDocument(ctx, tab, func(ctx context.Context, doc *page.Document) error {
				return r.accessibility(ctx, doc, request.Axe)
			})
		}
		slices.SortStableFunc(r.faults, func(a, b inject.Fault) int { return cmp.Compare(b.Weight, a.Weight) })
		for _, f := range r.faults {
			r.Findings = append(r.Findings, protocol.Finding{Rule: f.Rule, Message: f.Message, Ref: f.Ref})
		}
		return r.Audit, err
	})
}

// inEachDocument first finds the documents that answer, since an audit takes longer than a frame is given for that.
func (r *report) inEachDocument(ctx context.Context, tab *page.Tab, check locate.Visit) error {
	var docs []*page.Document
	gaps, err := locate.EachDocument(ctx, tab.Main(), func(_ context.Context, doc *page.Document) error {
		docs = append(docs, doc)
		return nil
	})
	if err != nil {
		return err
	}
	if len(gaps) > 0 {
		r.Unchecked = append(r.Unchecked, gaps.String())
	}
	for _, doc := range docs {
		if err := check(ctx, doc); err != nil && doc.Frame == tab.Main() {
			return err
		} else if err != nil {
			r.Unchecked = append(r.Unchecked, "frame "+doc.Frame.Name()+" did not finish")
		}
	}
	return nil
}

func (r *report) add(doc *page.Document, faults []inject.Fault, total int) {
	for _, f := range faults {
		if doc.Frame.Parent() != nil {
			f.Message = "in frame " + doc.Frame.Name() + ", " + f.Message
		}
		r.faults = append(r.faults, f)
	}
	r.Total += total
}

func (r *report) layout(ctx context.Context, doc *page.Document) error {
	found, err := page.Call(ctx, doc, inject.AuditLayout())
	r.add(doc, found.Faults, found.Total)
	if found.Cut {
		r.Unchecked = append(r.Unchecked, "the end of frame "+doc.Frame.Name()+", which is too long")
	}
	return err
}

func (r *report) accessibility(ctx context.Context, doc *page.Document, axe string) error {
	loaded, err := page.Call(ctx, doc, inject.HasAxe())
	if err == nil && !loaded {
		err = doc.LoadLibrary(ctx, axe)
	}
	if err != nil {
		return err
	}
	found, err := page.Call(ctx, doc, inject.AuditAccessibility())
	r.add(doc, found.Faults, found.Total)
	return err
}
