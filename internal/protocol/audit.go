package protocol

// OpAudit audits the active tab.
var OpAudit = Op[AuditRequest, Audit]{"audit"}

// The kinds of audit.
const (
	AuditAccessibility = "accessibility"
	AuditPerformance   = "performance"
	AuditLayout        = "layout"
)

// AuditRequest asks for one kind of audit.
type AuditRequest struct {
	Kind string `json:"kind"`
	// Axe is the source of axe-core, for the kind accessibility.
	Axe string `json:"axe,omitempty"`
}

// Audit is what an audit found.
type Audit struct {
	// Findings are the worst of Total, and the worst comes first.
	Findings []Finding `json:"findings"`
	Total    int       `json:"total"`
	Metrics  *Metrics  `json:"metrics,omitempty"`
	// Unchecked says which parts of the page were left out.
	Unchecked []string `json:"unchecked,omitempty"`
}

// Finding is one fault. It has a ref if an element is to blame.
type Finding struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
	Ref     string `json:"ref,omitempty"`
}

// Metrics are a document's Web Vitals so far. One that has not been measured is nil.
type Metrics struct {
	LCP  *float64 `json:"lcp_ms"`
	CLS  float64  `json:"cls"`
	INP  *float64 `json:"inp_ms"`
	TTFB *float64 `json:"ttfb_ms"`
}
