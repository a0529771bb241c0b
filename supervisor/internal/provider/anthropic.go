package provider

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
)

const (
	anthropicVersion = "2023-06-01"
	// anthropicMaxTokens is the default of a field that the API requires. Thinking counts towards it.
	anthropicMaxTokens = 16_000
)

// anthropic speaks the Messages API.
type anthropic struct{ *service }

func newAnthropic(s *service) anthropic {
	s.sign = func(h http.Header, key string) {
		h.Set("Anthropic-Version", anthropicVersion)
		if key != "" {
			h.Set("X-Api-Key", key)
		}
	}
	return anthropic{s}
}

type anthropicMessage struct {
	Role    string `json:"role"`
	Content []any  `json:"content"`
}

type anthropicResponse struct {
	Content    []json.RawMessage
	StopReason string `json:"stop_reason"`
	Usage      struct {
		tokenCounts
		CacheWritten  *int64       `json:"cache_creation_input_tokens"`
		CacheRead     *int64       `json:"cache_read_input_tokens"`
		OutputDetails tokenDetails `json:"output_tokens_details"`
	}
}

func (a anthropic) write(t turn) wire {
	messages, prefix := a.messages(t)
	request := object{"model": t.model, "max_tokens": cmp.Or(t.maxTokens, anthropicMaxTokens), "messages": messages}
	system := object{"type": "text", "text": t.System}
	if strings.TrimSpace(t.System) != "" {
		request["system"] = []object{system}
	}
	if t.effort != "" {
		request["output_config"] = object{"effort": t.effort}
	}
	// Several models do not think at any effort unless they are asked to.
	if t.effort != "" && !t.has(noAdaptiveThinking) {
		request["thinking"] = object{"type": "adaptive"}
	}
	if len(t.Tools) > 0 {
		var tools []object
		for _, tool := range t.Tools {
			tools = append(tools, tool.described("input_schema"))
		}
		// Only a conversation with tools is sent again. Its tools and system prompt stay cached
		// when old snapshots are dropped from the rest.
		request["tools"], request["cache_control"], system["cache_control"] = tools, cacheMark(), cacheMark()
	}
	return wire{url: a.url, body: encode(request), read: func(got answer) (Response, error) { return a.response(got, prefix) }}
}

func cacheMark() object { return object{"type": "ephemeral"} }

// markCache has all up to the last of the blocks cached. The service reads its cache only from where one was marked.
func markCache(blocks []any) {
	var fields map[string]json.RawMessage
	last := len(blocks) - 1
	if json.Unmarshal(encode(blocks[last]), &fields) == nil && !strings.Contains(string(fields["type"]), "thinking") {
		fields["cache_control"] = encode(cacheMark())
		blocks[last] = fields
	}
}

// messages returns the conversation and a digest of all that is sent. The API refuses a thinking
// block if anything before it has changed since, as it does when old snapshots are dropped. So a
// turn's thinking is sealed with that digest, and left out once the seal no longer fits.
func (a anthropic) messages(t turn) (messages []anthropicMessage, prefix string) {
	prefix = digest(a.url.String(), t.model, t.System, t.Tools)
	for _, m := range t.Messages {
		blocks, thinks := unseal[[]json.RawMessage](m.Opaque, digest(prefix, m.Text, m.Calls))
		content := anthropicContent(m)
		if thinks {
			content = nil
			for _, block := range blocks {
				content = append(content, block)
			}
		} else if m.Role == RoleAssistant && t.has(demandsThinking) {
			content = append([]any{object{"type": "thinking", "thinking": ""}}, content...)
		}
		if m.EndsCache && len(messages) > 0 && len(t.Tools) > 0 {
			markCache(messages[len(messages)-1].Content)
		}
		m.Opaque = nil
		prefix = digest(prefix, m, thinks)
		role := RoleUser
		if m.Role == RoleAssistant {
			role = RoleAssistant
		}
		if last := len(messages) - 1; last >= 0 && messages[last].Role == role {
			messages[last].Content = append(messages[last].Content, content...)
		} else {
			messages = append(messages, anthropicMessage{role, content})
		}
	}
	return messages, prefix
}

func anthropicContent(m Message) []any {
	var blocks []any
	if m.Text != "" {
		blocks = append(blocks, object{"type": "text", "text": m.Text})
	}
	for _, image := range m.Images {
		blocks = append(blocks, object{"type": "image", "source": object{"type": "base64", "media_type": image.MIME, "data": image.Data}})
	}
	for _, call := range m.Calls {
		blocks = append(blocks, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": json.RawMessage(call.Arguments)})
	}
	if m.Role != RoleTool {
		return blocks
	}
	if m.IsError && len(m.Images) > 0 {
		// A result that is flagged as an error may hold only text.
		blocks[0], m.IsError = object{"type": "text", "text": resultText(m)}, false
	}
	return []any{object{"type": "tool_result", "tool_use_id": m.CallID, "is_error": m.IsError, "content": blocks}}
}

func (a anthropic) response(got answer, prefix string) (Response, error) {
	var out anthropicResponse
	if err := a.decode(got, &out); err != nil {
		return Response{}, err
	}
	r := Response{Stop: StopCutOff, Usage: Usage{
		InputTokens: sum(out.Usage.Input, sum(out.Usage.CacheWritten, out.Usage.CacheRead)), CachedTokens: out.Usage.CacheRead,
		OutputTokens: out.Usage.Output, ReasoningTokens: out.Usage.OutputDetails.Thinking,
	}}
	switch out.StopReason {
	case "":
		return r, a.malformed()
	case "end_turn", "tool_use", "stop_sequence":
		r.Stop = StopDone
	case "model_context_window_exceeded":
		return r, errFilledContext()
	case "refusal":
		r.Stop = StopRefused
	}
	var kept []json.RawMessage
	thinks := false
	for _, raw := range out.Content {
		var block struct {
			Type, Text, ID, Name string
			Input                json.RawMessage
		}
		if json.Unmarshal(raw, &block) != nil {
			return r, a.malformed()
		}
		switch block.Type {
		case "text":
			if strings.TrimSpace(block.Text) == "" {
				continue // the API writes these, and refuses them
			}
			r.Message.Text += block.Text
		case "tool_use":
			r.Message.Calls = append(r.Message.Calls, Call{block.ID, block.Name, string(block.Input)})
		case "thinking", "redacted_thinking":
			thinks = true
		}
		kept = append(kept, raw)
	}
	if thinks {
		r.Message.Opaque = seal(digest(prefix, r.Message.Text, r.Message.Calls), kept)
	}
	return r, nil
}
