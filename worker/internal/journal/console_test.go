package journal

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
)

func TestFormatStrings(t *testing.T) {
	for wanted, args := range map[string][]string{
		"a is b c":    {"%s is %o", "a", "b", "c"},
		"styled":      {"%cstyled", "color: red"},
		"100%% alone": {"100%% alone"},
		"5% a %s %x":  {"5%% %s %s %x", "a"},
		"ends in % a": {"ends in %", "a"},
		"%é a":        {"%é", "a"},
		"":            {},
	} {
		var values []remote
		for _, arg := range args {
			values = append(values, remote{Type: "string", Value: arg})
		}
		want(t, format(values), wanted)
	}
}

func TestRepeatsAreFoldedAndCountAsNew(t *testing.T) {
	r := newRig(t)
	r.print("log", "tick")
	seen := r.Messages(0).Version
	r.print("log", "tick")
	r.print("warning", "tick")
	news := r.Messages(seen).Entries
	want(t, []int{len(news), news[0].ID, news[0].Count, news[1].Count}, []int{2, 1, 2, 1})
}

func TestOnlyThePagesOwnErrorsRaiseEvents(t *testing.T) {
	r := newRig(t)
	r.print("warning", "mild")
	r.send("Log.entryAdded", object{"entry": object{"source": "network", "level": "error", "text": "Failed to load resource: 404"}})
	r.send("Log.entryAdded", object{"entry": object{"source": "security", "level": "error", "text": "Refused"}})
	r.print("error", "first\nsecond")
	r.print("error", "Error: thrown\n    at f (app.js:1:2)")
	r.print("error", strings.Repeat("é", maxMessage))
	want(t, r.AddCauses(t.Context(), noPages, r.reported()), []protocol.Event{
		{Kind: protocol.EventConsoleError, Origin: site, Text: cut.At("first\nsecond", len("first"))},
		{Kind: protocol.EventConsoleError, Origin: site, Text: "Error: thrown"},
		{Kind: protocol.EventConsoleError, Origin: site, Text: cut.At(strings.Repeat("é", maxMessage), maxEventText)},
	})
	want(t, len(r.Messages(0).Entries), 5)
}

func TestMessagesAreBoundedByBytes(t *testing.T) {
	r := newRig(t)
	const fitting = maxMessageBytes / maxMessage
	for i := range fitting + 5 {
		r.print("log", (strconv.Itoa(i) + strings.Repeat(" ", maxMessage))[:maxMessage])
	}
	all := r.Messages(0)
	want(t, []int{len(all.Entries), all.Dropped}, []int{fitting, 5})
}

func TestEachEntryNamesEveryOriginThatMayHaveMadeIt(t *testing.T) {
	r := newRig(t)
	r.send("Runtime.executionContextCreated", object{"context": object{"id": 2, "origin": "http://app.test:81"}})
	r.send("Runtime.consoleAPICalled", object{"executionContextId": 2})
	r.send("Log.entryAdded", object{"entry": object{"text": "either frame"}})
	r.send("Runtime.executionContextDestroyed", object{"executionContextId": 2})
	r.send("Log.entryAdded", object{"entry": object{"text": "one frame"}})
	r.sendOn("stranger", "Runtime.consoleAPICalled", object{"executionContextId": 1})
	var from []string
	for _, m := range r.Messages(0).Entries {
		from = append(from, m.From)
	}
	want(t, from, []string{"http://app.test:81", site + " http://app.test:81", site, "null"})
}

func TestWorkerThatAttachesTwiceIsHeardOnce(t *testing.T) {
	r := newRig(t)
	for _, session := range []string{"a", "b"} {
		r.attach(session, "worker", "service_worker", site+"/sw.js")
		r.sendOn(session, "Runtime.consoleAPICalled", object{"executionContextId": 1})
	}
	want(t, r.Messages(0).Entries[0].Count, 1)
	r.sendOn("", "Target.detachedFromTarget", object{"sessionId": "a"})
	r.sendOn("b", "Runtime.consoleAPICalled", object{"executionContextId": 1})
	want(t, r.Messages(0).Entries[0].Count, 2)
}

func TestLoggedObjectsAreReleasedInFewCalls(t *testing.T) {
	r := newRig(t)
	for range releaseEvery * 3 / 2 {
		r.send("Runtime.consoleAPICalled", object{"args": []object{{"type": "object", "objectId": "1"}}})
	}
	r.reply("Runtime.releaseObjectGroup", object{})
	r.conn.Send("", "Test.last", nil, nil)
	r.reply("Test.last", object{})
}

func TestMalformedEventsAreIgnored(t *testing.T) {
	r := newRig(t)
	for _, method := range []string{
		"Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Network.requestWillBeSent", "Network.loadingFailed",
	} {
		r.Record(cdp.Session{}, "", cdp.Event{Method: method, Params: []byte(`[`)})
	}
	want(t, []int{r.Messages(0).Version, r.Exchanges(0).Version}, []int{0, 0})
}
