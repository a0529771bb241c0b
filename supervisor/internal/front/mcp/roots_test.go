package mcp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func (w *wire) wantOpeningListed() {
	w.t.Helper()
	if got := w.receive(); got.Result.IsError || !strings.Contains(fmt.Sprint(got.Result.Content), "session first: opening") {
		w.t.Errorf("the second call overtook the first: %+v", got)
	}
}

func TestCallsKeepTheirOrderWhileTheRootsAreAskedFor(t *testing.T) {
	w := serve(t, Options{})
	w.send(strings.Replace(initialize, `"capabilities":{}`, `"capabilities":{"roots":{}}`, 1))
	w.receive()
	fmt.Fprintln(w.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	fmt.Fprintln(w.in, call(1, "tab_open", `{"session_id":"first"}`)+"\n"+call(2, "tab_list", `{}`))
	w.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"result":{"roots":[]}}`, w.receive().ID))
	w.wantOpeningListed()
}

func TestNoCallOvertakesAStatelessOneThatFetchesTheRoots(t *testing.T) {
	stateless := func(id int, name, args, can, more string) string {
		return call(id, name, fmt.Sprintf(`%s,"_meta":{"io.modelcontextprotocol/protocolVersion":%q,`+
			`"io.modelcontextprotocol/clientCapabilities":%s}%s`, args, firstStateless, can, more))
	}
	w := serve(t, Options{})
	const args, hasRoots = `{"session_id":"first"}`, `{"roots":{}}`
	fmt.Fprintln(w.in, stateless(1, "tab_open", args, hasRoots, "")+"\n"+stateless(2, "tab_list", `{}`, `{}`, ""))
	var again struct{ Result struct{ RequestState string } }
	if line, _ := w.replies.ReadBytes('\n'); json.Unmarshal(line, &again) != nil || again.Result.RequestState == "" {
		t.Fatalf("got %s", line)
	}
	w.send(stateless(3, "tab_open", args, hasRoots,
		fmt.Sprintf(`,"requestState":%q,"inputResponses":{"roots":{"roots":[]}}`, again.Result.RequestState)))
	w.wantOpeningListed()
}
