package e2e

import (
	"io"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/tabrein/tabrein/internal/standin"
)

func TestRunKilledWhileAnAddressActsAsksWhatCameOfIt(t *testing.T) {
	t.Parallel()
	const token = "token-in-the-query"
	s := newSite(t)
	e := newErrand(t, "anthropic", modelScript(
		standin.Use("tab_navigate", obj{"url": s.URL + "/items/7/delete"}),
		modelActs(obj{"type": "fill", "target": "Note", "compose": "a note"}), standin.Reply{Text: "written"},
		modelChecks("Note"), modelFinishes("deleted"),
	))
	s.mux.HandleFunc("/items/7/delete", func(http.ResponseWriter, *http.Request) {
		s.note("deleted")
		e.kill()
	})
	endpoint := e.model.Endpoint + "?key=" + token

	e.begin("--start-url", s.page(`<label>Note <input></label>`), "--checkpoint", "run.json", "--endpoint", endpoint).exits(-1)

	privateFile(t, filepath.Join(e.dir, "run.json")).lacks(token)
	e.resume("run.json").exits(2).has("Pass --endpoint again")
	e.resume("run.json", "--endpoint", endpoint).exits(3).has(`"reconcile":true`, "/items/7/delete")
	done := e.resume("run.json", "--endpoint", endpoint, "--max-output-tokens", "99", "--reconciled", "It is gone.").exits(0)
	s.saw("deleted")
	// Four turns, and the composed value.
	if len(e.model.Bodies()) != 5 || done.at("model_usage", "input_tokens") != 5.0*standin.InputTokens {
		t.Error(done.text)
	}
	e.heard().has(`"max_tokens":99`)
}

func TestRunNeverReloadsAPostsResponse(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.mux.HandleFunc("/orders", func(w http.ResponseWriter, r *http.Request) {
		s.note(r.Method)
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, prelude+"Ordered")
	})
	other, reload := s.at("/other", "Other"), standin.Use("tab_navigate", obj{"action": "reload"})
	e := newErrand(t, "ollama", modelScript(
		standin.Use("tab_tabs", obj{"action": "new", "url": s.page(`<form method=post action=/orders><button>Order</button></form>`)}),
		modelActs(click("Order")),
		standin.Use("tab_tabs", obj{"query": "/other"}), reload,
		standin.Use("tab_navigate", obj{"url": s.URL + "/orders#top"}), reload,
		modelChecks("Ordered"),
		// The browser refuses to post again, so there is nothing to ask about.
		standin.Use("tab_navigate", obj{"url": other}), standin.Use("tab_navigate", obj{"action": "back"}),
		standin.Use("tab_navigate", obj{"url": other}), modelChecks("Other"), modelFinishes("once"),
	))

	e.begin("--start-url", other, "--approve", "all").exits(0).has("A reload here could repeat", "ERR_CACHE_MISS")

	s.saw("POST")
}

func TestRunKilledOnItsWayBackToAnAddressThatActsAsksWhatCameOfIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	e := newErrand(t, "ollama", modelScript(
		modelActs(obj{"type": "navigate", "url": s.URL + "/items/7/delete"}, obj{"type": "navigate", "url": s.page("Other")}),
		// With nowhere to go, these leave nothing to ask about.
		standin.Use("tab_navigate", obj{"action": "forward"}), modelActs(obj{"type": "forward"}),
		standin.Use("tab_navigate", obj{"action": "back"}),
		modelFinishes("never"),
	))
	var loads atomic.Int64
	s.mux.HandleFunc("/items/7/delete", func(w http.ResponseWriter, _ *http.Request) {
		if loads.Add(1) > 1 {
			e.kill()
		}
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, prelude+"Deleted")
	})

	e.begin("--start-url", s.page("Items"), "--checkpoint", "run.json").exits(-1)

	e.resume("run.json").exits(3).has(`"reconcile":true`, "go back")
}
