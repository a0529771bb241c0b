package standin

import (
	"errors"
	"net/http"
)

// ollama is Ollama's chat API. It also refuses what Ollama would silently get wrong: an unknown
// field, a result that names no call, and a prompt that overflows the context.
type ollama struct{}

type ollamaMessage struct {
	Role     string   `json:"role"`
	Content  string   `json:"content"`
	Thinking string   `json:"thinking"`
	Images   [][]byte `json:"images"`
	ToolName string   `json:"tool_name"`
	Calls    []struct {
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
		c.oneOf("think", effort, "low", "medium", "high")
	} else if in.Think == false {
		request.Effort = "none"
	}
	var open []Call
	size := len(encode(request.Tools))
	for _, wire := range in.Messages {
		m := Message{Role: wire.Role, Text: wire.Content, Images: wire.Images, Thinks: wire.Thinking != ""}
		size += len(m.Text)
		c.oneOf("role", m.Role, "system", "user", "assistant", "tool")
		for _, image := range m.Images {
			c.image("", image)
		}
		for _, call := range wire.Calls {
			m.Calls = append(m.Calls, Call{Name: call.Function.Name, Arguments: string(encode(call.Function.Arguments))})
		}
		switch {
		case m.Role == "system":
			request.System += m.Text
			continue
		case m.Role != "tool":
			c.rule(len(open) == 0, "a call has no result")
			open = m.Calls
		case len(open) > 0 && open[0].Name == wire.ToolName:
			open = open[1:]
		default:
			c.add(errors.New("tool_name is not that of the next call"))
		}
		request.Messages = append(request.Messages, m)
	}
	c.rule(len(request.Messages) > 0, "there are no messages")
	c.rule(len(open) == 0, "a call has no result")
	c.rule(in.Stream != nil && !*in.Stream, "the request is streamed, as it is by default")
	c.rule(size/4 < in.Options.Context, "the prompt overflows num_ctx")
	return request, o.write
}

func (ollama) write(reply Reply, _ int) any {
	message, reason := object{"role": "assistant", "content": reply.Text, "thinking": reply.Thinking}, "stop"
	var calls []object
	for _, call := range reply.Calls {
		calls = append(calls, object{"function": object{"name": call.Name, "arguments": argumentsObject(call.Arguments)}})
		message["tool_calls"] = calls
	}
	if reply.CutOff {
		reason = "length"
	}
	return object{
		"model": Model, "message": message, "done": true, "done_reason": reason, "prompt_eval_count": InputTokens, "eval_count": OutputTokens,
	}
}

func (ollama) complaint(message string) any { return object{"error": message} }
