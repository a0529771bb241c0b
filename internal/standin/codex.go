package standin

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
)

// codex is `codex exec`, as of version 0.177.3. Beside what Codex refuses, it refuses a run in
// which the model would have a tool of Codex's own.
type codex struct{}

const codexCatalog = `{"models":[{"slug":"` + Model + `","apply_patch_tool_type":"freeform","tool_mode":"code_mode_only",` +
	`"multi_agent_version":"v2","experimental_supported_tools":["clock"]}]}`

// codexFeatures are some of those that are on by default and give tools.
func codexFeatures() []string {
	return []string{
		"shell_tool", "unified_exec", "view_image", "image_generation", "apps", "plugins", "hooks", "multi_agent", "goals", "sleep_tool",
	}
}

// codexOptions sorts a command line into the values of each flag and setting.
func (c *checker) codexOptions(args []string) map[string][]string {
	if len(args) < 3 || args[0] != "exec" || !slices.Equal(args[len(args)-2:], []string{"--", "-"}) {
		c.add(errors.New("the command is not `exec` with the prompt on standard input"))
		return nil
	}
	options := map[string][]string{}
	for _, arg := range args[1 : len(args)-2] {
		name, value, _ := strings.Cut(strings.TrimPrefix(arg, "--config="), "=")
		options[name] = append(options[name], strings.Trim(value, `"`))
		c.oneOf("an option", name,
			"--ignore-user-config", "--ignore-rules", "--ephemeral", "--skip-git-repo-check", "--sandbox", "--json", "--model",
			"--output-schema", "--image", "--disable",
			"approval_policy", "web_search", "agents.enabled", "tools.update_plan.enabled", "tools.experimental_request_user_input.enabled",
			"skills.include_instructions", "skills.bundled.enabled", "include_environment_context", "include_permissions_instructions",
			"project_doc_max_bytes", "project_root_markers", "analytics.enabled",
			"model_instructions_file", "model_catalog_json", "model_reasoning_effort")
	}
	for name, want := range map[string]string{
		"--ignore-user-config": "", "--ephemeral": "", "--skip-git-repo-check": "", "--json": "", "--sandbox": "read-only",
		"web_search": "disabled", "agents.enabled": "false", "approval_policy": "never",
	} {
		c.rule(slices.Equal(options[name], []string{want}), "%s is not given once as %q", name, want)
	}
	disabled := slices.Sorted(slices.Values(options["--disable"]))
	c.rule(slices.Equal(disabled, slices.Sorted(slices.Values(codexFeatures()))), "the disabled features are %q", disabled)
	return options
}

func (codex) read(c *checker, _ *http.Request, body []byte, _ string) (Request, writer) {
	var in invocation
	c.add(json.Unmarshal(body, &in))
	options := c.codexOptions(in.Args)
	option := func(name string) string { return strings.Join(options[name], " ") }
	request := Request{Model: option("--model"), Effort: option("model_reasoning_effort")}

	instructions, tools, _ := strings.Cut(in.Files[option("model_instructions_file")], "\n# Tools\n")
	request.System, _, _ = strings.Cut(instructions, "\n# Conversation\n")
	for line := range strings.Lines(tools) {
		var tool Tool
		c.add(json.Unmarshal([]byte(line), &tool))
		request.Tools = append(request.Tools, tool)
	}
	for line := range strings.Lines(in.Input) {
		request.Messages = append(request.Messages, c.codexMessage(line, in.Images))
	}
	for _, image := range in.Images {
		c.image("", image)
	}
	structured := options["--output-schema"] != nil
	if structured {
		c.closed(in.Files[option("--output-schema")])
	}
	write := func(reply Reply, _ int) any { return codexEvents(reply, structured) }
	c.pairs(request.Messages)
	c.rule(len(in.Folder) == 0, "the working folder holds %q", in.Folder)
	c.rule(in.Files[option("model_catalog_json")] == `{"models":[{"experimental_supported_tools":[],"slug":"`+Model+`"}]}`,
		"the catalog gives the model tools")
	return request, write
}

func (c *checker) codexMessage(line string, images [][]byte) Message {
	var wire struct {
		Role, Text string
		Calls      []Call
		CallID     string `json:"call_id"`
		IsError    bool   `json:"is_error"`
		Images     []int
	}
	c.add(json.Unmarshal([]byte(line), &wire))
	m := Message{Role: wire.Role, Text: wire.Text, Calls: wire.Calls, CallID: wire.CallID, IsError: wire.IsError}
	for _, number := range wire.Images {
		if number < 1 || number > len(images) {
			c.add(errors.New("a picture is not attached"))
			break
		}
		m.Images = append(m.Images, images[number-1])
	}
	return m
}

// closed holds a schema to the rules of OpenAI's strict mode.
func (c *checker) closed(schema string) {
	var root object
	c.add(json.Unmarshal([]byte(schema), &root))
	c.rule(root["type"] == "object", "the output schema is not of an object")
	eachSchema(root, func(s object) {
		properties, _ := s["properties"].(object)
		required, _ := s["required"].([]any)
		c.rule(s["type"] != "object" || s["additionalProperties"] == false && len(required) == len(properties),
			"the output schema is not closed")
	})
}

func codexEvents(reply Reply, structured bool) []json.RawMessage {
	text := reply.Text
	if structured && !reply.Refusal {
		calls := []object{}
		for _, call := range reply.Calls {
			calls = append(calls, object{"name": call.Name, "arguments": call.Arguments})
		}
		text = string(encode(object{"text": text, "calls": calls}))
	}
	item := func(kind, text string) json.RawMessage {
		return encode(object{"type": "item.completed", "item": object{"id": "item_" + kind, "type": kind, "text": text}})
	}
	events := []json.RawMessage{
		encode(object{"type": "thread.started", "thread_id": "thread"}), encode(object{"type": "turn.started"}),
		item("reasoning", reply.Thinking), item("agent_message", text),
	}
	if reply.CutOff {
		return append(events, failedTurn("Incomplete response returned, reason: max_output_tokens")...)
	}
	usage := object{
		"input_tokens": InputTokens, "cached_input_tokens": CachedTokens, "output_tokens": OutputTokens, "reasoning_output_tokens": 0,
	}
	return append(events, encode(object{"type": "turn.completed", "usage": usage}))
}

func (codex) complaint(message string) any { return message }
