package provider

import (
	"slices"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/standin"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

func chooserFor(t *testing.T, s *standin.Server) Chooser {
	vault := vaultWith(s.Env()...)
	typePassword(t, vault)
	if s.Kind == Jev {
		return must(NewChooser(config.Chooser{
			Kind: Jev, Model: "picker", Endpoint: s.Endpoint, APIKey: &credential.Credential{Env: s.KeyVariable},
		}, nil, vault))
	}
	return must(NewChooser(config.Chooser{Kind: ByProvider, Model: "picker"}, new(settingsFor(s)), vault))
}

func picks(index int, confidence float64) standin.Reply {
	return standin.Reply{Choice: &standin.Choice{Index: index, Confidence: confidence}}
}

func TestAChooserPicksACandidateOrNone(t *testing.T) {
	for _, kind := range []string{Jev, OpenAICompatible} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := start(t, kind, picks(1, 0.9), picks(-1, 0.7), picks(2, 1), picks(0, 90), standin.Reply{Status: 422, Text: "no " + password},
				picks(0, 1))
			chooser := chooserFor(t, r.server)
			request := ChooseRequest{"click", "log in " + password, "Hello " + password, []string{"link Help", "button " + password}}
			ctx, used := Counting(t.Context())
			for _, want := range []Choice{{1, 0.9}, {-1, 0.7}} {
				if got, err := chooser.Choose(ctx, request); got != want || err != nil {
					t.Errorf("got %v, %v; want %v", got, err, want)
				}
			}
			wantJSON(t, []*int64{used().InputTokens, used().OutputTokens}, "[200,40]")
			seen := <-r.seen
			if seen.Model != "picker" || seen.Target != "log in «password»" ||
				!slices.Equal(seen.Candidates, []string{"link Help", "button «password»"}) ||
				strings.Contains(r.server.Bodies()[0], "c0rrect") {
				t.Errorf("the chooser saw %s", r.server.Bodies()[0])
			}
			for _, want := range []string{"not one of the candidates", "from 0 to 1", "422: no «password»"} {
				got, err := chooser.Choose(t.Context(), request)
				if wantError(t, err, fault.ProviderFailed, want); got.Index != -1 {
					t.Errorf("got %v beside an error", got)
				}
			}
			must(chooser.Choose(t.Context(), ChooseRequest{Candidates: make([]string, MaxCandidates)}))
			_, err := chooser.Choose(t.Context(), ChooseRequest{Candidates: make([]string, MaxCandidates+1)})
			wantError(t, err, fault.ProviderFailed, "at most 254")
			if got, err := chooser.Choose(t.Context(), ChooseRequest{}); got.Index != -1 || err != nil || len(r.server.Bodies()) != 6 {
				t.Errorf("among none: got %v, %v after %d requests", got, err, len(r.server.Bodies()))
			}
		})
	}
}

func TestAModelsChoiceMayBeFencedButNotPartial(t *testing.T) {
	t.Parallel()
	for text, valid := range map[string]bool{
		"```json\n{\"index\": 0, \"confidence\": 1}\n```": true, `{"confidence": 1}`: false, `{"index": 0}`: false, "The first.": false,
		"} {": false,
	} {
		_, err := chooserFor(t, start(t, Ollama, standin.Reply{Text: text}).server).Choose(t.Context(), ChooseRequest{Candidates: []string{"a"}})
		if (err == nil) != valid {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestChooserSettingsThatDoNotFitAreRefused(t *testing.T) {
	p := &config.Provider{Model: "m"}
	for want, c := range map[string]config.Chooser{
		`"jev"`:              {Kind: "jef"},
		"chooser.endpoint":   {Kind: ByProvider, Endpoint: "https://m.example"},
		"a key of its own":   {Kind: Jev},
		"without encryption": {Kind: Jev, Endpoint: "http://m.example", APIKey: &credential.Credential{Env: "KEY"}},
	} {
		_, err := NewChooser(c, p, vaultWith())
		wantError(t, err, fault.InvalidArgument, want)
	}
	_, err := NewChooser(config.Chooser{Kind: ByProvider}, nil, vaultWith())
	wantError(t, err, fault.InvalidArgument, "no provider")
	wantError(t, must(NewChooser(config.Chooser{Kind: Jev}, nil, vaultWith())).Ready(), fault.CredentialUnavailable, config.DefaultKeyVariable)
}
