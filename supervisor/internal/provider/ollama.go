package provider

import (
	"context"
	"encoding/json"
)

const (
	// Ollama silently drops what does not fit its context, which by default can be smaller than
	// the tools alone. The size asked for doubles as needed, since each change reloads the model.
	minOllamaContext = 32 << 10
	maxOllamaContext = 256 << 10
	ollamaReplyRoom  = 4 << 10
	bytesPerToken    = 3
	tokensPerImage   = 2 << 10
)

// ollama speaks Ollama's own chat API.
type ollama struct{ *service }

type ollamaResponse struct {
	Message struct {
		Content, Thinking string
		ToolCalls         []struct {
			ID       string
			Function functionCall
		} `json:"tool_calls"`
	}
	Done       bool
	DoneReason string `json:"done_reason"`
	Input      *int64 `json:"prompt_eval_count"`
	Output     *int64 `json:"eval_count"`
}

func (o ollama) complete(ctx context.Context, t turn) (Response, error) {
	options := object{"num_ctx": contextSize(t)}
	if t.maxTokens > 0 {
		options["num_predict"] = t.maxTokens
	}
	request := object{"model": t.model, "messages": o.messages(t), "stream": false, "options": options}
	if len(t.Tools) > 0 {
		request["tools"] = functionTools(t.Tools)
	}
	if t.effort == "none" {
		request["think"] = false
	} else if t.effort != "" {
		request["think"] = t.effort
	}
	var out ollamaResponse
	if err := o.post(ctx, request, &out); err != nil {
		return Response{}, err
	}
	r := Response{Message{Text: out.Message.Content}, StopDone, Usage{InputTokens: out.Input, OutputTokens: out.Output}}
	if !out.Done {
		return r, o.malformed()
	}
	if out.DoneReason == "length" {
		r.Stop = StopCutOff
	}
	for _, call := range out.Message.ToolCalls {
		r.Message.Calls = append(r.Message.Calls, call.Function.call(call.ID))
	}
	if out.Message.Thinking != "" {
		r.Message.Opaque = seal(digest(o.url.String(), t.model), out.Message.Thinking)
	}
	return r, nil
}

func (o ollama) messages(t turn) []object {
	var messages []object
	if t.System != "" {
		messages = append(messages, object{"role": "system", "content": t.System})
	}
	names := map[string]string{}
	for _, m := range picturesApart(t.Messages) {
		out := object{"role": m.Role, "content": resultText(m)}
		var calls []object
		for _, call := range m.Calls {
			names[call.ID] = call.Name
			calls = append(calls, object{"function": object{"name": call.Name, "arguments": json.RawMessage(call.Arguments)}})
			out["tool_calls"] = calls
		}
		var images [][]byte
		for _, image := range m.Images {
			images = append(images, image.Data)
			out["images"] = images
		}
		if m.Role == RoleTool {
			out["tool_name"] = names[m.CallID]
		}
		if thinking, ok := unseal[string](m.Opaque, digest(o.url.String(), t.model)); ok {
			out["thinking"] = thinking
		}
		messages = append(messages, out)
	}
	return messages
}

func contextSize(t turn) int {
	bytes, tokens := len(t.System)+len(encode(t.Tools)), max(t.maxTokens, ollamaReplyRoom)
	for _, m := range t.Messages {
		bytes += len(m.Text) + len(encode(m.Calls)) + len(m.Opaque)
		tokens += tokensPerImage * len(m.Images)
	}
	size := minOllamaContext
	for size < tokens+bytes/bytesPerToken && size < maxOllamaContext {
		size *= 2
	}
	return size
}
