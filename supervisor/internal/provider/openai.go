package provider

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"strings"
)

const chatPath = "/chat/completions"

// openAI speaks the Chat Completions API, as OpenAI and the services that follow it do.
type openAI struct{ *service }

type openAIResponse struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content          json.RawMessage
			Refusal          string
			Reasoning        any
			ReasoningContent any `json:"reasoning_content"`
			ReasoningDetails any `json:"reasoning_details"`
			ToolCalls        []struct {
				ID           string
				Function     functionCall
				ExtraContent any `json:"extra_content"`
			} `json:"tool_calls"`
		}
	}
	Usage struct {
		Prompt            *int64       `json:"prompt_tokens"`
		Completion        *int64       `json:"completion_tokens"`
		PromptDetails     tokenDetails `json:"prompt_tokens_details"`
		CompletionDetails tokenDetails `json:"completion_tokens_details"`
	}
}

type functionCall struct {
	Name      string
	Arguments json.RawMessage
}

// call takes the arguments as a string that holds JSON, or as JSON itself.
func (f functionCall) call(id string) Call {
	var text string
	if json.Unmarshal(f.Arguments, &text) != nil {
		text = string(f.Arguments)
	}
	return Call{id, f.Name, text}
}

// openAIExtras is the reasoning that some compatible services add to a reply and need back.
type openAIExtras struct {
	Message object      `json:"message,omitempty"`
	Calls   map[int]any `json:"calls,omitempty"`
}

func (o openAI) write(t turn) wire {
	w := wire{url: o.url}
	if t.has(needsResponses) || strings.HasSuffix(o.url.Path, responsesPath) {
		w = responses(o).write(t)
	} else {
		w.body, w.read = encode(o.request(t)), func(a answer) (Response, error) { return o.response(t, a) }
	}
	// Azure takes a key in a header of its own, and a token as others do.
	w.keyHeader = t.has(keyHeader) && strings.Contains(o.url.Path, "/openai/")
	return w
}

func (o openAI) request(t turn) object {
	var messages []object
	if t.System != "" {
		messages = append(messages, object{"role": "system", "content": t.System})
	}
	for _, m := range t.alternating() {
		extras, _ := unseal[openAIExtras](m.Opaque, digest(o.url.String(), t.model))
		message := openAIMessage(m, extras)
		if thought, _ := message["reasoning_content"].(string); thought == "" && m.Role == RoleAssistant && t.has(demandsThinking) {
			message["reasoning_content"] = " " // Some take an empty one for none.
		}
		messages = append(messages, message)
	}
	request := object{"model": t.model, "messages": messages}
	if len(t.Tools) > 0 {
		request["tools"] = functionTools(t.Tools)
	}
	if t.effort != "" {
		request["reasoning_effort"] = t.effort
	}
	if t.maxTokens > 0 && !t.has(oldLimitOnly) {
		request["max_completion_tokens"] = t.maxTokens
	}
	// Servers that people run themselves, such as Ollama, ignore the newer name in silence.
	if t.maxTokens > 0 && (t.has(oldLimitOnly) || o.url.Scheme == "http" && !t.has(newLimitOnly)) {
		request["max_tokens"] = t.maxTokens
	}
	return request
}

func functionTools(tools []Tool) []object {
	var out []object
	for _, tool := range tools {
		out = append(out, object{"type": "function", "function": tool.described("parameters")})
	}
	return out
}

func openAIMessage(m Message, extras openAIExtras) object {
	out := object{}
	maps.Copy(out, extras.Message)
	out["role"], out["content"] = m.Role, resultText(m)
	if m.Role == RoleTool {
		out["tool_call_id"] = m.CallID
	}
	if len(m.Images) > 0 {
		var parts []object
		if m.Text != "" {
			parts = append(parts, object{"type": "text", "text": m.Text})
		}
		for _, image := range m.Images {
			parts = append(parts, object{"type": "image_url", "image_url": object{"url": image.dataURL()}})
		}
		out["content"] = parts
	}
	if len(m.Calls) > 0 {
		calls := make([]object, len(m.Calls))
		for i, call := range m.Calls {
			calls[i] = object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}}
			if extra, ok := extras.Calls[i]; ok {
				calls[i]["extra_content"] = extra
			}
		}
		out["tool_calls"] = calls
		if m.Text == "" {
			out["content"] = nil
		}
	}
	return out
}

func (i Image) dataURL() string {
	return "data:" + i.MIME + ";base64," + base64.StdEncoding.EncodeToString(i.Data)
}

func (o openAI) response(t turn, a answer) (Response, error) {
	var out openAIResponse
	if err := o.decode(a, &out); err != nil {
		return Response{}, err
	}
	r := Response{Stop: StopDone, Usage: Usage{
		InputTokens: out.Usage.Prompt, CachedTokens: out.Usage.PromptDetails.Cached,
		OutputTokens: out.Usage.Completion, ReasoningTokens: out.Usage.CompletionDetails.Reasoning,
	}}
	if len(out.Choices) == 0 {
		return r, o.malformed()
	}
	reason, m := out.Choices[0].FinishReason, out.Choices[0].Message
	switch {
	case m.Refusal != "", reason == "content_filter":
		r.Stop = StopRefused
	case reason == "length":
		r.Stop = StopCutOff
	case reason == "model_length", reason == "model_context_window_exceeded":
		return r, errFilledContext()
	case reason == "error":
		return r, failed("%s failed in the middle of its answer.", o.origin).WithHint("Try again later.")
	}
	r.Message.Text = cmp.Or(m.Refusal, contentText(m.Content))
	extras := openAIExtras{
		object{"reasoning": m.Reasoning, "reasoning_content": m.ReasoningContent, "reasoning_details": m.ReasoningDetails}, map[int]any{},
	}
	maps.DeleteFunc(extras.Message, func(_ string, value any) bool { return value == nil })
	for i, call := range m.ToolCalls {
		r.Message.Calls = append(r.Message.Calls, call.Function.call(call.ID))
		if call.ExtraContent != nil {
			extras.Calls[i] = call.ExtraContent
		}
	}
	if len(extras.Message)+len(extras.Calls) > 0 {
		r.Message.Opaque = seal(digest(o.url.String(), t.model), extras)
	}
	return r, nil
}

// contentText reads content that is a string, a list of parts or null.
func contentText(content json.RawMessage) (text string) {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(content, &text) != nil && json.Unmarshal(content, &parts) == nil {
		for _, part := range parts {
			if part.Type == "text" {
				text += part.Text
			}
		}
	}
	return text
}
