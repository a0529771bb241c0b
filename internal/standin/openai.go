package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// openAI is OpenAI's Chat Completions API with a reasoning model, which refuses max_tokens.
// Thinking travels as reasoning_content, as it does in compatible services.
type openAI struct{ reasoningField string }

type functionTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Parameters  jsontext.Value `json:"parameters"`
	} `json:"function"`
}

func (c *checker) functionTools(in []functionTool) (tools []Tool) {
	for _, tool := range in {
		c.oneOf("a tool's type", tool.Type, "function")
		tools = append(tools, Tool{tool.Function.Name, tool.Function.Description, json.RawMessage(tool.Function.Parameters)})
	}
	c.tools(tools)
	return tools
}

type openAIMessage struct {
	Role      string         `json:"role"`
	Content   jsontext.Value `json:"content"`
	Reasoning string         `json:"reasoning_content"`
	Thought   string         `json:"reasoning"`
	CallID    string         `json:"tool_call_id"`
	Calls     []struct {
		ID       string `json:"id"`
		Type     string `json:"type"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
}

func (o openAI) read(c *checker, r *http.Request, body []byte, key string) (Request, writer) {
	var in struct {
		Model     string          `json:"model"`
		Messages  []openAIMessage `json:"messages"`
		Tools     []functionTool  `json:"tools"`
		MaxTokens *int            `json:"max_completion_tokens"`
		OldLimit  *int            `json:"max_tokens"`
		Effort    string          `json:"reasoning_effort"`
		Stream    bool            `json:"stream"`
	}
	if c.ResponsesOnly && strings.HasSuffix(r.URL.Path, "/responses") {
		return responses{}.read(c, r, body, key)
	}
	c.openAIPost(r, "/openai/deployments/"+Model, "/chat/completions", key)
	c.strict(body, &in)
	c.refuse(c.ResponsesOnly, http.StatusNotFound,
		"This is not a chat model and thus not supported in the v1/chat/completions endpoint. Did you mean to use v1/completions?")
	if o.reasoningField = "reasoning_content"; c.OllamaV1 {
		o.reasoningField, in.MaxTokens, in.OldLimit = "reasoning", in.OldLimit, nil
	}
	c.refuse(in.OldLimit != nil, http.StatusBadRequest,
		"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
	request := Request{Model: in.Model, Effort: in.Effort, Tools: c.functionTools(in.Tools)}
	if in.MaxTokens != nil {
		request.MaxTokens = *in.MaxTokens
	}
	for _, wire := range in.Messages {
		if m := wire.read(c); m.Role == "system" || m.Role == "developer" {
			request.System += m.Text
		} else {
			request.Messages = append(request.Messages, m)
		}
	}
	c.pairs(request.Messages)
	c.rule(!in.Stream, "the request is streamed")
	c.rule(in.MaxTokens == nil || *in.MaxTokens > 0, "max_completion_tokens is not positive")
	c.rule(in.Tools == nil || len(in.Tools) > 0 && len(in.Tools) <= 128, "tools does not hold 1 to 128")
	c.oneOf("reasoning_effort", in.Effort, "", "none", "minimal", "low", "medium", "high", "xhigh", "max")
	return request, o.write
}

// openAIPost checks the address and the key. Azure has the path under a base of its own.
func (c *checker) openAIPost(r *http.Request, azureBase, path, key string) {
	if !c.Azure {
		c.post(r, "/v1"+path, "Authorization", "Bearer "+key)
		return
	}
	c.post(r, azureBase+path, "", "")
	c.rule(r.URL.Query().Has("api-version") != strings.HasSuffix(azureBase, "/v1"), "api-version is for, and required of, a deployment")
	c.refuse(r.Header.Get("Api-Key") != key, http.StatusUnauthorized, "Unauthorized. Access token is missing, invalid, or has expired.")
}

func (in openAIMessage) read(c *checker) Message {
	if c.OllamaV1 {
		in.Reasoning = in.Thought
	}
	m := Message{Role: in.Role, CallID: in.CallID, Thinks: in.Reasoning != ""}
	c.oneOf("role", in.Role, "system", "developer", "user", "assistant", "tool")
	c.rule((in.Role == "tool") == (in.CallID != ""), "tool_call_id is for, and required of, a tool's message")
	c.rule(in.Calls == nil || len(in.Calls) > 0 && in.Role == "assistant", "tool_calls is empty, or not the assistant's")
	for _, call := range in.Calls {
		c.oneOf("a call's type", call.Type, "function")
		c.plain("a call's name", call.Function.Name)
		c.rule(call.ID != "" && len(call.ID) <= 40, "a call's id does not have 1 to 40 characters")
		m.Calls = append(m.Calls, Call{call.ID, call.Function.Name, call.Function.Arguments})
	}
	switch in.Content.Kind() {
	case '"':
		c.strict(in.Content, &m.Text)
	case '[':
		c.openAIParts(in.Content, &m)
	default:
		c.rule(len(m.Calls) > 0, "a message has no content")
	}
	return m
}

func (c *checker) openAIParts(content []byte, m *Message) {
	var parts []struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Image struct {
			URL string `json:"url"`
		} `json:"image_url"`
	}
	c.strict(content, &parts)
	for _, part := range parts {
		m.Text += part.Text
		c.oneOf("a part's type", part.Type, "text", "image_url")
		if part.Type == "image_url" {
			c.rule(m.Role == "user", "only a user's message may hold an image")
			m.Images = append(m.Images, c.dataURL(part.Image.URL))
		}
	}
	c.rule(len(parts) > 0, "content is an empty list")
}

func (o openAI) write(reply Reply, serial int) any {
	message, reason := object{"role": "assistant", "content": nil, "refusal": nil}, "stop"
	if reply.Refusal {
		message["refusal"] = reply.Text
	} else if reply.Text != "" {
		message["content"] = reply.Text
	}
	if reply.Thinking != "" {
		message[o.reasoningField] = reply.Thinking
	}
	var calls []object
	for i, call := range reply.Calls {
		id := fmt.Sprintf("call_%d_%d", serial, i)
		calls = append(calls, object{"id": id, "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}})
		message["tool_calls"], reason = calls, "tool_calls"
	}
	if reply.CutOff {
		reason = "length"
	}
	return object{
		"id": fmt.Sprint("chatcmpl-", serial), "object": "chat.completion", "model": Model,
		"choices": []object{{"index": 0, "message": message, "finish_reason": reason}},
		"usage": object{
			"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
			"prompt_tokens_details": object{"cached_tokens": CachedTokens},
		},
	}
}

func (openAI) complaint(message string) any {
	return object{"error": object{"message": message, "type": "invalid_request_error", "param": nil, "code": nil}}
}
