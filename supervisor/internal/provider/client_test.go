package provider

import (
	"bytes"
	"context"
	"encoding/base64"
	"net/url"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/standin"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

func TestAConversationWithToolsAndPicturesArrivesWhole(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		calls := []standin.Call{{Name: "tab_capture", Arguments: "{}"}, {Name: "tab_act", Arguments: `{"a":"é"}`}}
		r := start(t, kind, standin.Reply{Text: "Looking.", Calls: calls, Thinking: "Hm."}, standin.Reply{Text: "Done."})

		first, seen := r.say(user("Sign in"))
		if !strings.Contains(seen.System, "Be brief.") || seen.Model != standin.Model || len(seen.Tools) != 2 || seen.Last().Text != "Sign in" {
			t.Errorf("the model saw %+v", seen)
		}
		got := first.Message.Calls
		if first.Stop != StopDone || first.Message.Text != "Looking." || len(got) != 2 || got[0].ID == got[1].ID ||
			got[1].Arguments != `{"a":"é"}` {
			t.Fatalf("got %+v", first)
		}

		shown, missed := result(got[0], "a picture"), result(got[1], "NOT_FOUND")
		shown.Images, missed.IsError = []Image{picture()}, true
		second, seen := r.say(user("Sign in"), first.Message, shown, missed)
		var pictures [][]byte
		for _, m := range seen.Messages {
			pictures = append(pictures, m.Images...)
		}
		if len(pictures) != 1 || !bytes.Equal(pictures[0], picture().Data) {
			t.Errorf("the model saw the pictures %q", pictures)
		}
		if m := seen.Messages[3]; m.Role != RoleTool || !m.IsError && m.Text != "Error: NOT_FOUND" {
			t.Errorf("the failure arrived as %+v", m)
		}
		if m := seen.Messages[1]; m.Thinks != (kind != Codex) || len(m.Calls) != 2 || m.Text != "Looking." {
			t.Errorf("the model's turn came back as %+v", m)
		}

		first.Usage.Add(second.Usage)
		want := `{"input_tokens":200,"cached_input_tokens":80,"output_tokens":40}`
		switch kind {
		case Ollama:
			want = `{"input_tokens":200,"output_tokens":40}`
		case Codex:
			want = `{"input_tokens":200,"cached_input_tokens":80,"output_tokens":40,"reasoning_tokens":0,` +
				`"process":{"exit_code":0,"terminal_event":"turn.completed","error_notices":0,"latency_ms":0}}`
			first.Usage.Process.LatencyMS = 0
		}
		wantJSON(t, first.Usage, want)
	})
}

func TestUnfinishedRepliesAreMarkedAndHaveNoCalls(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		calls := []standin.Call{{Name: "tab_act", Arguments: "{}"}}
		r := start(t, kind, standin.Reply{Calls: calls, CutOff: true}, standin.Reply{Text: "No.", Refusal: true})
		if got, _ := r.say(user("Go")); got.Stop != StopCutOff || got.Message.Calls != nil {
			t.Errorf("cut off: got %+v", got)
		}
		got, _ := r.say(user("Go"))
		if marks := kind != Ollama && kind != Codex; (got.Stop == StopRefused) != marks || got.Message.Text != "No." {
			t.Errorf("refused: got %+v", got)
		}
	})
}

func TestMalformedArgumentsReachTheCallerAndCanBeSentBack(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		r := start(t, kind, standin.Reply{Calls: []standin.Call{{Name: "tab.act now", Arguments: `{"a": oops`}}, Thinking: "Hm."})
		got, _ := r.say(user("Go"))
		call := got.Message.Calls[0]
		if call.Name != "tab.act now" || !strings.Contains(call.Arguments, "oops") {
			t.Fatalf("got %+v", call)
		}
		_, seen := r.say(user("Go"), got.Message, result(call, "No such tool."))
		if back := seen.Messages[1].Calls[0]; back.Name != "tab_act_now" || !strings.Contains(back.Arguments, "oops") {
			t.Errorf("it came back as %+v", back)
		}
	})
}

func TestNoRequestOrErrorHoldsASecret(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		use := standin.Use("tab_act", object{"a": password})
		use.Text, use.Thinking = password, password
		r := start(t, kind, use, standin.Reply{Text: "ok"}, standin.Reply{Status: 400, Text: "bad\x1b[2J\n" + password})
		forms := password + " " + url.QueryEscape(password) + " " + base64.StdEncoding.EncodeToString([]byte(password)) + " " + r.server.Key

		first, _ := r.say(user(forms))
		if control := r.server.Bodies()[0]; !strings.Contains(control, "c0rrect") {
			t.Fatalf("a password that the vault does not know is missing from %s", control)
		}
		typePassword(t, r.vault)
		_, err := r.Complete(t.Context(), Request{
			System: forms, Tools: []Tool{{"tab_act", forms, encode(object{"type": "object", "description": forms})}},
			Messages: []Message{user(forms), first.Message, result(first.Message.Calls[0], forms)},
		})
		body := r.server.Bodies()[1]
		if err != nil || !strings.Contains(body, "«password»") || strings.Contains(body, "c0rrect") || strings.Contains(body, "YzBycmVjd") ||
			strings.Contains(body, "sk-standin") {
			t.Errorf("got %v after sending %s", err, body)
		}
		_, err = r.try()
		wantError(t, err, fault.ProviderFailed, "400", "bad [2J «password».")
	})
}

func TestOptionsReachTheService(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		limit := 500
		if kind == Codex {
			limit = 0
		}
		r := start(t, kind, standin.Reply{Text: "ok"}).with(func(p *config.Provider) { p.ReasoningEffort, p.MaxOutputTokens = "high", limit })
		if _, seen := r.say(user("Go")); seen.Effort != "high" || seen.MaxTokens != limit {
			t.Errorf("the model saw %+v", seen)
		}
	})
}

func TestCancellingEndsARequestThatHangs(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		r := start(t, kind, standin.Reply{Hang: true})
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			<-r.seen
			cancel()
		}()
		_, err := r.Complete(ctx, Request{Messages: []Message{user("Go")}})
		wantError(t, err, fault.Cancelled)
	})
}

func TestAnAnswerInAnotherFormatIsAnError(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		for _, raw := range []string{"<html>Sign in to the Wi-Fi</html>", "{}", `{"error":{"message":"upstream died"}}`} {
			_, err := start(t, kind, standin.Reply{Raw: raw}).try()
			wantError(t, err, fault.ProviderFailed)
		}
	})
}

func TestUsageKeepsAbsentApartFromZero(t *testing.T) {
	total := Usage{InputTokens: new(int64(1))}
	before := total
	total.Add(Usage{InputTokens: new(int64(2)), CachedTokens: new(int64(0))})
	total.Add(Usage{})
	wantJSON(t, total, `{"input_tokens":3,"cached_input_tokens":0}`)
	wantJSON(t, before, `{"input_tokens":1}`)
}
