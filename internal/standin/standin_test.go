package standin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// judged records a stand-in's verdict in place of failing.
type judged struct {
	*testing.T
	verdict atomic.Value
}

func (j *judged) Errorf(format string, args ...any) { j.verdict.Store(fmt.Sprintf(format, args...)) }

// fault turns a valid request, written as its path, two headers and a body on four lines, into one to refuse.
type fault struct{ old, new, want string }

func TestEachStandInRefusesWhatItsVendorWould(t *testing.T) {
	const (
		schema   = `{"type":"object","properties":{"a":{"type":"array","items":{}}}}`
		function = `"tools":[{"type":"function","function":{"name":"f","parameters":` + schema + `}}]`
		image    = `"iVBORw0KGgo="`
	)
	codexRun := string(encode(invocation{
		Args: strings.Fields("exec --ignore-user-config --ephemeral --skip-git-repo-check --json --sandbox=read-only " +
			"--model=m --output-schema=s " +
			"--config=web_search=disabled --config=agents.enabled=false --config=approval_policy=never --config=model_catalog_json=c " +
			"--disable=" + strings.Join(codexFeatures(), " --disable=") + " -- -"),
		Input: `{"role":"user","text":"hi"}`,
		Files: map[string]string{
			"s": `{"type":"object","additionalProperties":false}`, "c": `{"models":[{"experimental_supported_tools":[],"slug":"` + Model + `"}]}`,
		},
	}))
	for kind, c := range map[string]struct {
		request string
		faults  []fault
	}{
		"openai-compatible": {"/v1/chat/completions\nAuthorization: Bearer KEY\nAccept: */*\n" +
			`{"model":"m","max_completion_tokens":9,"stream":false,` + function +
			`,"messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,iVBORw0KGgo="}}]},` +
			`{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"f","arguments":"{}"}}]},` +
			`{"role":"tool","tool_call_id":"c","content":"ok"}]}`,
			[]fault{
				{"KEY", "other", "Authorization"}, {"/v1", "", "there is no"},
				{"max_completion_tokens", "limit", "limit"}, {"false", "true", "streamed"},
				{`"tool_call_id":"c"`, `"tool_call_id":"d"`, "answers no call"},
				{`{"role":"tool"`, `{"role":"user","content":"x"},{"role":"tool"`, "no results directly"},
				{`"user"`, `"assistant"`, "only a user's"}, {"image/png", "image/jpeg", "not image/jpeg"}, {`,"content":"ok"`, "", "no content"},
				{`,"items":{}`, "", "no items"}, {`"name":"f"`, `"name":"f.g"`, "does not match"},
				{`"id":"c"`, `"id":"` + strings.Repeat("c", 41) + `"`, "1 to 40"},
			}},
		"openai-responses": {"/v1/responses\nAuthorization: Bearer KEY\nAccept: */*\n" +
			`{"model":"m","tools":[{"type":"function","name":"f","parameters":` + schema +
			`,"strict":false}],"input":[{"role":"user","content":[{"type":"input_text","text":"hi"}]},` +
			`{"type":"reasoning","summary":[],"encrypted_content":"x"}]}`,
			[]fault{
				{`,"strict":false`, "", "strict"}, {`,"encrypted_content":"x"`, "", "not stored"},
				{"input_text", "text", "a part's type"}, {`"input"`, `"messages"`, "messages"},
			}},
		"anthropic": {"/v1/messages\nX-Api-Key: KEY\nAnthropic-Version: 2023-06-01\n" +
			`{"model":"m","max_tokens":9,"tools":[{"name":"f","input_schema":` + schema +
			`}],"messages":[{"role":"user","content":[{"type":"text","text":"hi"}]},` +
			`{"role":"assistant","content":[{"type":"tool_use","id":"c","name":"f","input":{}}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","is_error":false,` +
			`"content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":` + image + `}}]}]}]}`,
			[]fault{
				{"X-Api-Key", "Authorization", "X-Api-Key"}, {"2023-06-01", "1", "anthropic-version"},
				{`"max_tokens":9,`, "", "max_tokens"}, {`"hi"`, `" "`, "blank"},
				{`"id":"c"`, `"id":"c:0"`, "does not match"}, {`,"input":{}`, "", "not an object"},
				{"false", "true", "not all text"}, {`"user"`, `"system"`, "role"},
				{`{"type":"tool_result"`, `{"type":"text","text":"x"},{"type":"tool_result"`, "no results directly"},
				{`{"type":"tool_use"`, `{"type":"thinking","signature":"x"},{"type":"tool_use"`, "different conversation"},
				{`{"type":"object"`, `{"anyOf":[],"type":"object"`, "union"},
			}},
		"ollama": {"/api/chat\nAccept: */*\nAccept: */*\n" + `{"model":"m","stream":false,"think":"low",` + function +
			`,"messages":[{"role":"user","content":"hi","images":[` + image +
			`]},{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"f","arguments":{}}}]},` +
			`{"role":"tool","tool_name":"f","tool_call_id":"c"}]}`,
			[]fault{
				{`"stream":false,`, "", "streamed"}, {`"arguments":{}`, `"arguments":"{}"`, "arguments"},
				{"low", "xhigh", "think"}, {`,"tool_call_id":"c"`, "", "tool_call_id"}, {"iVBOR", "data:iVBOR", "images"},
				{`"tool_name":"f"`, `"tool_name":"g"`, "tool_name"}, {`"hi"`, `"` + strings.Repeat("word ", 4000) + `"`, "overflows"},
			}},
		"jev": {"/v1/systemone\nAuthorization: Bearer KEY\nAccept: */*\n" +
			`{"model":"m","state":{},"questions":{"q":{"type":"choice","criteria":{"a":"","b":""}}}}`,
			[]fault{
				{"KEY", "other", "Authorization"}, {`"model":"m",`, "", "model"}, {`,"b":""`, "", "2 to 255"}, {"criteria", "options", "options"},
			}},
		"codex": {"/\nAccept: */*\nAccept: */*\n" + codexRun,
			[]fault{
				{"--ephemeral", "--no-tools", "--no-tools"}, {`"--disable=shell_tool",`, "", "disabled features"},
				{"read-only", "workspace-write", "--sandbox"},
				{`\":false`, `\":true`, "not closed"}, {`\":[]`, `\":[1]`, "catalog"}, {`"Folder":null`, `"Folder":["AGENTS.md"]`, "working folder"},
			}},
	} {
		t.Run(kind, func(t *testing.T) {
			j := &judged{T: t}
			s := Start(j, kind, func(Request) Reply { return Reply{} })
			for _, f := range append([]fault{{}}, c.faults...) {
				j.verdict.Store("")
				lines := strings.SplitN(strings.ReplaceAll(strings.Replace(c.request, f.old, f.new, 1), "KEY", s.Key), "\n", 4)
				request := httptest.NewRequest(http.MethodPost, lines[0], strings.NewReader(lines[3]))
				for _, header := range []string{lines[1], lines[2], "Content-Type: application/json"} {
					name, value, _ := strings.Cut(header, ": ")
					request.Header.Set(name, value)
				}
				answer := httptest.NewRecorder()
				s.serve(answer, request)
				refused, failed := answer.Code != http.StatusOK, j.verdict.Load() != ""
				if refused != (f.want != "") || failed != refused || !strings.Contains(answer.Body.String(), f.want) {
					t.Errorf("%.40q for %q: got %d %s", f.new, f.old, answer.Code, answer.Body)
				}
			}
		})
	}
}
