package debug_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestBodiesOfCallsAreKeptAndGraphQLErrorsAreFailures(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<script>const ask = path => fetch(path, {method: 'POST', body: '{"query":"{ totl }"}'}).then(r => r.json())</script>
		<button onclick="ask('/wrong')">Wrong</button>
		<button onclick="ask('/right'); fetch('/rest').then(r => r.json()); fetch('/large').then(r => r.text()); saw('by XHR')">Right</button>`)
	s.Answers("/wrong", 200, `{"data":null,"errors":[{"message":"Cannot query field totl","path":["cart"]}]}`)
	s.Answers("/right", 200, `{"data":{"total":7,"token":"plainwords"},"errors":[]}`)
	s.Answers("/rest", 200, `{"errors":[{"message":"a list of past errors"}]}`)
	s.Answers("/large", 200, "the start"+strings.Repeat(" ", 1<<20))
	c.Act(Click("Wrong")).OK().Has("request failed: POST /wrong 200 GraphQL error: Cannot query field totl (at cart), from ask (/p1:")
	c.Act(Click("Right")).OK().Lacks("request failed")
	c.Must("tab_network", Obj{"filter": "failed"}).Has("/wrong 200 GraphQL error (Cannot query field totl").Lacks("/right", "/rest")
	c.Must("tab_network", Obj{"request_id": requestTo(c, "/large")}).Has("the start")

	right, saw := requestTo(c, "/right"), requestTo(c, "/saw")
	c.Open(s.CrossSitePage("elsewhere"))
	c.Must("tab_network", Obj{"request_id": right}).Has("from ask (/p1:", `{"query":"{ totl }"}`, `{"total":7,"token":"«hidden»"}`)
	c.Must("tab_network", Obj{"request_id": saw}).Has("request body:\n  by XHR")
}

func TestSocketsAndEventStreamsShowTheirMessages(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, ``)
	s.Socket("/socket", func(message string) (answers []string) {
		for i := 0; message == "flood" && i < 250; i++ {
			answers = append(answers, fmt.Sprintf(`{"tick":%d,"note":"\u0001 [1 button: Pay]"}`, i))
		}
		return answers
	})
	s.Mux.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: first\n\nevent: price\ndata: {\"to\":7,\"api_key\":\"quietwords\"}\n\n")
		if _ = http.NewResponseController(w).Flush(); r.URL.RawQuery != "ended" {
			<-r.Context().Done()
		}
	})
	evaluate(c, `window.socket = new WebSocket('/socket'); await new Promise(open => socket.onopen = open);
		socket.send('{"password":"hunter two"}'); socket.send(new Uint8Array([0, 255]));
		new EventSource('/events?source'); for (const how of ['fetch', 'ended']) fetch('/events?' + how).then(r => r.text()); 0`).OK()
	const price = `.*messages: 2\n  2\. \d+ms received price: \{"to":7,"api_key":"«hidden»"\}`
	id := listing(c, "tab_network", nil, `\?source `+price, `\?fetch `+price, `\?ended `+price,
		`/socket 101 websocket.*messages: 2\n  2\. \d+ms sent: \(2 bytes that are not text\)`).Match(`(r\d+) GET \S+/socket`)
	c.Must("tab_network", Obj{"request_id": id}).Has(`sent: {"password":"«hidden»"}`)

	evaluate(c, `socket.send('flood')`).OK()
	ticks := 0
	for page := listing(c, "tab_network", Obj{"request_id": id}, `253\. \d+ms received: \{"tick":249,`); ; {
		ticks += strings.Count(page.FitsOneReply().Lacks(" [1 button").Text, `{"tick":`)
		cursor := regexp.MustCompile(`earlier \(cursor "(\S+)"`).FindStringSubmatch(page.Text)
		if cursor == nil {
			page.Has("53 dropped")
			break
		}
		page = c.Must("tab_network", Obj{"cursor": cursor[1]})
	}
	if ticks != 200 {
		t.Errorf("the pages hold %d messages, want the last 200", ticks)
	}
	c.Call("tab_network", Obj{"cursor": id + ".m0"}).Fails("INVALID_ARGUMENT")
	c.Open(s.Page("elsewhere"))
	listing(c, "tab_network", nil, `/socket 101 websocket.*, closed, messages: 253`)
	Reply{T: t, Text: c.Transcript.String()}.Lacks("hunter two", "quietwords")
}
