package provider

import (
	"bytes"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/standin"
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
		if first.Stop != StopDone || first.Message.Text != "Looking." || len(got) != 2 || got[0].ID == got[1].ID || got[1].Arguments != `{"a":"é"}` {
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
			want = `{"input_tokens":200,"cached_input_tokens":80,"output_tokens":40,"reasoning_tokens":0,"process":{"exit_code":0}}`
		}
		wantJSON(t, first.Usage, want)
	})
}
