//go:build clients

package clients_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// model calls a tool once it is offered, and then ends its turn. It streams in the API that the path names. It is also the
// clients' proxy, and refuses all else that they would fetch.
type model struct {
	url   string
	asked LockedBuffer
}

const callID = "call_tabrein_1"

func startModel(t *testing.T, wanted string, args Obj) *model {
	m := &model{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		stream := map[string]func(sender, string, Obj){
			"messages": anthropic, "responses": responses, "streamGenerateContent": gemini,
		}[regexp.MustCompile(`\w*$`).FindString(r.URL.Path)]
		if stream == nil || r.URL.IsAbs() {
			http.NotFound(w, r)
			return
		}
		_, _ = m.asked.Write(body)
		tool := ""
		if strings.Contains(string(body), wanted) && !strings.Contains(string(body), callID) {
			tool = wanted
		}
		w.Header().Set("Content-Type", "text/event-stream")
		stream(func(kind string, data Obj) {
			if kind != "" {
				data["type"] = kind
				fmt.Fprintf(w, "event: %s\n", kind)
			}
			fmt.Fprintf(w, "data: %s\n\n", encode(data))
		}, tool, args)
	}))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

type sender func(kind string, data Obj)

func anthropic(send sender, tool string, args Obj) {
	block, delta, stop := Obj{"type": "text", "text": ""}, Obj{"type": "text_delta", "text": "Finished."}, "end_turn"
	if tool != "" {
		block, stop = Obj{"type": "tool_use", "id": callID, "name": tool, "input": Obj{}}, "tool_use"
		delta = Obj{"type": "input_json_delta", "partial_json": encode(args)}
	}
	usage := Obj{"input_tokens": 1, "output_tokens": 1}
	send("message_start", Obj{"message": Obj{
		"id": "msg_" + stop, "type": "message", "role": "assistant", "model": "stand-in", "content": []Obj{}, "usage": usage,
	}})
	send("content_block_start", Obj{"index": 0, "content_block": block})
	send("content_block_delta", Obj{"index": 0, "delta": delta})
	send("content_block_stop", Obj{"index": 0})
	send("message_delta", Obj{"delta": Obj{"stop_reason": stop}, "usage": usage})
	send("message_stop", Obj{})
}

func responses(send sender, tool string, args Obj) {
	item := Obj{"type": "message", "role": "assistant", "content": []Obj{{"type": "output_text", "text": "Finished."}}}
	if tool != "" {
		item = Obj{"type": "function_call", "call_id": callID, "namespace": "mcp__tabrein", "name": tool, "arguments": encode(args)}
	}
	send("response.output_item.done", Obj{"item": item})
	send("response.completed", Obj{"response": Obj{"id": "resp_1"}})
}

func gemini(send sender, tool string, args Obj) {
	part := Obj{"text": "Finished."}
	if tool != "" {
		// Gemini CLI adds this argument to every tool.
		part = Obj{"functionCall": Obj{"id": callID, "name": tool, "args": Obj{"url": args["url"], "wait_for_previous": true}}}
	}
	send("", Obj{"candidates": []Obj{{"content": Obj{"role": "model", "parts": []Obj{part}}, "finishReason": "STOP"}}})
}
