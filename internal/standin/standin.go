// Package standin provides model services for tests, on loopback. Each one refuses, and fails the
// test on, a request that its vendor's documented API would refuse; a test's brain supplies the
// replies. It must never be linked into the binary.
package standin

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// What a client must use, and the tokens that every reply counts.
const (
	Model        = "stand-in-model"
	InputTokens  = 100
	CachedTokens = 40 // of the input; Ollama counts none
	OutputTokens = 20
)

// Kinds lists the providers. Start also takes "jev", and "openai-responses" for OpenAI's other API.
func Kinds() []string { return []string{"openai-compatible", "anthropic", "ollama", "codex"} }

// Request is what a model is asked, in no vendor's form.
type Request struct {
	Model, Effort, System string
	MaxTokens             int
	// Cached counts the first Messages that Anthropic could read from its cache.
	Cached   int
	Messages []Message
	Tools    []Tool
	// Target and Candidates are set when a chooser asks.
	Target     string
	Candidates []string
}

// Message is a turn of the user, the assistant or a tool.
type Message struct {
	Role, Text string
	Images     [][]byte
	Calls      []Call
	CallID     string
	IsError    bool   // only Anthropic and Codex have the flag; for the others Text starts with "Error: "
	Phase      string // of a message in the Responses API
	Thinks     bool   // the turn's thinking came back with it
}

// Call is a use of a tool. A reply's calls need no ID. Their Arguments may be malformed: Anthropic
// and Ollama, which always send objects, then send {"malformed": Arguments}.
type Call struct{ ID, Name, Arguments string }

// Tool is a tool that the model is offered.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// Reply is what the service does.
type Reply struct {
	Text        string
	Calls       []Call
	Choice      *Choice // answers a chooser
	Thinking    string
	CutOff      bool // the output limit was reached
	ContextFull bool // the context was, in Anthropic and Ollama
	Refusal     bool // Text is a refusal; Ollama and Codex cannot mark one, and send only the text

	Status     int // fail with this HTTP status, and Text as the message
	RetryAfter string
	Header     http.Header
	Hang       bool // never answer
	// Raw replaces the whole body, or Codex's standard output.
	Raw string
}

// Choice picks a candidate, or none with -1.
type Choice struct {
	Index      int     `json:"index"`
	Confidence float64 `json:"confidence"`
}

// Use returns a reply that calls one tool with arguments as JSON.
func Use(tool string, arguments any) Reply {
	return Reply{Calls: []Call{{Name: tool, Arguments: string(encode(arguments))}}}
}

// Last returns the latest message.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Turns counts the assistant's turns so far.
func (r Request) Turns() (n int) {
	for _, m := range r.Messages {
		if m.Role == "assistant" {
			n++
		}
	}
	return n
}

// Server is a running stand-in.
type Server struct {
	Kind string
	// Endpoint, Key and KeyVariable are for the HTTP kinds, and Command for Codex. Ollama has no key.
	Endpoint, Key, KeyVariable, Command string

	t       testing.TB
	dialect dialect
	closing chan struct{}

	thinking sync.Mutex // held while the brain runs
	brain    func(Request) Reply

	mu       sync.Mutex
	bodies   []string
	quirks   Quirks
	refusals int
	cache    sync.Map
}

// writer makes the body of the reply to one request; serial is unique to it.
type writer func(reply Reply, serial int) any

// dialect is one vendor's API.
type dialect interface {
	read(c *checker, r *http.Request, body []byte, key string) (Request, writer)
	// complaint is the body of an error.
	complaint(message string) any
}

// Start runs a stand-in until the test ends. The brain is called for one request at a time, and
// not on the test's goroutine.
func Start(t testing.TB, kind string, brain func(Request) Reply) *Server {
	t.Helper()
	s := &Server{Kind: kind, t: t, brain: brain, closing: make(chan struct{})}
	server := httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		close(s.closing)
		server.Close()
	})
	address := "http://" + server.Listener.Addr().String()
	s.Endpoint, s.Key, s.KeyVariable = address, "sk-standin-7Qx2mKp9Lw4Zr8Tv", "TABREIN_API_KEY"
	switch kind {
	case "openai-compatible":
		s.dialect, s.Endpoint = openAI{}, address+"/v1"
	case "anthropic":
		s.dialect = anthropic{}
	case "ollama":
		s.dialect, s.Key, s.KeyVariable = ollama{}, "", ""
	case "openai-responses":
		s.dialect, s.Kind, s.Endpoint = responses{}, "openai-compatible", address+"/v1/responses"
	case "codex":
		s.dialect, s.Endpoint, s.Key, s.KeyVariable = codex{}, "", "", ""
		s.Command = writeCodex(t, address)
	case "jev":
		s.dialect, s.Key, s.KeyVariable = jev{}, "ts-standin-3Hd6nBv1Yc5Fg0Js", "TYPESAFE_API_KEY"
	default:
		t.Fatalf("there is no stand-in for %q", kind)
	}
	server.Start()
	return s
}

// Flags returns the flags that point tabrein at the stand-in.
func (s *Server) Flags() []string {
	switch s.Kind {
	case "jev":
		// The chooser has no flags of its own.
		path := filepath.Join(s.t.TempDir(), "chooser.json")
		chooser := object{"kind": s.Kind, "endpoint": s.Endpoint, "api_key": object{"env": s.KeyVariable}}
		if err := os.WriteFile(path, encode(object{"version": 1, "chooser": chooser}), 0o600); err != nil {
			s.t.Fatal(err)
		}
		return []string{"--config", path}
	case "codex":
		return []string{"--provider", s.Kind, "--model", Model, "--codex-command", s.Command}
	}
	return []string{"--provider", s.Kind, "--model", Model, "--endpoint", s.Endpoint}
}

// Env returns the variables that tabrein needs, as NAME=value.
func (s *Server) Env() []string {
	if s.Key == "" {
		return nil
	}
	return []string{s.KeyVariable + "=" + s.Key}
}

// Bodies returns every request so far, without its headers. Codex's hold its arguments,
// environment, input and files.
func (s *Server) Bodies() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bodies)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client was stopped
	}
	s.mu.Lock()
	s.bodies = append(s.bodies, string(body))
	serial, c := len(s.bodies), checker{Quirks: s.quirks, cache: &s.cache}
	s.mu.Unlock()

	request, write := s.dialect.read(&c, r, body, s.Key)
	reply := Reply{Status: http.StatusBadRequest}
	c.rule(request.Model != "", "the model is missing")
	c.judge(request)
	switch {
	case c.err != nil:
		s.t.Errorf("%s would refuse request %d: %v\n%.2000s", s.Kind, serial, c.err, body)
		reply.Text = c.err.Error()
	case c.refusal != nil:
		reply = *c.refusal
		s.mu.Lock()
		s.refusals++
		s.mu.Unlock()
	default:
		reply = s.think(request)
	}
	if reply.RetryAfter != "" {
		w.Header().Set("Retry-After", reply.RetryAfter)
	}
	maps.Copy(w.Header(), reply.Header)
	w.Header().Set("Content-Type", "application/json")
	if reply.Status != 0 {
		w.WriteHeader(reply.Status)
	}
	switch {
	case reply.Hang:
		select {
		case <-r.Context().Done():
		case <-s.closing:
		}
	case reply.Raw != "":
		_, _ = io.WriteString(w, reply.Raw)
	case reply.Status != 0:
		_, _ = w.Write(encode(s.dialect.complaint(reply.Text)))
	default:
		_, _ = w.Write(encode(write(reply, serial)))
	}
}

func (s *Server) think(request Request) Reply {
	var question struct {
		Target     string
		Candidates []struct{ Control string }
	}
	if len(request.Messages) == 1 && json.Unmarshal([]byte(request.Last().Text), &question) == nil {
		request.Target = question.Target
		for _, candidate := range question.Candidates {
			request.Candidates = append(request.Candidates, candidate.Control)
		}
	}
	s.thinking.Lock()
	defer s.thinking.Unlock()
	reply := s.brain(request)
	if reply.Choice != nil {
		reply.Text = string(encode(reply.Choice))
	}
	return reply
}
