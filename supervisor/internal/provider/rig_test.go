package provider

import (
	"encoding/json"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/standin"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const password = `c0rrect "horse" <battery>`

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// vaultWith returns a vault with these variables, as NAME=value, and the credential "password".
func vaultWith(env ...string) *credential.Vault {
	env = append(env, "APP_PASSWORD="+password)
	grants := credential.Grants{
		Env: []string{"*"}, Credentials: map[string]credential.Credential{"password": {Env: "APP_PASSWORD", Secret: true}},
	}
	return credential.NewVault(grants, func(name string) (string, bool) {
		for _, variable := range env {
			if value, ok := strings.CutPrefix(variable, name+"="); ok {
				return value, true
			}
		}
		return "", false
	})
}

// typePassword makes the password known to the vault, as filling it does.
func typePassword(t *testing.T, v *credential.Vault) {
	t.Helper()
	if _, _, err := v.Resolve(must(v.Bind("password", nil))); err != nil {
		t.Fatal(err)
	}
}

func settingsFor(s *standin.Server) config.Provider {
	return config.Provider{Kind: s.Kind, Model: standin.Model, Endpoint: s.Endpoint, CodexCommand: s.Command}
}

// rig is a client whose stand-in gives the replies in order, and then the last one again.
type rig struct {
	*Client
	t      *testing.T
	server *standin.Server
	seen   chan standin.Request
}

func start(t *testing.T, kind string, replies ...standin.Reply) *rig {
	t.Helper()
	r := &rig{t: t, seen: make(chan standin.Request, 100)}
	r.server = standin.Start(t, kind, func(request standin.Request) standin.Reply {
		r.seen <- request
		reply := replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		return reply
	})
	if kind != Jev {
		r.with(func(*config.Provider) {})
	}
	return r
}

func (r *rig) with(change func(*config.Provider)) *rig {
	settings := settingsFor(r.server)
	change(&settings)
	r.Client = must(New(settings, vaultWith(r.server.Env()...)))
	return r
}

// say continues a conversation, and returns the response and what the model saw.
func (r *rig) say(messages ...Message) (Response, standin.Request) {
	r.t.Helper()
	response, err := r.Complete(r.t.Context(), Request{System: "Be brief.", Messages: messages, Tools: tools()})
	if err != nil {
		r.t.Fatal(err)
	}
	return response, <-r.seen
}

func (r *rig) try() (Response, error) {
	return r.Complete(r.t.Context(), Request{Messages: []Message{user("Hello")}})
}

func tools() []Tool {
	return []Tool{{"tab_act", "Acts.", json.RawMessage(`{"type":"object","properties":{"a":{"type":"string"}}}`)}, {Name: "tab_capture"}}
}

func user(text string) Message { return Message{Role: RoleUser, Text: text} }

func result(call Call, text string) Message {
	return Message{Role: RoleTool, CallID: call.ID, Text: text}
}

func picture() Image { return Image{"image/png", []byte("\x89PNG\r\n\x1a\npixels")} }

func eachKind(t *testing.T, test func(t *testing.T, kind string)) {
	for _, kind := range append(standin.Kinds(), "openai-responses") {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}

func wantError(t *testing.T, err error, code fault.Code, parts ...string) {
	t.Helper()
	if !fault.HasCode(err, code) || fault.AsError(err, code).Hint == "" {
		t.Fatalf("want %s with a hint, got %v", code, err)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("want %q in: %v", part, err)
		}
	}
}

func wantJSON(t *testing.T, got any, want string) {
	t.Helper()
	if text := string(encode(got)); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}
