package audit

import (
	"context"
	"fmt"

	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
	"github.com/tabrein/tabrein/worker/internal/sourcemap"
)

// blockingUnit weighs a script against other findings: one that blocks for this long is as bad as a metric at its limit.
const blockingUnit = 100

func (r *report) performance(ctx context.Context, tab *page.Tab) error {
	doc, err := tab.Main().Document(ctx)
	if err != nil {
		return err
	}
	found, err := page.Call(ctx, doc, inject.AuditPerformance())
	if err != nil {
		return err
	}
	r.Metrics = &found.Metrics
	for _, script := range found.Scripts {
		message := fmt.Sprintf("%s blocked the page for %.0f ms, run by %s", blame(ctx, doc, script), script.Ms, script.Invoker)
		found.Faults = append(found.Faults, inject.Fault{Rule: "long-task", Message: message, Weight: script.Ms / blockingUnit})
	}
	r.add(doc, found.Faults, found.Total+len(found.Scripts))
	return nil
}

// blame names the function that a script began with or, where that is a framework's listener, the app's handler.
func blame(ctx context.Context, doc *page.Document, script inject.Blocking) string {
	ctx, cancel := context.WithTimeout(ctx, 2*sourcemap.Patience)
	defer cancel()
	if script.EventTime > 0 {
		// Without the handler, the listener is still an answer.
		if source, _ := doc.AskPage(ctx, inject.HandlerSource, script.EventTime); source != "" {
			if place, _ := page.Call(ctx, doc, inject.PlaceOfSource(source)); place.Url != "" {
				script.Name, script.Url, script.Offset = "", place.Url, place.Offset
			}
		}
	}
	if script.Url == "" {
		return "a script that the browser does not name"
	}
	origin, _ := policy.OriginOf(doc.Frame.URL())
	return doc.Sources().AtOffset(ctx, script.Name, script.Url, script.Offset).Within(origin.String()).String()
}
