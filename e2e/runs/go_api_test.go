package runs_test

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
	"github.com/tabrein/tabrein/supervisor"
)

// goCaller has no provider for a nil model, and no allowlist without origins.
func goCaller(t *testing.T, model *standin.Server, origins ...string) *supervisor.Supervisor {
	o := supervisor.Options{StateDir: t.TempDir(), WorkerExecutable: Binary, AllowedOrigins: origins}
	if model != nil {
		o.Provider = supervisor.Provider{Kind: model.Kind, Model: standin.Model, Endpoint: model.Endpoint}
	}
	sup, err := supervisor.New(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sup.Close() })
	return sup
}

func wantFailure(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want %q", err, words)
	}
}

func TestGoCallerRunsATaskWithItsOwnCheck(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	model := standin.Start(t, "ollama", modelScript(
		modelChecks("Draft"), modelFinishes("early"), modelActs(Click("Publish")), modelActs(Click("Publish")),
		modelFinishes("unchecked"), modelChecks("Live"), modelFinishes("late"), standin.Reply{Hang: true},
	))
	sup := goCaller(t, model)

	result, err := sup.Run(t.Context(), supervisor.Task{
		Goal: "Publish it.", StartURL: s.Page(`<p id=p>Draft</p><button onclick="p.innerText = document.title = 'Live'">Publish</button>`),
		Ask: func(context.Context, string) (string, error) { return "yes", nil },
		Check: func(ctx context.Context, sessionID string, _ json.RawMessage) error {
			_, err := sup.Call(ctx, "tab_verify", Obj{"session_id": sessionID, "timeout_ms": 0, "checks": []Obj{{"kind": "title", "value": "Live"}}})
			return err
		},
	})

	if err != nil || result.Status != "done" || string(result.Answer) != `"late"` {
		t.Fatalf("%v: %s", err, result.JSON)
	}
	Reply{T: t, Text: string(result.JSON)}.Has("own check failed", "Success needs a check")
	if listed, _ := sup.Call(t.Context(), "tab_list", nil); !strings.Contains(listed.Text, "no sessions") {
		t.Error(listed.Text)
	}
	_, err = sup.Run(t.Context(), supervisor.Task{Goal: "Wait.", MaxTime: 50 * time.Millisecond})
	if failure, ok := errors.AsType[*supervisor.Error](err); !ok || failure.Code != "LIMIT_EXCEEDED" {
		t.Errorf("out of time: %v", err)
	}
}

func TestGoCallerResumesARunWithItsCheckAndItsAllowlist(t *testing.T) {
	t.Parallel()
	s, other := NewSite(t), NewSite(t)
	model := standin.Start(t, "ollama", modelScript(
		modelActs(Click("Publish")), modelActs(Obj{"type": "navigate", "url": other.Page("Elsewhere")}),
		modelActs(Click("Publish")), modelChecks("Live"), modelFinishes("done"),
	))
	var later *supervisor.Supervisor
	checks := 0
	task := supervisor.Task{
		Goal: "Publish it.", Checkpoint: filepath.Join(t.TempDir(), "run.json"),
		StartURL: s.Page(`<p id=p>Draft</p><button onclick="p.innerText = 'Live'; saw('published')">Publish</button>`),
		Check: func(ctx context.Context, sessionID string, _ json.RawMessage) error {
			checks++
			_, err := later.Call(ctx, "tab_verify", Obj{"session_id": sessionID, "checks": []Obj{{"kind": "text", "contains": "Live"}}})
			return err
		},
	}
	if result, err := goCaller(t, model, s.URL).Run(t.Context(), task); err != nil || result.Status != "needs_input" {
		t.Fatalf("%v: %s", err, result.JSON)
	}
	s.Saw()

	later = goCaller(t, model)
	_, err := later.Run(t.Context(), supervisor.Task{Checkpoint: task.Checkpoint, Resume: true, Answer: "yes"})
	wantFailure(t, err, "with Task.Check")
	task.Resume, task.Answer = true, "yes"
	task.Ask = func(context.Context, string) (string, error) { return "yes", nil }
	if result, err := later.Run(t.Context(), task); err != nil || result.Status != "done" || checks != 1 {
		t.Fatalf("%v, %d checks: %s", err, checks, result.JSON)
	}
	s.Saw("published")
	other.WantReached(false)
}

func TestGoCallerReconcilesARunThatWasKilledAsItOrdered(t *testing.T) {
	t.Parallel()
	f := newOrderFlow(t, atOrderPlaced)
	f.begin("--start-url", f.url+"/cart", "--checkpoint", f.checkpoint, "--approve", "all")
	sup := goCaller(t, standin.Start(t, "ollama", modelScript(modelChecks("Place order"), modelFinishes("ordered"))))
	_, err := sup.Run(t.Context(), supervisor.Task{Goal: "Order again.", Checkpoint: f.checkpoint})
	wantFailure(t, err, "has not finished")
	task := supervisor.Task{Checkpoint: f.checkpoint, Resume: true}
	if result, err := sup.Run(t.Context(), task); err != nil || !result.Reconcile {
		t.Fatalf("%v: %s", err, result.JSON)
	}
	task.Reconciled = "The order was placed."
	if result, err := sup.Run(t.Context(), task); err != nil || result.Status != "done" || f.orders.Load() != 1 {
		t.Fatalf("%v, %d orders: %s", err, f.orders.Load(), result.JSON)
	}
}

func TestGoCallerSavesAndRestoresASession(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	signIn, me := WhoAmI(s)
	notes := s.Page(`<title>Notes</title><script>document.write('kept: ' + localStorage.n); localStorage.n = 7</script>`)
	call := func(sup *supervisor.Supervisor, tool string, args Obj) Reply {
		reply, err := sup.Call(t.Context(), tool, args)
		return Reply{T: t, Text: reply.Text, Failed: err != nil}.OK()
	}
	first := goCaller(t, nil)
	call(first, "tab_open", Obj{"url": signIn})
	call(first, "tab_tabs", Obj{"action": "new", "url": notes}).Has("kept: undefined")
	call(first, "tab_tabs", Obj{"action": "new", "url": me})
	call(first, "tab_tabs", Obj{"action": "close", "tab_id": "t1"})
	call(first, "tab_tabs", Obj{"action": "switch", "tab_id": "t2"})
	saved, err := first.SaveSession(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	_, err = first.RestoreSession(t.Context(), "main", saved)
	wantFailure(t, err, "is open")
	_, err = first.RestoreSession(t.Context(), "other", saved[:20])
	wantFailure(t, err, "damaged")
	_, err = goCaller(t, nil, s.CrossSite).RestoreSession(t.Context(), "", saved)
	wantFailure(t, err, "ORIGIN_BLOCKED")

	// The sample is of version 1.
	sample := strings.NewReplacer("NOTES", notes, "ORIGIN", s.URL).Replace(string(ReadSample(t, "testdata/saved_session_v1.json")))
	for _, data := range []string{string(saved), sample} {
		second := goCaller(t, nil, s.URL)
		page, err := second.RestoreSession(t.Context(), "", []byte(data))
		Reply{T: t, Text: page.Text, Failed: err != nil}.OK().Has("kept: 7")
		call(second, "tab_tabs", Obj{"action": "switch", "tab_id": "t2"}).Has("user=ada")
	}
}
