package provider

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"strings"
	"sync/atomic"
)

const chatPath = "/chat/completions"

// openAI speaks the Chat Completions API, as OpenAI and the services that follow it do.
type openAI struct {
	*service
	// moved is set once the service has said that the model needs the Responses API.
	moved atomic.Bool
	// oldLimit is set once the service has refused max_completion_tokens, which replaced max_tokens.
	oldLimit atomic.Bool
	// unreasoning is that of responses.
	unreasoning atomic.Bool
}

type openAIResponse struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content          json.RawMessage
			Refusal          string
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

func (o *openAI) complete(ctx context.Context, t turn) (Response, error) {
	if o.moved.Load() || strings.HasSuffix(o.url.Path, responsesPath) {
		return newResponses(*o.service, &o.unreasoning).complete(ctx, t)
	}
	old := o.oldLimit.Load()
	a, err := o.exchange(ctx, o.request(t, old))
	switch {
	case a.refusesOver("v1" + responsesPath):
		r, err := newResponses(*o.service, &o.unreasoning).complete(ctx, t)
		o.moved.CompareAndSwap(false, err == nil)
		return r, err
	case a.refusesOver("max_completion_tokens") && !old:
		if again, err := o.exchange(ctx, o.request(t, true)); err == nil && again.status/100 == 2 {
			o.oldLimit.Store(true)
			a = again
		}
	}
	var out openAIResponse
	if err == nil {
		err = o.decode(a, &out)
	}
	if err != nil {
		return Response{}, err
	}
	return o.response(t, out)
}

func (o *openAI) request(t turn, oldLimit bool) object {
	var messages []object
	if t.System != "" {
		messages = append(messages, object{"role": "system", "content": t.System})
	}
	for _, m := range picturesApart(t.Messages) {
		extras, _ := unseal[openAIExtras](m.Opaque, digest(o.url.String(), t.model))
		messages = append(messages, openAIMessage(m, extras))
	}
	request := object{"model": t.model, "messages": messages}
	if len(t.Tools) > 0 {
		request["tools"] = functionTools(t.Tools)
	}
	if t.effort != "" {
		request["reasoning_effort"] = t.effort
	}
	if t.maxTokens > 0 && oldLimit {
		request["max_tokens"] = t.maxTokens
	} else if t.maxTokens > 0 {
		request["max_completion_tokens"] = t.maxTokens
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

func (o *openAI) response(t turn, out openAIResponse) (Response, error) {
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
	case reason == "length", reason == "model_length":
		r.Stop = StopCutOff
	case reason == "error":
		return r, failed("%s failed in the middle of its answer.", o.origin).WithHint("Try again later.")
	}
	r.Message.Text = cmp.Or(m.Refusal, contentText(m.Content))
	extras := openAIExtras{object{"reasoning_content": m.ReasoningContent, "reasoning_details": m.ReasoningDetails}, map[int]any{}}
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
