package agent

import (
	"slices"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

func TestWhichAddressesAct(t *testing.T) {
	for url, want := range map[string]bool{
		"https://a.test/items/7/delete": true, "a.test/logout": true, "https://a.test?do=remove": true, "a.test/buy?from=https://b.test": true,
		"https://buy.test/items": false, "buy.test": false, "": false,
	} {
		if acts(url) != want {
			t.Errorf("%q: want %v", url, want)
		}
	}
}

func TestALoadThatActsIsPendingUntilItsOutcomeIsKnown(t *testing.T) {
	const url = "http://a.test/cart/add"
	alone := request{args: map[string]any{"url": url}}
	batch := request{actions: []protocol.Action{{Type: "hover"}, {Type: "navigate", URL: url}}}
	ends := func(mutation string) reply { return reply{steps: []protocol.Step{{}, {Mutation: mutation}}} }
	for name, test := range map[string]struct {
		request           request
		got               reply
		pending, approved bool
	}{
		"loaded":    {alone, reply{}, false, false},
		"refused":   {alone, failure(fault.OriginBlocked), false, true},
		"no answer": {alone, failure(fault.NavigationFailed), true, false},
		"done":      {batch, ends(protocol.MutationDone), false, false},
		"skipped":   {batch, ends(protocol.MutationNone), false, true},
		"unknown":   {batch, ends(protocol.MutationUnknown), true, false},
	} {
		r := bareRun()
		r.Consent.Approval = &approval{Key: "pay"}
		var saved []string
		r.Save = func(s *State) error {
			saved = s.Pending
			return nil
		}
		ap := &approver{run: r, request: test.request}
		if err := ap.markLoads(); err != nil || !slices.Equal(saved, []string{"load " + url}) {
			t.Errorf("%s: saved %q, %v", name, saved, err)
		}
		if ap.settle(test.got); (len(r.Pending) > 0) != test.pending || (r.Consent.Approval != nil) != test.approved {
			t.Errorf("%s: pending %q, approval %v", name, r.Pending, r.Consent.Approval)
		}
	}
}

func TestOnlyALoadBeforeTheApprovedStepCostsItsApproval(t *testing.T) {
	load, click := protocol.Action{Type: "navigate", URL: "http://a.test/cart/add"}, protocol.Action{Type: "click"}
	for step, actions := range [][]protocol.Action{{click, load}, {load, click}} {
		ap := &approver{run: bareRun(), request: request{actions: actions}}
		pay := protocol.Mutation{Step: step, Type: "click", Role: "button", Name: "Pay"}
		ap.run.Consent.Approval = &approval{Key: ap.describe(pay).key}
		if err := ap.markLoads(); err != nil {
			t.Fatal(err)
		}
		if err := ap.before(t.Context(), pay); (err == nil) != (step == 0) {
			t.Errorf("as step %d: %v", step, err)
		}
	}
}

func TestAMoveThroughHistoryIsPendingOnlyIfAPageThereMayAct(t *testing.T) {
	back, load := protocol.Action{Type: "back"}, protocol.Action{Type: "navigate", URL: "http://a.test/cart/add"}
	for name, test := range map[string]struct {
		request request
		past    []string
		marks   int
	}{
		"alone":         {request{args: map[string]any{"action": "Forward"}}, []string{"page"}, 1},
		"in a batch":    {request{actions: []protocol.Action{{Type: "hover"}, back}}, []string{"page"}, 1},
		"after a load":  {request{actions: []protocol.Action{back, load, back}}, nil, 2},
		"harmless past": {request{actions: []protocol.Action{back}}, nil, 0},
	} {
		ap := &approver{run: bareRun(), request: test.request}
		ap.run.Tabs = []tab{{Active: true, Past: test.past}}
		if err := ap.markLoads(); err != nil || len(ap.run.Pending) != test.marks {
			t.Errorf("%s: %q, %v", name, ap.run.Pending, err)
		}
	}
}
