package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// codexEvents is what `codex exec --json` has said so far.
type codexEvents struct {
	message  string // the latest of the model
	failure  string // the latest error
	terminal string // the event that ended the turn
	notices  int    // errors that it reported beside that
	usage    Usage
}

// read takes one line. Anything but a message, reasoning or an error means that a tool is still on.
func (e *codexEvents) read(line []byte) error {
	var event struct {
		Type, Message string
		Item          struct{ Type, Text string }
		Error         struct{ Message string }
		Usage         struct {
			tokenCounts
			Cached    *int64 `json:"cached_input_tokens"`
			Reasoning *int64 `json:"reasoning_output_tokens"`
		}
	}
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	if json.Unmarshal(line, &event) != nil {
		return failed("Codex was stopped: it wrote something that is not an event.").WithHint("Check that --codex-command is Codex.")
	}
	what := event.Type
	if strings.HasPrefix(what, "item.") {
		what = event.Item.Type
	}
	switch what {
	case "thread.started", "turn.started", "reasoning":
	case "agent_message":
		e.message = event.Item.Text
	case "error":
		e.notices++
		e.failure = cmp.Or(event.Message, e.failure)
	case "turn.failed":
		e.terminal, e.failure = what, cmp.Or(event.Error.Message, event.Message, e.failure)
	case "turn.completed":
		e.terminal, e.failure = what, ""
		u := event.Usage
		e.usage.Add(Usage{InputTokens: u.Input, CachedTokens: u.Cached, OutputTokens: u.Output, ReasoningTokens: u.Reasoning})
	default:
		return failed("Codex was stopped: it did something other than answer (%s).", plainName(what)).
			WithHint("Use Codex %s, whose tools Tabrein can turn off, or another provider.", testedCodex)
	}
	return nil
}

func (e *codexEvents) response(ended Process, hasTools bool, vault *credential.Vault) (Response, error) {
	switch {
	case strings.HasSuffix(e.failure, "reason: max_output_tokens"):
		return Response{Stop: StopCutOff}, nil
	case strings.HasSuffix(e.failure, "reason: content_filter"):
		return Response{Stop: StopRefused}, nil
	case strings.Contains(e.failure, "status 401"):
		// The rest may repeat a part of Codex's own key.
		return Response{}, failed("Codex is not signed in. It %s.", ended).WithHint("Run `codex login`.")
	case regexp.MustCompile("(?i)" + overflowWords).MatchString(e.failure):
		return Response{}, contextFull(failed("Codex failed: %s.", quote(vault, e.failure)))
	case e.failure != "":
		return Response{}, failed("Codex failed: %s. It %s.", quote(vault, e.failure), ended).
			WithHint("Check the model's name and the account's limits, or try again later.")
	case e.terminal != "turn.completed" || !ended.succeeded():
		return Response{}, failed("Codex did not complete its turn. It %s.", ended).
			WithHint("Run `codex exec` yourself to see why. Tabrein was tested with Codex %s.", testedCodex)
	}
	// A refusal is not bound by the schema, and arrives as words without calls.
	if m, ok := codexReply(e.message); ok && hasTools {
		return Response{Message: m, Stop: StopDone}, nil
	}
	return Response{Message: Message{Text: e.message}, Stop: StopDone}, nil
}
