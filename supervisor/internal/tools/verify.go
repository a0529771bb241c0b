package tools

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// maxActualBytes bounds what a missed check shows of the page.
const maxActualBytes = 200

type verifyArgs struct {
	onPage
	protocol.VerifyArgs
}

func (a *verifyArgs) Validate() error {
	for i, check := range a.Checks {
		if err := check.RefuseScreenshot(); err != nil {
			return err.At(fmt.Sprintf("checks[%d]", i))
		}
	}
	return nil
}

// Verify is tab_verify.
var Verify = Define(Spec{
	Name: "tab_verify", Effect: Reads, Core: true, Evidence: true,
	Summary: "Wait until all checks hold. url, title: value|contains. text, console (an error): contains. " +
		"request (since the last input): contains, value (status). Others need an element; value, count also a value.",
	See: []string{"actions.md#checks"},
	Shell: Help{
		Usage: "[TARGET|JSON|-]", Short: "Wait until checks hold; exit with 1 if they do not",
		Examples: []string{
			"verify --text 'Signed in' --url /account", "verify Sign out",
			"verify --not --text Error --timeout-ms 0", "verify Email --value ada@example.com",
			"verify --selector 'tbody tr' --count 3", `verify '[{"kind":"title","value":"Account"}]'`,
		},
	},
}, func(ctx context.Context, s *session.Session, in verifyArgs) (verifyResult, error) {
	began := time.Now()
	verdict, err := session.AskWithin(ctx, s, protocol.OpVerify, in.VerifyArgs, timeout(in.TimeoutMS, s.Timeout()))
	r := verifyResult{Passed: verdict.Passed, Checks: verdict.Checks}
	if verdict.Passed {
		companionOf(s).Checks(in.VerifyArgs, verdict.Names, time.Since(began), s.Timeout())
	} else {
		r.miss = cmp.Or(verdict.Error, fault.Errorf(fault.CheckFailed, "A check did not pass.").WithHint("Look at the page."))
	}
	return r, err
})

type verifyResult struct {
	Passed bool                   `json:"passed"`
	Checks []protocol.CheckResult `json:"checks"`

	miss *fault.Error // explains the first
}

func (r verifyResult) failure() *fault.Error { return r.miss }

func (r verifyResult) Render(w *Writer) {
	var missed []int
	for i, check := range r.Checks {
		if !check.Pass {
			missed = append(missed, i)
		}
	}
	w.Line("%d of %d passed", len(r.Checks)-len(missed), len(r.Checks))
	if r.miss != nil {
		w.Line("%s", r.miss)
		missed = missed[min(1, len(missed)):]
	}
	for _, i := range missed {
		if check := r.Checks[i]; check.Error != nil {
			w.Line("check %d failed: %s", i+1, check.Error)
		} else {
			w.Line("check %d failed: found %s", i+1, cmp.Or(w.clip(fmt.Sprint(check.Actual), maxActualBytes), "nothing"))
		}
	}
}
