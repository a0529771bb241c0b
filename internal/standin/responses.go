package standin

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// responses is OpenAI's Responses API, without stored state.
type responses struct{ encrypt bool }

type responsesItem struct {
	Type      string         `json:"type"`
	ID        string         `json:"id"`
	Status    string         `json:"status"`
	Phase     string         `json:"phase"`
	Role      string         `json:"role"`
	Content   jsontext.Value `json:"content"`
	CallID    string         `json:"call_id"`
	Name      string         `json:"name"`
	Arguments string         `json:"arguments"`
	Output    string         `json:"output"`
	Summary   []any          `json:"summary"`
	Encrypted string         `json:"encrypted_content"`
}

func (responses) read(c *checker, r *http.Request, body []byte, key string) (Request, writer) {
	var in struct {
		Model        string          `json:"model"`
		Instructions string          `json:"instructions"`
		Input        []responsesItem `json:"input"`
		Tools        []struct {
			Type        string         `json:"type"`
			Name        string         `json:"name"`
			Description string         `json:"description"`
			Parameters  jsontext.Value `json:"parameters"`
			Strict      *bool          `json:"strict"`
		} `json:"tools"`
		Reasoning struct {
			Effort string `json:"effort"`
		} `json:"reasoning"`
		MaxTokens int      `json:"max_output_tokens"`
		Include   []string `json:"include"`
		Store     bool     `json:"store"`
		Stream    bool     `json:"stream"`
	}
	c.openAIPost(r, "/openai/v1", "/responses", key)
	c.strict(body, &in)
	request := Request{Model: in.Model, Effort: in.Reasoning.Effort, System: in.Instructions, MaxTokens: in.MaxTokens}
	for _, tool := range in.Tools {
		request.Tools = append(request.Tools, Tool{tool.Name, tool.Description, json.RawMessage(tool.Parameters)})
		c.oneOf("a tool's type", tool.Type, "function")
		c.rule(tool.Strict != nil && !*tool.Strict, "an open schema is strict")
	}
	for _, item := range in.Input {
		m := item.read(c)
		// One turn is several items.
		if n := len(request.Messages) - 1; n >= 0 && request.Messages[n].Role == m.Role && (m.Role == "assistant" || m.Images != nil) {
			last := &request.Messages[n]
			last.Text, last.Calls, last.Images = last.Text+m.Text, append(last.Calls, m.Calls...), append(last.Images, m.Images...)
			last.Phase += m.Phase
		} else {
			request.Messages = append(request.Messages, m)
		}
	}
	c.tools(request.Tools)
	c.pairs(request.Messages)
	c.rule(!in.Stream, "the request is streamed")
	c.oneOf("reasoning.effort", request.Effort, "", "none", "minimal", "low", "medium", "high", "xhigh", "max")
	return request, responses{encrypt: slices.Contains(in.Include, "reasoning.encrypted_content")}.write
}

func (in responsesItem) read(c *checker) Message {
	switch in.Type {
	case "reasoning":
		c.rule(in.Encrypted != "" && in.Summary != nil, "the reasoning %s was not stored", in.ID)
		return Message{Role: "assistant", Thinks: true}
	case "function_call":
		c.plain("a call's name", in.Name)
		c.rule(in.CallID != "" && len(in.CallID) <= 64, "call_id does not have 1 to 64 characters")
		return Message{Role: "assistant", Calls: []Call{{in.CallID, in.Name, in.Arguments}}}
	case "function_call_output":
		return Message{Role: "tool", CallID: in.CallID, Text: in.Output}
	}
	m := Message{Role: in.Role, Phase: in.Phase}
	c.oneOf("an item's type", in.Type, "", "message")
	c.oneOf("role", in.Role, "user", "assistant")
	if in.Content.Kind() == '"' {
		c.strict(in.Content, &m.Text)
		return m
	}
	var parts []struct {
		Type   string `json:"type"`
		Text   string `json:"text"`
		Image  string `json:"image_url"`
		Detail string `json:"detail"`
	}
	c.strict(in.Content, &parts)
	allowed := []string{"input_text", "input_image"}
	if in.Role == "assistant" {
		allowed = []string{"output_text"}
	}
	for _, part := range parts {
		m.Text += part.Text
		c.oneOf("a part's type", part.Type, allowed...)
		if part.Type == "input_image" {
			c.oneOf("detail", part.Detail, "low", "high", "auto")
			m.Images = append(m.Images, c.dataURL(part.Image))
		}
	}
	return m
}

func (c *checker) dataURL(address string) []byte {
	mediaType, encoded, _ := strings.Cut(strings.TrimPrefix(address, "data:"), ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	c.add(err)
	c.image(mediaType, data)
	return data
}

func (r responses) write(reply Reply, serial int) any {
	output := []object{}
	if reply.Thinking != "" {
		output = append(output, object{"type": "reasoning", "id": fmt.Sprint("rs_", serial), "summary": []any{}})
		if r.encrypt {
			output[0]["encrypted_content"] = []byte(reply.Thinking)
		}
	}
	part := object{"type": "output_text", "text": reply.Text}
	if reply.Refusal {
		part = object{"type": "refusal", "refusal": reply.Text}
	}
	phase := "final_answer"
	if len(reply.Calls) > 0 {
		phase = "commentary"
	}
	if reply.Text != "" || reply.Refusal {
		output = append(output, object{
			"type": "message", "id": fmt.Sprint("msg_", serial), "role": "assistant", "status": "completed", "content": []object{part},
			"phase": phase,
		})
	}
	for i, call := range reply.Calls {
		id := fmt.Sprintf("%d_%d", serial, i)
		output = append(output, object{
			"type": "function_call", "id": "fc_" + id, "call_id": "call_" + id, "name": call.Name, "arguments": call.Arguments,
		})
	}
	out := object{
		"object": "response", "status": "completed", "error": nil, "incomplete_details": nil, "output": output,
		"usage": object{
			"input_tokens": InputTokens, "output_tokens": OutputTokens, "input_tokens_details": object{"cached_tokens": CachedTokens},
		},
	}
	if reply.CutOff {
		out["status"], out["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	return out
}

func (responses) complaint(message string) any { return openAI{}.complaint(message) }
