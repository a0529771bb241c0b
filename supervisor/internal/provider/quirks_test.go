package provider

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/standin"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

func like(t *testing.T, kind string, quirks standin.Quirks, replies ...standin.Reply) *rig {
	r := start(t, kind, append(replies, standin.Reply{Text: "ok"})...)
	r.server.Like(quirks)
	r.waits()
	return r
}

// chatSoFar has what a second task is sent: turns without reasoning, a picture, and the user after the user and after a tool.
func chatSoFar() []Message {
	look := Call{"a", "tab_capture", "{}"}
	shown := result(look, "a picture")
	shown.Images = []Image{picture()}
	return []Message{
		user("First"), user("The page"), {Role: RoleAssistant, Calls: []Call{look}}, shown, user("Yes"),
		{Role: RoleAssistant, Text: "Done."}, {Role: RoleAssistant, Text: "That task is done."}, user("Second"), user("The page"),
	}
}

func TestEachRefusalIsMetOnceAndNothingThatWasSaidIsLost(t *testing.T) {
	for _, c := range []struct {
		kind     string
		quirks   standin.Quirks
		refusals int
	}{
		{OpenAICompatible, standin.Quirks{StrictTurns: true}, 1},
		{Ollama, standin.Quirks{StrictTurns: true}, 1},
		{OpenAICompatible, standin.Quirks{TextOnly: true}, 1},
		{Ollama, standin.Quirks{TextOnly: true}, 1},
		{Anthropic, standin.Quirks{TextOnly: true}, 1},
		{OpenAICompatible, standin.Quirks{DemandsThinking: true}, 1},
		{Anthropic, standin.Quirks{DemandsThinking: true}, 1},
		{Anthropic, standin.Quirks{NoAdaptiveThinking: true}, 1},
		{OpenAICompatible, standin.Quirks{ClosedSchemas: true}, 1},
		{OpenAICompatible, standin.Quirks{ResponsesOnly: true}, 1},
		{OpenAICompatible, standin.Quirks{Azure: true}, 1},
		{OpenAICompatible, standin.Quirks{Azure: true, ResponsesOnly: true}, 2},
		{OpenAICompatible, standin.Quirks{TextOnly: true, StrictTurns: true, DemandsThinking: true}, 3},
	} {
		t.Run(fmt.Sprint(c.kind, c.quirks), func(t *testing.T) {
			t.Parallel()
			r := like(t, c.kind, c.quirks).with(func(p *config.Provider) {
				if p.ReasoningEffort = "high"; c.quirks.Azure {
					p.Endpoint = strings.TrimSuffix(p.Endpoint, "/v1") + standin.AzurePath
				}
			})
			r.say(chatSoFar()...)
			_, seen := r.say(chatSoFar()...)
			said, pictures := "", 0
			for _, m := range seen.Messages {
				said, pictures = said+m.Text, pictures+len(m.Images)
			}
			for _, m := range chatSoFar() {
				if !strings.Contains(said, m.Text) {
					t.Errorf("%q is missing from %q", m.Text, said)
				}
			}
			if left := strings.Contains(said, "picture is left out"); left != c.quirks.TextOnly || left != (pictures == 0) {
				t.Errorf("%d pictures in %q", pictures, said)
			}
			if r.server.Refusals() != c.refusals || seen.Model != standin.Model || seen.Effort != "high" {
				t.Errorf("%d refusals, then %+v", r.server.Refusals(), seen)
			}
		})
	}
}

func TestARunsFirstRequestSuitsAStrictTemplateAtOnce(t *testing.T) {
	t.Parallel()
	r := like(t, OpenAICompatible, standin.Quirks{StrictTurns: true})
	if _, seen := r.say(user("The task"), user("The page")); r.server.Refusals() != 0 || seen.Last().Text != "The task\n\nThe page" {
		t.Errorf("%d refusals, then %+v", r.server.Refusals(), seen.Messages)
	}
}

func TestOneBadPictureDoesNotBlindTheModel(t *testing.T) {
	t.Parallel()
	for _, words := range []string{"Could not process image", "Invalid API parameter", "multimodal image input is too large"} {
		r := like(t, OpenAICompatible, standin.Quirks{}, standin.Reply{Status: 400, Text: words})
		r.say(chatSoFar()...)
		second := <-r.seen
		if _, third := r.say(chatSoFar()...); second.Messages[3].Images != nil || third.Messages[3].Images == nil {
			t.Errorf("%s: the model saw %+v, then %+v", words, second.Messages[3], third.Messages[3])
		}
	}
}

func TestARemedyThatFailsIsNotKeptAndBothRefusalsAreTold(t *testing.T) {
	t.Parallel()
	r := like(t, OpenAICompatible, standin.Quirks{ResponsesOnly: true}, standin.Reply{Status: 404, Text: "No such route"})
	_, err := r.try()
	wantError(t, err, fault.ProviderFailed, "not a chat model", "another way", "No such route")
	if must(r.try()); r.server.Refusals() != 2 {
		t.Errorf("%d refusals", r.server.Refusals())
	}
}

func TestReasoningIsNotEchoedToAServiceThatRefusesIt(t *testing.T) {
	t.Parallel()
	r := like(t, OpenAICompatible, standin.Quirks{OllamaV1: true}, standin.Reply{Text: "One.", Thinking: "Hm."},
		standin.Reply{Status: 400, Text: "'messages.2' : for 'role:assistant' property 'reasoning' is unsupported"})
	r.with(func(p *config.Provider) { p.MaxOutputTokens = 70 })
	first, seen := r.say(user("Go"))
	_, refused := r.say(user("Go"), first.Message, user("More"))
	if again := <-r.seen; seen.MaxTokens != 70 || !refused.Messages[1].Thinks || again.Messages[1].Thinks {
		t.Errorf("the model saw %+v, %+v and %+v", seen, refused, again)
	}
}

func TestAnOpenObjectTravelsAsAStringWhereSchemasMustBeClosed(t *testing.T) {
	t.Parallel()
	const schema = `{"type":"object","properties":{"actions":{"type":"array","items":{"type":"object","properties":` +
		`{"value":{"type":"string"},"n":{"type":"integer"},"expect":{"type":"object"}}}}}}`
	r := like(t, OpenAICompatible, standin.Quirks{ClosedSchemas: true}, standin.Reply{Calls: []standin.Call{
		{Name: "act", Arguments: `{"actions":[{"expect":"{\"kind\":\"text\"}","n":12345678901234567890,"value":"{}"},{"expect":{"a":1}}]}`},
		{Name: "act", Arguments: `{"actions":[],"actions":[]}`},
	}})
	got := must(r.Complete(t.Context(), Request{Tools: []Tool{{"act", "Acts.", json.RawMessage(schema)}}})).Message.Calls
	if got[0].Arguments != `{"actions":[{"expect":{"kind":"text"},"n":12345678901234567890,"value":"{}"},{"expect":{"a":1}}]}` ||
		got[1].Arguments != `{"actions":[],"actions":[]}` {
		t.Errorf("got %+v", got)
	}
}

func TestAMessagesPhaseGoesBackWithoutEncryptedReasoningToo(t *testing.T) {
	t.Parallel()
	use := standin.Use("tab_act", object{})
	use.Text, use.Thinking = "Looking.", "Hm."
	r := start(t, "openai-responses", standin.Reply{Status: 400, Text: "Encrypted content is not supported with this model."}, use)
	first, _ := r.say(user("Go"))
	<-r.seen
	if _, seen := r.say(user("Go"), first.Message, result(first.Message.Calls[0], "done")); seen.Messages[1].Phase != "commentary" {
		t.Errorf("the model saw %+v", seen.Messages)
	}
}

func wantContextFull(t *testing.T, err error) {
	t.Helper()
	if wantError(t, err, fault.ProviderFailed, "larger context"); fault.AsError(err, fault.ProviderFailed).Reason != fault.ContextFull {
		t.Errorf("no reason in %v", err)
	}
}

func TestAFullContextIsToldApart(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		r := like(t, kind, standin.Quirks{Context: 1000}, standin.Reply{ContextFull: true})
		_, err := r.Complete(t.Context(), Request{Messages: []Message{user(strings.Repeat("word ", 1000))}})
		if wantContextFull(t, err); kind == Anthropic || kind == Ollama {
			_, err = r.try()
			wantContextFull(t, err)
		}
	})
	for _, words := range []string{
		"prompt is too long: 213462 tokens > 200000 maximum", "Your input exceeds the context window of this model",
		"The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)",
		"This model's maximum prompt length is 131072", "tokens to keep from the initial prompt is greater than the context length",
	} {
		r := start(t, OpenAICompatible, standin.Reply{Status: 500, Text: words})
		_, err := r.try()
		if wantContextFull(t, err); len(r.seen) != 1 {
			t.Errorf("%d requests for %s", len(r.seen), words)
		}
	}
}

func TestOllamasContextGrowsAsNeededAndNeverFalls(t *testing.T) {
	t.Parallel()
	r := like(t, Ollama, standin.Quirks{})
	// Digits are more tokens than Tabrein reckons with.
	for _, text := range []string{"Go", strings.Repeat("word ", 30_000), "Go", strings.Repeat("7", 70_000)} {
		r.say(user(text))
	}
	var sizes []int
	for _, body := range r.server.Bodies() {
		var sent struct{ Options map[string]int }
		_ = json.Unmarshal([]byte(body), &sent)
		sizes = append(sizes, sent.Options["num_ctx"])
	}
	wantJSON(t, sizes, "[32768,65536,65536,65536,131072]")
}

func TestTheHighestEffortsAreAccepted(t *testing.T) {
	t.Parallel()
	for kind, effort := range map[string]string{Codex: "ultra", Ollama: "max"} {
		r := like(t, kind, standin.Quirks{}).with(func(p *config.Provider) { p.ReasoningEffort = effort })
		if _, seen := r.say(user("Go")); seen.Effort != effort {
			t.Errorf("%s got %q", kind, seen.Effort)
		}
	}
}

func TestAChatIsSummarisedWholeInPartsThatFit(t *testing.T) {
	t.Parallel()
	r := like(t, OpenAICompatible, standin.Quirks{Context: 4000}, standin.Reply{Text: "first notes"})
	typePassword(t, r.vault)
	chat := []Remark{{"person", "Find it"}, {"browser", strings.Repeat("é"+password, 2000)}, {"assistant", "Found"}}
	if notes := must(r.Summarise(t.Context(), "old notes", chat)); notes != "ok" {
		t.Errorf("got %q", notes)
	}
	var notes []string
	read := ""
	for len(r.seen) > 0 {
		var part struct {
			Notes string
			Chat  []Remark
		}
		_ = json.Unmarshal([]byte((<-r.seen).Last().Text), &part)
		for _, remark := range part.Chat {
			read += remark.Text
		}
		notes = append(notes, part.Notes)
	}
	if wantJSON(t, notes[:3], `["old notes","first notes","ok"]`); read != "Find it"+strings.Repeat("é«password»", 2000)+"Found" {
		t.Errorf("the model read %d bytes: %.100s", len(read), read)
	}
}
