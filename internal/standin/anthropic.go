package standin

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// anthropic is the Messages API with a model that takes no prefill, and whose thinking is bound
// to all that came before it.
type anthropic struct{}

type cacheControl struct {
	Type string `json:"type"`
}

type anthropicBlock struct {
	Type      string           `json:"type"`
	Text      string           `json:"text"`
	Thinking  string           `json:"thinking"`
	Signature string           `json:"signature"`
	ID        string           `json:"id"`
	Name      string           `json:"name"`
	Input     object           `json:"input"`
	CallID    string           `json:"tool_use_id"`
	IsError   bool             `json:"is_error"`
	Content   []anthropicBlock `json:"content"`
	Cache     *cacheControl    `json:"cache_control"`
	Source    struct {
		Type      string `json:"type"`
		MediaType string `json:"media_type"`
		Data      []byte `json:"data"`
	} `json:"source"`
}

type anthropicRequest struct {
	Model     string           `json:"model"`
	MaxTokens int              `json:"max_tokens"`
	System    []anthropicBlock `json:"system"`
	Messages  []struct {
		Role    string           `json:"role"`
		Content []anthropicBlock `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Schema      jsontext.Value `json:"input_schema"`
	} `json:"tools"`
	Output struct {
		Effort string `json:"effort"`
	} `json:"output_config"`
	Thinking struct {
		Type string `json:"type"`
	} `json:"thinking"`
	Cache  *cacheControl `json:"cache_control"`
	Stream bool          `json:"stream"`
}

// signature signs thinking that follows the first n messages.
func (in anthropicRequest) signature(n int, thinking string) string {
	return fmt.Sprintf("%x", sha256.Sum256(encode([]any{in.System, in.Tools, in.Messages[:n], thinking})))
}

func (anthropic) read(c *checker, r *http.Request, body []byte, key string) (Request, writer) {
	var in anthropicRequest
	c.post(r, "/v1/messages", "X-Api-Key", key)
	c.strict(body, &in)
	request := Request{Model: in.Model, Effort: in.Output.Effort, MaxTokens: in.MaxTokens}
	c.oneOf("thinking", in.Thinking.Type, "", "adaptive")
	c.refuse(c.NoAdaptiveThinking && in.Thinking.Type != "", http.StatusBadRequest, "adaptive thinking is not supported on this model")
	c.rule(c.NoAdaptiveThinking || in.Output.Effort == "" || in.Thinking.Type != "", "the model does not think at that effort unless asked to")
	cachedBlocks := in.useCache(c)
	blocks := 0
	for _, block := range in.System {
		request.System += block.Text
		block.check(c, "text")
	}
	for _, tool := range in.Tools {
		request.Tools = append(request.Tools, Tool{tool.Name, tool.Description, json.RawMessage(tool.Schema)})
	}
	for i, wire := range in.Messages {
		c.oneOf("role", wire.Role, "user", "assistant")
		c.rule(len(wire.Content) > 0, "messages.%d is empty", i)
		c.rule(wire.Role == "user" || i > 0 && i < len(in.Messages)-1, "the first or last message is not the user's")
		allowed, m := []string{"text", "image", "tool_result"}, Message{Role: wire.Role}
		if wire.Role == "assistant" {
			allowed = []string{"text", "thinking", "tool_use"}
		}
		for _, block := range wire.Content {
			block.check(c, allowed...)
			c.rule(block.Type != "thinking" || c.DemandsThinking || block.Signature == in.signature(i, block.Thinking),
				"messages.%d: the thinking is bound to a different conversation", i)
			// Turns of one role are merged on the wire; a text or a result starts the next.
			if wire.Role == "user" && block.Type != "image" && (m.Text != "" || m.Images != nil) {
				request.Messages, m = append(request.Messages, m), Message{Role: wire.Role}
			}
			if block.addTo(&m); block.Type == "tool_result" {
				request.Messages, m = append(request.Messages, m), Message{Role: wire.Role}
			}
			if blocks++; blocks == cachedBlocks {
				request.Cached = len(request.Messages) + min(1, len(m.Text)+len(m.Calls))
			}
		}
		if m.Text != "" || m.Images != nil || m.Calls != nil {
			request.Messages = append(request.Messages, m)
		}
	}
	c.tools(request.Tools)
	c.pairs(request.Messages)
	c.oneOf("anthropic-version", r.Header.Get("Anthropic-Version"), "2023-06-01")
	c.rule(in.MaxTokens > 0, "max_tokens is missing")
	c.rule(!in.Stream, "the request is streamed")
	in.Cache.check(c)
	c.rule(bytes.Count(body, []byte(`"cache_control":`)) <= 4, "there are more than 4 cache breakpoints")
	c.oneOf("output_config.effort", in.Output.Effort, "", "low", "medium", "high", "xhigh", "max")
	return request, in.write
}

// useCache returns how many blocks of the messages are read from the cache, and takes out their marks, which
// are no part of the content. An entry is written only at a mark, and looked for in the 20 blocks before one.
func (in anthropicRequest) useCache(c *checker) (read int) {
	const lookBack = 20
	prefixes, marks := []string{in.signature(0, "")}, []int{}
	for _, message := range in.Messages {
		for i := range message.Content {
			block := &message.Content[i]
			if block.Cache.check(c); block.Cache != nil {
				c.rule(block.Type != "thinking", "thinking has cache_control")
				marks, block.Cache = append(marks, len(prefixes)), nil
			}
			prefixes = append(prefixes, fmt.Sprintf("%x", sha256.Sum256(encode([]any{prefixes[len(prefixes)-1], block}))))
		}
	}
	if in.Cache != nil {
		marks = append(marks, len(prefixes)-1)
	}
	for _, mark := range marks {
		for n := max(1, mark-lookBack+1); n <= mark; n++ {
			if _, found := c.cache.Load(prefixes[n]); found {
				read = max(read, n)
			}
		}
	}
	for _, mark := range marks {
		c.cache.Store(prefixes[mark], true)
	}
	return read
}

func (cache *cacheControl) check(c *checker) {
	c.rule(cache == nil || cache.Type == "ephemeral", "cache_control is not ephemeral")
}

func (b anthropicBlock) check(c *checker, allowed ...string) {
	c.oneOf("a block's type", b.Type, allowed...)
	b.Cache.check(c)
	switch b.Type {
	case "text":
		c.rule(strings.TrimSpace(b.Text) != "", "a text block is blank")
	case "image":
		c.oneOf("an image's source", b.Source.Type, "base64")
		c.rule(b.Source.MediaType != "", "media_type is missing")
		c.image(b.Source.MediaType, b.Source.Data)
		c.rule(base64.StdEncoding.EncodedLen(len(b.Source.Data)) <= 5<<20, "image exceeds 5 MB maximum")
	case "tool_use":
		c.plain("a call's id", b.ID)
		c.plain("a call's name", b.Name)
		c.rule(b.Input != nil, "a call's input is not an object")
	case "tool_result":
		for _, inner := range b.Content {
			inner.check(c, "text", "image")
			c.rule(!b.IsError || inner.Type == "text", "an error's content is not all text")
		}
		c.rule(!b.IsError || len(b.Content) > 0, "an error's content is empty")
	}
}

func (b anthropicBlock) addTo(m *Message) {
	switch b.Type {
	case "text":
		m.Text += b.Text
	case "image":
		m.Images = append(m.Images, b.Source.Data)
	case "thinking":
		m.Thinks = true
	case "tool_use":
		m.Calls = append(m.Calls, Call{b.ID, b.Name, string(encode(b.Input))})
	case "tool_result":
		m.Role, m.CallID, m.IsError = "tool", b.CallID, b.IsError
		for _, inner := range b.Content {
			inner.addTo(m)
		}
	}
}

func (in anthropicRequest) write(reply Reply, serial int) any {
	content, reason := []object{}, "end_turn"
	if reply.Thinking != "" {
		content = append(content, object{
			"type": "thinking", "thinking": reply.Thinking, "signature": in.signature(len(in.Messages), reply.Thinking),
		})
	}
	if reply.Text != "" {
		content = append(content, object{"type": "text", "text": reply.Text})
	}
	for i, call := range reply.Calls {
		id := fmt.Sprintf("toolu_%d_%d", serial, i)
		content = append(content, object{"type": "tool_use", "id": id, "name": call.Name, "input": argumentsObject(call.Arguments)})
		reason = "tool_use"
	}
	switch {
	case reply.CutOff:
		reason = "max_tokens"
	case reply.ContextFull:
		reason = "model_context_window_exceeded"
	case reply.Refusal:
		reason = "refusal"
	}
	const written = 10
	return object{
		"id": fmt.Sprint("msg_", serial), "type": "message", "role": "assistant", "model": in.Model, "content": content, "stop_reason": reason,
		"usage": object{
			"input_tokens": InputTokens - CachedTokens - written, "cache_creation_input_tokens": written,
			"cache_read_input_tokens": CachedTokens, "output_tokens": OutputTokens,
		},
	}
}

func (anthropic) complaint(message string) any {
	return object{"type": "error", "error": object{"type": "invalid_request_error", "message": message}}
}
