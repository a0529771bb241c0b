package agent

import (
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

func secretless() catalog.Pinned { return catalog.Pinned{Filter: release.For(redact.New())} }

func bareRun() *run { return &run{Options: Options{Browser: secretless()}, State: &State{}} }

func TestAYesCoversOnlyTheDialogThatItsActionOpened(t *testing.T) {
	asks := failure(fault.DialogOpen)
	ends := func(r *run, tool string, got reply) {
		(&approver{run: r, request: request{Call: provider.Call{Name: tool}}}).settle(got)
	}
	for name, test := range map[string]struct {
		between func(*run)
		covered bool
	}{
		"nothing":                    {func(*run) {}, true},
		"a look":                     {func(r *run) { ends(r, "tab_snapshot", asks) }, true},
		"a malformed answer":         {func(r *run) { ends(r, "tab_dialog", failure(fault.InvalidArgument)) }, true},
		"the person's word":          {func(r *run) { r.Answer("No, stop.") }, false},
		"a dismissal, and a new one": {func(r *run) { ends(r, "tab_dialog", asks) }, false},
	} {
		r := bareRun()
		(&approver{run: r, sent: []input{{approved: true}}}).settle(asks)

		test.between(r)

		if err := (&approver{run: r}).before(t.Context(), protocol.Mutation{Type: protocol.MutationOfDialog}); !r.dialog ||
			(err == nil) != test.covered {
			t.Errorf("after %s: open %v, %v", name, r.dialog, err)
		}
	}
}

func TestAYesToAScriptCoversOneElementAndFrame(t *testing.T) {
	r := bareRun()
	r.History = History{{Snapshot: "|ORD-1|[5 button: Refund]\n|ORD-2|[9 button: Refund]"}}
	script := func(name string, value any) input {
		ap := approver{run: r, request: request{args: map[string]any{"expression": "el => el.click()", name: value}}}
		return ap.describe(protocol.Mutation{Type: protocol.MutationOfEvaluate})
	}
	asked := script("ref", "5")
	if !strings.Contains(asked.what, "ORD-1") || asked.key != script("ref", 5.0).key || asked.key == script("ref", "9").key {
		t.Errorf("%+v", asked)
	}
	if framed := script("frame_id", "f2"); !strings.Contains(framed.what, "f2") || framed.key == script("frame_id", "f3").key {
		t.Errorf("%+v", framed)
	}
}

func TestAQuestionSaysHowOftenEnterIsTyped(t *testing.T) {
	for text, want := range map[string]string{"a\r\n": "type Enter for", "a\nb\r\nc\r": "type Enter 3 times for"} {
		ap := approver{run: bareRun(), request: request{actions: []protocol.Action{{Type: "type", Value: &text}}}}
		if in := ap.describe(protocol.Mutation{Type: "type", Key: "Enter", Role: "textbox", Name: "Message"}); !strings.HasPrefix(in.what, want) {
			t.Errorf("%q: %s", text, in.what)
		}
	}
}

func TestAQuestionSaysHowOftenAKeyIsPressed(t *testing.T) {
	ap := approver{run: bareRun(), request: request{actions: []protocol.Action{{Type: "press", Key: "Enter", Repeat: new(4)}}}}
	if in := ap.describe(protocol.Mutation{Type: "press", Key: "Enter", Role: "button", Name: "Pay"}); !strings.Contains(in.what, "4 times") {
		t.Error(in.what)
	}
}

func failure(code fault.Code) reply { return reply{Reply: tools.Reply{Err: &fault.Error{Code: code}}} }
