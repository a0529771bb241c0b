package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/axe"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

const (
	// auditTimeouts is how many of the session's timeouts an audit may take.
	auditTimeouts   = 4
	maxFindingBytes = 400
	maxRuleBytes    = 60
)

type auditArgs struct {
	onPage
	Kind        string `json:"kind" enum:"accessibility,performance,layout" required:"true"`
	MaxFindings *int   `json:"max_findings,omitempty" min:"0" max:"100000" doc:"Fail with more"`
}

// Audit is tab_audit.
var Audit = Define(Spec{
	Name: "tab_audit", Effect: Reads, Step: true, Positional: []string{"kind"},
	StepDefaults: func(args map[string]any) {
		if args["max_findings"] == nil && args["kind"] != protocol.AuditPerformance {
			args["max_findings"] = 0
		}
	},
	Summary: "List the page's faults, worst first, with the ref or function to blame.",
	See:     []string{"debugging.md#audit-a-page"},
	Shell: Help{
		Usage: "KIND", Short: "List faults of accessibility, performance or layout",
		Examples: []string{"audit accessibility", "audit performance", "audit layout --max-findings 0"},
	},
}, func(ctx context.Context, s *session.Session, in auditArgs) (r auditResult, err error) {
	request := protocol.AuditRequest{Kind: in.Kind}
	if in.Kind == protocol.AuditAccessibility {
		if request.Axe, err = axe.Source(s.ScriptFolders()); err != nil {
			return r, err
		}
	}
	if r.Audit, err = session.AskWithin(ctx, s, protocol.OpAudit, request, auditTimeouts*s.Timeout()); err != nil {
		return auditResult{}, err
	}
	scrub, err := scrubberFor(ctx, s)
	if err != nil {
		return auditResult{}, err
	}
	r.Findings = fittingFindings(r.Findings, scrub)
	if in.MaxFindings != nil && r.Total > *in.MaxFindings {
		r.miss = fault.Errorf(fault.CheckFailed, "The %s audit has %d findings, and may have %d.%s",
			in.Kind, r.Total, *in.MaxFindings, r.worst()).WithHint("Mend them, or raise max_findings.")
		return r, nil
	}
	// A replay may find no more than this call did. Speed varies too much for that.
	if in.MaxFindings == nil && in.Kind != protocol.AuditPerformance {
		in.MaxFindings = &r.Total
	}
	companionOf(s).Tool("audit", in)
	return r, nil
})

// fittingFindings scrubs as many of the first findings as fit in a reply.
func fittingFindings(all []protocol.Finding, scrub scrubber) []protocol.Finding {
	kept, size := []protocol.Finding{}, 0
	for _, f := range all {
		f.Message = scrub.text(f.Message)
		if size += cost(f); size > maxDebugBytes {
			break
		}
		kept = append(kept, f)
	}
	return kept
}

type auditResult struct {
	protocol.Audit

	miss *fault.Error
}

func (r auditResult) failure() *fault.Error { return r.miss }

// worst is a sentence on the first finding, for a report that shows only the error.
func (r auditResult) worst() string {
	if len(r.Findings) == 0 {
		return ""
	}
	return fmt.Sprintf(" The worst is %s: %s.", r.Findings[0].Rule, r.Findings[0].Message)
}

func (r auditResult) Render(w *Writer) {
	if m := r.Metrics; m != nil {
		w.Line("LCP %s, CLS %g, INP %s, TTFB %s", milliseconds(m.LCP), m.CLS, milliseconds(m.INP), milliseconds(m.TTFB))
	}
	switch {
	case r.miss != nil:
		w.Line("%s", r.miss)
	case r.Total == 0:
		w.Line("no findings")
	}
	for _, f := range r.Findings {
		ref := ""
		if f.Ref != "" {
			ref = " [" + w.clip(f.Ref, maxRuleBytes) + "]"
		}
		w.Line("%s%s: %s", w.clip(f.Rule, maxRuleBytes), ref, w.clip(f.Message, maxFindingBytes))
	}
	if more := r.Total - len(r.Findings); more > 0 {
		w.Line("… %d more findings", more)
	}
	if len(r.Unchecked) > 0 {
		w.Line("not checked: %s", w.clip(strings.Join(r.Unchecked, "; "), maxFindingBytes))
	}
}

func milliseconds(ms *float64) string {
	if ms == nil {
		return "not measured"
	}
	return fmt.Sprintf("%.0f ms", *ms)
}
