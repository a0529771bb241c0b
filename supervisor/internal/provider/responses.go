package provider

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
)

const responsesPath = "/responses"

// responses speaks OpenAI's Responses API, the only one in which its newer models both reason and
// call tools. The service is asked to store nothing.
type responses struct {
	*service
	// unreasoning is set once the service has said that the model has no reasoning to hand back.
	unreasoning *atomic.Bool
}

// newResponses takes a copy of the service, because it changes the address.
func newResponses(s service, unreasoning *atomic.Bool) responses {
	if base, ok := strings.CutSuffix(s.url.Path, chatPath); ok {
		s.url.Path = base + responsesPath
	}
	return responses{&s, unreasoning}
}

type responsesResponse struct {
	Status     string
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Output     []json.RawMessage
	Usage      struct {
		tokenCounts
		InputDetails  tokenDetails `json:"input_tokens_details"`
		OutputDetails tokenDetails `json:"output_tokens_details"`
	}
}

func (o responses) complete(ctx context.Context, t turn) (Response, error) {
	var input []any
	for _, m := range picturesApart(t.Messages) {
		items, thinks := unseal[[]json.RawMessage](m.Opaque, o.sealOf(t, m))
		if !thinks {
			input = append(input, responsesItems(m)...)
		}
		for _, item := range items {
			input = append(input, item)
		}
	}
	request := object{"model": t.model, "input": input, "store": false}
	if !o.unreasoning.Load() {
		request["include"] = []string{"reasoning.encrypted_content"}
	}
	if t.System != "" {
		request["instructions"] = t.System
	}
	var tools []object
	for _, tool := range t.Tools {
		// Strict schemas, the default here, make every argument required.
		function := tool.described("parameters")
		function["type"], function["strict"] = "function", false
		tools = append(tools, function)
		request["tools"] = tools
	}
	if t.effort != "" {
		request["reasoning"] = object{"effort": t.effort}
	}
	if t.maxTokens > 0 {
		request["max_output_tokens"] = t.maxTokens
	}
	a, err := o.exchange(ctx, request)
	if request["include"] != nil && a.refusesOver("Encrypted content is not supported") {
		o.unreasoning.Store(true)
		return o.complete(ctx, t)
	}
	var out responsesResponse
	if err == nil {
		err = o.decode(a, &out)
	}
	if err != nil {
		return Response{}, err
	}
	return o.response(t, out)
}

// sealOf ties a turn's items to its text and calls, in whose place they are sent.
func (o responses) sealOf(t turn, m Message) string {
	return digest(o.url.String(), t.model, m.Text, m.Calls)
}

func responsesItems(m Message) []any {
	var items []any
	switch {
	case m.Role == RoleTool:
		return []any{object{"type": "function_call_output", "call_id": m.CallID, "output": resultText(m)}}
	case m.Text != "":
		items = append(items, object{"role": m.Role, "content": m.Text})
	}
	for _, image := range m.Images {
		part := object{"type": "input_image", "image_url": image.dataURL(), "detail": "auto"}
		items = append(items, object{"role": m.Role, "content": []object{part}})
	}
	for _, call := range m.Calls {
		items = append(items, object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.Arguments})
	}
	return items
}

func (o responses) response(t turn, out responsesResponse) (Response, error) {
	r := Response{Stop: StopDone, Usage: Usage{
		InputTokens: out.Usage.Input, CachedTokens: out.Usage.InputDetails.Cached,
		OutputTokens: out.Usage.Output, ReasoningTokens: out.Usage.OutputDetails.Reasoning,
	}}
	switch {
	case out.Incomplete.Reason == "content_filter":
		r.Stop = StopRefused
	case out.Status == "incomplete":
		r.Stop = StopCutOff
	case out.Status != "completed":
		return r, o.malformed()
	}
	thinks := false
	for _, raw := range out.Output {
		var item struct {
			Type, Name, Arguments string
			CallID                string `json:"call_id"`
			Encrypted             string `json:"encrypted_content"`
			Content               []struct{ Type, Text, Refusal string }
		}
		if json.Unmarshal(raw, &item) != nil {
			return r, o.malformed()
		}
		switch item.Type {
		case "reasoning":
			thinks = thinks || item.Encrypted != ""
		case "function_call":
			r.Message.Calls = append(r.Message.Calls, Call{item.CallID, item.Name, item.Arguments})
		case "message":
			for _, part := range item.Content {
				if r.Message.Text += part.Text + part.Refusal; part.Type == "refusal" {
					r.Stop = StopRefused
				}
			}
		}
	}
	if thinks {
		r.Message.Opaque = seal(o.sealOf(t, r.Message), out.Output)
	}
	return r, nil
}
