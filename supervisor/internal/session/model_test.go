package session

import (
	"context"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/standin"
	"github.com/tabrein/tabrein/internal/stopwatch"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

func TestAWorkerReachesAModelOnlyAsItsStepAllows(t *testing.T) {
	model := standin.Start(t, "ollama", func(standin.Request) standin.Reply { return standin.Reply{Text: "Hello"} })
	p := newPool(t, func(s *config.Settings) {
		s.Provider, s.Chooser = &config.Provider{Kind: "ollama", Model: standin.Model, Endpoint: model.Endpoint}, &config.Chooser{Kind: "provider"}
	})
	url := serve(t)
	s := open(t, p, "main", url)
	_, resp, _ := protocol.Call(t.Context(), s.worker.Call, protocol.OpSnapshot, protocol.SnapshotArgs{})
	from := func(step int) protocol.Showing {
		return protocol.Showing{Step: step, URL: "about:blank", Frames: resp.Read}
	}
	compose := func(step int) error {
		_, err := s.compose(context.Background(), protocol.ComposeField{Showing: from(step)})
		return err
	}
	composed := protocol.Action{Type: "fill", Compose: "Greet"}
	actions := []protocol.Action{composed, composed, composed, {Type: "fill", Element: protocol.Element{Target: "Password"}, Credential: "pw"}}
	ctx, watch := stopwatch.Attach(t.Context())
	run := &running{ctx: ctx, watch: watch, actions: actions, replays: make([]protocol.Action, len(actions)), asked: map[string]int{}, composer: must(s.composer())}

	wantError(t, compose(0), fault.PolicyDenied, "No running step")
	s.setBatch(run, gate.Grant{})
	wantNoError(t, compose(1))
	for _, step := range []int{1, 0, -1, len(actions)} {
		wantError(t, compose(step), fault.PolicyDenied, "No running step")
	}
	s.setBatch(run, gate.Grant{Allowed: new(must(policy.ParseOrigins([]string{"https://other.test"})))})
	wantError(t, compose(2), fault.OriginBlocked, "withheld")
	s.setBatch(run, gate.Grant{})
	wantError(t, compose(3), fault.PolicyDenied, "No running step")
	_, err := s.choose(t.Context(), protocol.Candidates{Showing: from(3), Controls: []protocol.Candidate{{Ref: "1", Control: "textbox"}}})
	wantError(t, err, fault.PolicyDenied, "No running step")
	if requests := model.Bodies(); len(requests) != 1 {
		t.Errorf("the model got %q", requests)
	}
}
