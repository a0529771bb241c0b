package runs_test

import (
	"io"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
)

func TestRunKilledWhileAnAddressActsAsksWhatCameOfIt(t *testing.T) {
	t.Parallel()
	const token = "token-in-the-query"
	s := NewSite(t)
	e := newErrand(t, "anthropic", modelScript(
		standin.Use("tab_navigate", Obj{"url": s.URL + "/items/7/delete"}),
		modelActs(Obj{"type": "fill", "target": "Note", "compose": "a note"}), standin.Reply{Text: "written"},
		modelChecks("Note"), modelFinishes("deleted"),
	))
	s.Mux.HandleFunc("/items/7/delete", func(http.ResponseWriter, *http.Request) {
		s.Note("deleted")
		e.kill()
	})
	endpoint := e.model.Endpoint + "?key=" + token

	e.begin("--start-url", s.Page(`<label>Note <input></label>`), "--checkpoint", "run.json", "--endpoint", endpoint).exits(-1)

	PrivateFile(t, filepath.Join(e.dir, "run.json")).Lacks(token)
	e.resume("run.json").exits(2).Has("Pass --endpoint again")
	e.resume("run.json", "--endpoint", endpoint).exits(3).Has(`"reconcile":true`, "/items/7/delete")
	done := e.resume("run.json", "--endpoint", endpoint, "--max-output-tokens", "99", "--reconciled", "It is gone.").exits(0)
	s.Saw("deleted")
	// Four turns, and the composed value.
	if len(e.model.Bodies()) != 5 || done.At("model_usage", "input_tokens") != 5.0*standin.InputTokens {
		t.Error(done.Text)
	}
	e.heard().Has(`"max_tokens":99`)
}

func TestRunNeverReloadsAPostsResponse(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	s.Mux.HandleFunc("/orders", func(w http.ResponseWriter, r *http.Request) {
		s.Note(r.Method)
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, Prelude+"Ordered")
	})
	other, reload := s.At("/other", "Other"), standin.Use("tab_navigate", Obj{"action": "reload"})
	e := newErrand(t, "ollama", modelScript(
		standin.Use("tab_tabs", Obj{"action": "new", "url": s.Page(`<form method=post action=/orders><button>Order</button></form>`)}),
		modelActs(Click("Order")),
		standin.Use("tab_tabs", Obj{"query": "/other"}), reload,
		standin.Use("tab_navigate", Obj{"url": s.URL + "/orders#top"}), reload,
		modelChecks("Ordered"),
		// The browser refuses to post again, so there is nothing to ask about.
		standin.Use("tab_navigate", Obj{"url": other}), standin.Use("tab_navigate", Obj{"action": "back"}),
		standin.Use("tab_navigate", Obj{"url": other}), modelChecks("Other"), modelFinishes("once"),
	))

	e.begin("--start-url", other, "--approve", "all").exits(0).Has("A reload here could repeat", "ERR_CACHE_MISS")

	s.Saw("POST")
}

func TestRunKilledOnItsWayBackToAnAddressThatActsAsksWhatCameOfIt(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	e := newErrand(t, "ollama", modelScript(
		modelActs(Obj{"type": "navigate", "url": s.URL + "/items/7/delete"}, Obj{"type": "navigate", "url": s.Page("Other")}),
		// With nowhere to go, these leave nothing to ask about.
		standin.Use("tab_navigate", Obj{"action": "forward"}), modelActs(Obj{"type": "forward"}),
		standin.Use("tab_navigate", Obj{"action": "back"}),
		modelFinishes("never"),
	))
	var loads atomic.Int64
	s.Mux.HandleFunc("/items/7/delete", func(w http.ResponseWriter, _ *http.Request) {
		if loads.Add(1) > 1 {
			e.kill()
		}
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, Prelude+"Deleted")
	})

	e.begin("--start-url", s.Page("Items"), "--checkpoint", "run.json").exits(-1)

	e.resume("run.json").exits(3).Has(`"reconcile":true`, "go back")
}
