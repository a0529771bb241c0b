package standin

import (
	"cmp"
	"errors"
	"net/http"
)

// ollama is Ollama's chat API. It also refuses what Ollama would silently get wrong: an unknown
// field, a result that names no call, and a prompt that it would cut to fit the context.
type ollama struct{}

type ollamaMessage struct {
	Role     string   `json:"role"`
	Content  string   `json:"content"`
	Thinking string   `json:"thinking"`
	Images   [][]byte `json:"images"`
	ToolName string   `json:"tool_name"`
	CallID   string   `json:"tool_call_id"`
	Calls    []struct {
		ID       string `json:"id"`
		Function struct {
			Name      string `json:"name"`
			Arguments object `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
}

func (o ollama) read(c *checker, r *http.Request, body []byte, _ string) (Request, writer) {
	var in struct {
		Model    string          `json:"model"`
		Messages []ollamaMessage `json:"messages"`
		Tools    []functionTool  `json:"tools"`
		Stream   *bool           `json:"stream"`
		Truncate *bool           `json:"truncate"`
		Shift    *bool           `json:"shift"`
		Think    any             `json:"think"`
		Options  struct {
			Context int `json:"num_ctx"`
			Predict int `json:"num_predict"`
		} `json:"options"`
	}
	in.Options.Context = 4096
	c.post(r, "/api/chat", "", "")
	c.strict(body, &in)
	request := Request{Model: in.Model, MaxTokens: in.Options.Predict, Tools: c.functionTools(in.Tools)}
	if effort, ok := in.Think.(string); ok {
		request.Effort = effort
		c.oneOf("think", effort, "low", "medium", "high", "max")
	} else if in.Think == false {
		request.Effort = "none"
	}
	var open []Call
	for _, wire := range in.Messages {
		m := Message{Role: wire.Role, Text: wire.Content, CallID: wire.CallID, Images: wire.Images, Thinks: wire.Thinking != ""}
		c.oneOf("role", m.Role, "system", "user", "assistant", "tool")
		for _, image := range m.Images {
			c.image("", image)
		}
		for _, call := range wire.Calls {
			m.Calls = append(m.Calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: string(encode(call.Function.Arguments))})
		}
		switch {
		case m.Role == "system":
			request.System += m.Text
			continue
		case m.Role != "tool":
			c.rule(len(open) == 0, "a call has no result")
			open = m.Calls
		case len(open) > 0 && open[0].Name == wire.ToolName && open[0].ID == wire.CallID && wire.CallID != "":
			open = open[1:]
		default:
			c.add(errors.New("tool_name or tool_call_id is not that of the next call"))
		}
		request.Messages = append(request.Messages, m)
	}
	c.rule(len(request.Messages) > 0, "there are no messages")
	c.rule(len(open) == 0, "a call has no result")
	c.rule(in.Stream != nil && !*in.Stream, "the request is streamed, as it is by default")
	// The size is lowered to what the model was trained for.
	c.Context = min(in.Options.Context, cmp.Or(c.Context, in.Options.Context))
	refuses := in.Truncate != nil && !*in.Truncate && in.Shift != nil && !*in.Shift
	c.rule(refuses || request.tokens() <= c.Context, "the prompt overflows num_ctx, and its start is dropped")
	return request, func(reply Reply, _ int) any { return o.write(reply, cmp.Or(in.Options.Predict, in.Options.Context)) }
}

func (ollama) write(reply Reply, limit int) any {
	message, reason := object{"role": "assistant", "content": reply.Text, "thinking": reply.Thinking}, "stop"
	var calls []object
	for _, call := range reply.Calls {
		calls = append(calls, object{"function": object{"name": call.Name, "arguments": argumentsObject(call.Arguments)}})
		message["tool_calls"] = calls
	}
	written := OutputTokens
	if reply.CutOff {
		reason, written = "length", limit
	} else if reply.ContextFull {
		reason = "length"
	}
	return object{
		"model": Model, "message": message, "done": true, "done_reason": reason, "prompt_eval_count": InputTokens, "eval_count": written,
	}
}

func (ollama) complaint(message string) any { return object{"error": message} }
