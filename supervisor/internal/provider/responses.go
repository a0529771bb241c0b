package provider

import (
	"encoding/json"
	"net/url"
	"strings"
)

const responsesPath = "/responses"

// responses speaks OpenAI's Responses API, the only one in which its newer models both reason and
// call tools. The service is asked to store nothing.
type responses struct{ *service }

// address returns that of the API, and the name that the model has there.
func (o responses) address(model string) (url.URL, string) {
	at := o.url
	base, isChat := strings.CutSuffix(at.Path, chatPath)
	if root, deployment, isAzure := strings.Cut(base, "/openai/deployments/"); isChat && isAzure {
		// Azure has it beside the deployments, and without dated versions.
		query := at.Query()
		query.Del("api-version")
		at.Path, at.RawQuery, model = root+"/openai/v1"+responsesPath, query.Encode(), deployment
	} else if isChat {
		at.Path = base + responsesPath
	}
	return at, model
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

func (o responses) write(t turn) wire {
	at, model := o.address(t.model)
	var input []any
	for _, m := range t.alternating() {
		items, kept := unseal[[]json.RawMessage](m.Opaque, o.sealOf(t, m))
		if !kept {
			input = append(input, responsesItems(m)...)
		}
		for _, item := range items {
			input = append(input, item)
		}
	}
	request := object{"model": model, "input": input, "store": false}
	if !t.has(noEncryptedReasoning) {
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
	return wire{url: at, body: encode(request), read: func(a answer) (Response, error) { return o.response(t, a) }}
}

// sealOf ties a turn's items to its text and calls, in whose place they are sent.
func (o responses) sealOf(t turn, m Message) string {
	at, _ := o.address(t.model)
	return digest(at.String(), t.model, m.Text, m.Calls)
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

func (o responses) response(t turn, a answer) (Response, error) {
	var out responsesResponse
	if err := o.decode(a, &out); err != nil {
		return Response{}, err
	}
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
	if !thinks {
		out.Output = withoutReasoning(out.Output)
	}
	// The items also hold each message's phase, which the model needs back.
	r.Message.Opaque = seal(o.sealOf(t, r.Message), out.Output)
	return r, nil
}

// withoutReasoning drops reasoning that the service could not look up, and the ids that tie other items to it.
func withoutReasoning(items []json.RawMessage) (kept []json.RawMessage) {
	for _, raw := range items {
		var item object
		if json.Unmarshal(raw, &item) == nil && item["type"] != "reasoning" {
			delete(item, "id")
			kept = append(kept, encode(item))
		}
	}
	return kept
}
