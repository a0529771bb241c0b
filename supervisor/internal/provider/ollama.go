package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"sync"
)

const (
	// Ollama's default context can be smaller than the tools alone. The size asked for doubles as
	// needed and never falls, since each change reloads the model.
	minOllamaContext = 32 << 10
	maxOllamaContext = 256 << 10
	ollamaReplyRoom  = 4 << 10
	bytesPerToken    = 3
	tokensPerImage   = 2 << 10
)

// ollama speaks Ollama's own chat API.
type ollama struct {
	*service
	mu    sync.Mutex
	sizes map[string]int // the largest context so far, by model
}

// atLeast returns the size of the model's context, which it may raise.
func (o *ollama) atLeast(model string, size int) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.sizes[model] = max(o.sizes[model], size)
	return o.sizes[model]
}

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

func (o *ollama) write(t turn) wire {
	size := o.atLeast(t.model, contextSize(t))
	options := object{"num_ctx": size}
	if t.maxTokens > 0 {
		options["num_predict"] = t.maxTokens
	}
	// Ollama lowers the size to what the model was trained for. By default it then drops the first messages, and so the task.
	request := object{"model": t.model, "messages": o.messages(t), "stream": false, "truncate": false, "shift": false, "options": options}
	if len(t.Tools) > 0 {
		request["tools"] = functionTools(t.Tools)
	}
	if t.effort == "none" {
		request["think"] = false
	} else if t.effort != "" {
		request["think"] = t.effort
	}
	return wire{
		url: o.url, body: encode(request), read: func(a answer) (Response, error) { return o.response(t, a) },
		// A refusal that names the size asked for is the fault of our estimate, and not of the model.
		widen: func(a answer) bool {
			return size < maxOllamaContext && bytes.Contains(a.body, []byte(strconv.Itoa(size))) && o.atLeast(t.model, 2*size) > size
		},
	}
}

func (o *ollama) response(t turn, a answer) (Response, error) {
	var out ollamaResponse
	if err := o.decode(a, &out); err != nil {
		return Response{}, err
	}
	r := Response{Message{Text: out.Message.Content}, StopDone, Usage{InputTokens: out.Input, OutputTokens: out.Output}}
	if !out.Done {
		return r, o.malformed()
	}
	if out.DoneReason == "length" {
		// It has one word for both limits. A short reply that is within ours met the context's.
		if out.Output != nil && *out.Output < cmp.Or(int64(t.maxTokens), ollamaReplyRoom) {
			return r, errFilledContext()
		}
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

func (o *ollama) messages(t turn) []object {
	var messages []object
	if t.System != "" {
		messages = append(messages, object{"role": "system", "content": t.System})
	}
	names := map[string]string{}
	for _, m := range t.alternating() {
		out := object{"role": m.Role, "content": resultText(m)}
		var calls []object
		for _, call := range m.Calls {
			names[call.ID] = call.Name
			calls = append(calls, object{"id": call.ID, "function": object{"name": call.Name, "arguments": json.RawMessage(call.Arguments)}})
			out["tool_calls"] = calls
		}
		var images [][]byte
		for _, image := range m.Images {
			images = append(images, image.Data)
			out["images"] = images
		}
		if m.Role == RoleTool {
			out["tool_name"], out["tool_call_id"] = names[m.CallID], m.CallID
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
