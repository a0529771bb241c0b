package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// Quirks make a stand-in refuse what one of the services behind its API refuses, in that service's words.
// A client cannot know them in advance, so these refusals do not fail the test.
type Quirks struct {
	// Context is how many tokens the model takes. llama.cpp and Ollama refuse more.
	Context int
	// TextOnly is a model without vision, in llama.cpp.
	TextOnly bool
	// StrictTurns is a chat template such as Ministral's.
	StrictTurns bool
	// DemandsThinking is DeepSeek, in either API.
	DemandsThinking bool
	// ClosedSchemas is Gemini.
	ClosedSchemas bool
	// NoAdaptiveThinking is one of Anthropic's older models.
	NoAdaptiveThinking bool
	// Azure has deployments and a header of its own for the key. The endpoint is then AzurePath.
	Azure bool
	// ResponsesOnly is a model that Chat Completions does not serve.
	ResponsesOnly bool
	// OllamaV1 is Ollama's OpenAI-compatible address, which knows neither max_completion_tokens nor reasoning_content.
	OllamaV1 bool
}

// AzurePath is the base of a deployment, which is named as the model is.
const AzurePath = "/openai/deployments/" + Model + "?api-version=2024-10-21"

// Like gives the stand-in quirks from its next request on.
func (s *Server) Like(q Quirks) *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quirks = q
	return s
}

// Refusals counts the requests that were refused over a quirk.
func (s *Server) Refusals() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refusals
}

// refuse is for a request that a client had no way to know better than. The first reason counts.
func (c *checker) refuse(when bool, status int, format string, args ...any) {
	if when && c.refusal == nil {
		c.refusal = &Reply{Status: status, Text: fmt.Sprintf(format, args...)}
	}
}

// judge applies the quirks that are the same in every API.
func (c *checker) judge(r Request) {
	c.refuse(c.TextOnly && slices.ContainsFunc(r.Messages, func(m Message) bool { return m.Images != nil }), http.StatusInternalServerError,
		"image input is not supported - hint: if this is unexpected, you may need to provide the mmproj")
	c.refuse(c.StrictTurns && !alternates(r.Messages), http.StatusInternalServerError,
		"Jinja Exception: After the optional system message, conversation roles must alternate user and assistant roles "+
			"except for tool calls and results.")
	thoughtless := slices.ContainsFunc(r.Messages, func(m Message) bool { return m.Role == "assistant" && !m.Thinks })
	c.refuse(c.DemandsThinking && len(r.Tools) > 0 && thoughtless, http.StatusBadRequest,
		"The `reasoning_content` in the thinking mode must be passed back to the API.")
	for i, tool := range r.Tools {
		var root object
		_ = json.Unmarshal(tool.Schema, &root)
		eachSchema(root, func(s object) {
			properties, _ := s["properties"].(object)
			c.refuse(c.ClosedSchemas && s["type"] == "object" && len(properties) == 0, http.StatusBadRequest,
				"* GenerateContentRequest.tools[0].function_declarations[%d].parameters.properties: should be non-empty for OBJECT type", i)
		})
	}
	c.refuse(c.Context > 0 && r.tokens() > c.Context, http.StatusBadRequest,
		"request (%d tokens) exceeds the available context size (%d tokens), try increasing it", r.tokens(), c.Context)
}

func alternates(messages []Message) bool {
	next := "user"
	for _, m := range messages {
		if m.Role == "tool" || len(m.Calls) > 0 {
			continue
		}
		if m.Role != next {
			return false
		}
		next = map[string]string{"user": "assistant", "assistant": "user"}[next]
	}
	return true
}

// tokens counts a digit as one, as many models do, and four of any other bytes.
func (r Request) tokens() int {
	quarters := len(r.System) + len(encode(r.Tools))
	for _, m := range r.Messages {
		for _, b := range []byte(m.Text + string(encode(m.Calls))) {
			if quarters++; b >= '0' && b <= '9' {
				quarters += 3
			}
		}
	}
	return quarters / 4
}
