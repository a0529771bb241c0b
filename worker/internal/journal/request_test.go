package journal

import (
	"encoding/json"
	"maps"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
)

func TestFailuresAreToldApart(t *testing.T) {
	const api = "http://api.test"
	cors := func(name string) object { return object{"corsErrorStatus": object{"corsError": name}} }
	const notSent, failed, event = protocol.OutcomeNotSent, protocol.OutcomeFailed, protocol.EventRequestFailed
	for name, c := range map[string]struct {
		proxy                  *protocol.ProxyFailure
		failure                object
		outcome, reason, event string
	}{
		"refused":       {nil, object{"errorText": "net::ERR_CONNECTION_REFUSED"}, notSent, "REFUSED", event},
		"no such name":  {nil, object{"errorText": "net::ERR_NAME_NOT_RESOLVED"}, notSent, "RESOLVED", event},
		"reset":         {nil, object{"errorText": "net::ERR_CONNECTION_RESET"}, failed, "RESET", event},
		"CSP":           {nil, object{"blockedReason": "csp"}, notSent, "Content Security", event},
		"mixed content": {nil, object{"blockedReason": "mixed-content"}, notSent, "mixed", event},
		"preflight":     {nil, cors("HeaderDisallowedByPreflightResponse"), notSent, "preflight", event},
		"CORS":          {nil, cors("MissingAllowOriginHeader"), failed, "CORS", event},
		"cancelled":     {nil, object{"canceled": true}, protocol.OutcomeCancelled, "", ""},
		"blocked":       {&protocol.ProxyFailure{Origin: api, Blocked: true}, nil, protocol.OutcomeBlocked, "not allowed", protocol.EventBlocked},
		"proxy refused": {&protocol.ProxyFailure{Origin: api, Reason: "refused"}, nil, notSent, "refused", event},
		"proxy reset":   {&protocol.ProxyFailure{Origin: api, Reason: "reset", Sent: true}, nil, failed, "reset", event},
		"other origin":  {&protocol.ProxyFailure{Origin: site, Blocked: true}, nil, failed, "ERR_FAILED", event},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.request("a", "Fetch", api+"/x")
			if c.proxy != nil {
				r.sendOn("", protocol.GateProxyFailure, c.proxy)
			}
			failure := object{"requestId": "a", "errorText": "net::ERR_FAILED"}
			maps.Copy(failure, c.failure)
			r.send("Network.loadingFailed", failure)

			got, kinds := r.detail(1), ""
			for _, e := range r.reported() {
				kinds += e.Kind
			}
			if got.Outcome != c.outcome || !strings.Contains(got.Reason, c.reason) || kinds != c.event {
				t.Errorf("got %s (%s) and the events %q, want %s (%s) and %q", got.Outcome, got.Reason, kinds, c.outcome, c.reason, c.event)
			}
		})
	}
}

func TestBlockedOriginIsNamedOnceAndOnlyForARealRequest(t *testing.T) {
	r := newRig(t)
	r.sendOn("", protocol.GateProxyFailure, protocol.ProxyFailure{Origin: "http://ads.test", Blocked: true})
	want(t, r.reported(), nil)

	r.send("Network.webSocketCreated", object{"requestId": "a", "url": "ws://ads.test/live"})
	r.send("Network.webSocketFrameError", object{"requestId": "a", "errorMessage": "Establishing a tunnel via proxy server failed."})
	r.request("b", "Image", "http://ads.test/pixel")
	r.send("Network.loadingFailed", object{"requestId": "b"})
	want(t, r.reported(), []protocol.Event{{Kind: protocol.EventBlocked, Origin: "http://ads.test"}})
}

func TestNetworkCauseExpires(t *testing.T) {
	r := newRig(t)
	r.sendOn("", protocol.GateProxyFailure, protocol.ProxyFailure{Origin: site, Reason: "refused"})
	cause, _ := r.Cause(site + "/page")
	want(t, cause.Reason, "refused")
	r.advance(causeLife + 1)
	_, known := r.Cause(site + "/page")
	want(t, known, false)
}

func TestFailedCallIsPendingUntilItsEventHasItsBody(t *testing.T) {
	r := newRig(t)
	r.request("a", "XHR", site+"/api")
	want(t, r.pending(), false)
	r.respond("a", 422, "application/json")
	r.finish("a")
	r.advance(time.Hour)
	want(t, r.pending(), true)

	r.answer("Network.getResponseBody", object{"body": "bm8gZ29vZA==", "base64Encoded": true})
	want(t, r.reported(), []protocol.Event{
		{Kind: protocol.EventRequestFailed, Origin: site, Method: "GET", URL: site + "/api", Status: 422, Text: "no good"},
	})
	want(t, r.pending(), false)
}

func TestFailedCallWhoseBodyNeverEndsIsStillReported(t *testing.T) {
	r := newRig(t)
	r.request("a", "Fetch", site+"/api")
	r.respond("a", 500, "text/plain")
	<-r.woken
	want(t, len(r.reported()), 1)
	want(t, r.detail(1).ResponseBody.Note, "the page has not read it to its end")
	want(t, r.pending(), false)
}

func TestTopDocumentAndFaviconRaiseNoEvent(t *testing.T) {
	r := newRig(t)
	for _, c := range [][2]string{{"Document", "/"}, {"Other", "/favicon.ico"}, {"Image", "/logo.png"}} {
		r.request(c[0], c[0], site+c[1])
		r.respond(c[0], 404, "text/html")
	}
	want(t, r.reported(), []protocol.Event{
		{Kind: protocol.EventRequestFailed, Origin: site, Method: "GET", URL: site + "/logo.png", Status: 404},
	})
}

func TestPendingCoversOnlyWhatIsWorthWaitingFor(t *testing.T) {
	r := newRig(t)
	r.request("image", "Image", site+"/a.png")
	r.request("top", "Document", site+"/")
	r.request("stream", "Fetch", site+"/events")
	r.respond("stream", 200, "text/event-stream")
	want(t, r.pending(), false)

	r.request("call", "Fetch", site+"/api")
	r.respond("call", 200, "application/json")
	want(t, r.pending(), true)
	r.advance(bodyPatience)
	want(t, r.pending(), false)

	r.request("script", "Script", site+"/a.js")
	want(t, r.Pending("t1", r.advance(0)), true)
	want(t, r.Pending("t1", r.advance(1)), false)
	want(t, r.Pending("t2", time.Time{}), false)
	r.finish("script")
	<-r.woken
	want(t, r.pending(), false)
}

func TestRequestMovesBetweenSessionsAndEndsWithItsPage(t *testing.T) {
	r := newRig(t)
	frame := start("frame", "Document", "http://other.test/")
	frame["frameId"] = "child"
	r.send("Network.requestWillBeSent", frame)
	r.sendOn("oopif", "Network.responseReceived", object{"requestId": "frame", "response": object{"status": 200}})
	r.Forget("page")
	want(t, r.pending(), true)
	r.Forget("oopif")
	want(t, r.pending(), false)
	want(t, r.detail(1).Outcome, protocol.OutcomeCancelled)

	r.request("script", "Script", site+"/a.js")
	r.send("Page.frameNavigated", object{"frame": object{"id": "top", "loaderId": "first"}})
	want(t, r.pending(), true)
	r.send("Page.frameNavigated", object{"frame": object{"id": "top", "loaderId": "second"}})
	want(t, r.pending(), false)
}

func TestRedirectHasAnEntryForEachHop(t *testing.T) {
	r := newRig(t)
	r.request("a", "Fetch", site+"/old")
	r.request("a", "Fetch", site+"/old")
	hop := start("a", "Fetch", site+"/new")
	hop["redirectResponse"], hop["timestamp"] = object{"status": 302}, 2
	r.send("Network.requestWillBeSent", hop)
	seen := r.Exchanges(0)
	want(t, len(seen.Entries), 2)
	want(t, []int{seen.Entries[0].Status, seen.Entries[0].RedirectedTo}, []int{302, 2})

	want(t, r.Exchanges(seen.Version).Entries, nil)
	r.respond("a", 200, "text/plain")
	r.finish("a")
	r.answer("Network.getResponseBody", object{})
	news := r.Exchanges(seen.Version).Entries
	want(t, len(news), 1)
	want(t, news[0].Outcome, protocol.OutcomeOK)
}

func TestBodiesOfDocumentsAreKeptOnlyOnRequest(t *testing.T) {
	r := newRig(t)
	post := func(id string) {
		p := start(id, "Document", site+"/api")
		p["request"] = object{"method": "POST", "url": site + "/api", "hasPostData": true, "postData": "asked"}
		r.send("Network.requestWillBeSent", p)
		r.respond(id, 200, "text/plain")
		r.finish(id)
	}
	post("a")
	want(t, r.detail(1).RequestBody, protocol.Body{Note: notKept})

	r.Configure(true)
	post("b")
	r.answer("Network.getResponseBody", object{"body": strings.Repeat("€", maxBody)})
	want(t, r.detail(2).RequestBody.Text, "asked")
	want(t, r.detail(2).ResponseBody == protocol.Body{Text: cut.Bytes(strings.Repeat("€", maxBody), maxBody), Note: wasCut}, true)

	post("c")
	r.answer("Network.getResponseBody", object{"body": "AP8=", "base64Encoded": true})
	want(t, r.detail(3).ResponseBody, protocol.Body{Note: notText})
}

func TestOldBodiesMakeRoomForNew(t *testing.T) {
	r := newRig(t)
	const fitting = maxBodyBytes / maxBody
	for i := range fitting + 1 {
		p := start(strconv.Itoa(i), "Fetch", site)
		p["request"] = object{"url": site, "hasPostData": true, "postData": strings.Repeat("x", maxBody)}
		r.send("Network.requestWillBeSent", p)
	}
	want(t, r.detail(1).RequestBody, protocol.Body{Note: madeRoom})
	want(t, len(r.detail(2).RequestBody.Text), maxBody)
}

func TestADroppedRequestKeepsNoHeadersAliveThroughItsBody(t *testing.T) {
	r := newRig(t)
	r.requests.maxCount = 1
	p := start("a", "Fetch", site)
	p["request"] = object{"url": site, "headers": object{"a": "b"}, "hasPostData": true, "postData": "x"}
	r.send("Network.requestWillBeSent", p)
	first := r.open["a"]
	want(t, len(first.requestHeaders), 1)
	r.request("b", "Fetch", site)
	want(t, first.requestHeaders, nil)
}

func TestTenThousandRequestsStayBoundedAndSpareAnOldFailure(t *testing.T) {
	r := newRig(t)
	r.request("bad", "Image", site+"/missing")
	r.respond("bad", 404, "image/png")
	r.finish("bad")
	for i := range 10_000 {
		r.request(strconv.Itoa(i), "Image", site+"/poll")
		r.finish(strconv.Itoa(i))
	}
	all := r.Exchanges(0)
	want(t, []int{len(all.Entries), all.Dropped, all.Entries[0].Status}, []int{maxRequests + 1, 10_000 - maxRequests, 404})
	want(t, r.Exchanges(all.Version).Dropped, 0)
	if _, err := r.Exchange(t.Context(), noPages, 2); err == nil || !strings.Contains(err.Error(), "dropped") {
		t.Errorf("got %v, want to hear that it was dropped", err)
	}

	for i := range 2 * maxRequests {
		r.request(strconv.Itoa(i), "Script", site+"/hangs")
	}
	want(t, []int{len(r.open), len(r.awaited)}, []int{maxRequests + maxRequests/spareShare, maxRequests + maxRequests/spareShare})
}

func TestEventsLostAtTheGateAreCountedAndNotWaitedFor(t *testing.T) {
	r := newRig(t)
	r.request("a", "Script", site+"/a.js")
	r.sendOn("", protocol.GateDropped, protocol.Dropped{Console: 3, Network: 4})
	want(t, []int{r.Messages(0).Dropped, r.Exchanges(0).Dropped}, []int{3, 4})
	want(t, r.pending(), false)
}

func TestDiagnosticsHoldNoPathOrMessage(t *testing.T) {
	r := newRig(t)
	r.request("a", "Image", site+"/private?private")
	r.respond("a", 500, "text/plain")
	for _, class := range []string{"TypeError", "private"} {
		r.send("Runtime.exceptionThrown", object{"exceptionDetails": object{
			"url": site + "/private.js", "lineNumber": 2, "columnNumber": 4,
			"exception": object{"className": class, "description": class + ": private"},
		}})
	}
	raw, _ := json.Marshal(r.Diagnostics())
	want(t, string(raw), `{"requests":[{"method":"GET","origin":"http://app.test","status":500,"outcome":"http_error"}],"errors":[`+
		`{"class":"TypeError","origin":"http://app.test","line":3,"column":5},`+
		`{"class":"Error","origin":"http://app.test","line":3,"column":5}],"dropped":0}`)
}

func TestGraphQLIsKnownByWhatIsSent(t *testing.T) {
	for sent, wanted := range map[[2]string]bool{
		{"/graphql", ""}: true, {"/api", `{"query":"\n  mutation Pay { pay }"}`}: true, {"/api", `[{"query": "{ me { id } }"}]`}: true,
		{"/api?query=%7Bme%7D", ""}: true, {"/api", `{"extensions":{"persistedQuery":{}}}`}: true,
		{"/search?query=shoes", ""}: false, {"/search", `{"query":{"match":1}}`}: false, {"/search", `{"query":"queryable"}`}: false,
	} {
		if isGraphQL(site+sent[0], sent[1]) != wanted {
			t.Errorf("%q: want %v", sent, wanted)
		}
	}
	for body, wanted := range map[string]string{
		`{"errors":[{"message":"a","path":["x",0]},{"message":"b"}]}`: "a (at x.0); b", `[{"data":1},{"errors":[{"message":"c"}]}]`: "c",
		`{"errors":[]}`: "", `{"errors":null}`: "", `{"data":{"errors":[{"message":"a field"}]}}`: "", `{"errors":[`: "",
	} {
		want(t, graphQLErrors(body), wanted)
	}
}

func TestAChattySocketLeavesAQuietOneItsMessages(t *testing.T) {
	r := newRig(t)
	say := func(id, text string) {
		r.send("Network.webSocketFrameReceived", object{"requestId": id, "response": object{"opcode": 1, "payloadData": text}})
	}
	for _, id := range []string{"quiet", "a", "b", "c"} {
		r.send("Network.webSocketCreated", object{"requestId": id, "url": "ws://app.test/"})
		r.send("Network.webSocketHandshakeResponseReceived", object{"requestId": id, "response": object{"status": 101}})
		if say(id, "hello"); id != "quiet" {
			for range maxStreamMessages + 1 {
				say(id, strings.Repeat("x", maxStreamMessage))
			}
		}
	}
	want(t, r.detail(1).Stream, []protocol.StreamMessage{{Number: 1, Text: "hello"}})
	want(t, []int{r.detail(4).Messages, (r.streams.bytes + maxStreamMessage - 1) / maxStreamMessage},
		[]int{maxStreamMessages + 2, maxStreamBytes / maxStreamMessage})
}

func TestAnEventStreamIsReadWhereverItsPiecesEnd(t *testing.T) {
	const stream = ": hello\r\n\r\nevent: price\ndata: 1 €\ndata:2\nid: 7\n\ndata\n\ndata: unfinished"
	for at := range len(stream) {
		r := newRig(t)
		r.request("a", "Fetch", site)
		r.respond("a", 200, eventStream)
		r.answer("Network.streamResourceContent", object{"bufferedData": []byte(stream[:at])})
		r.send("Network.dataReceived", object{"requestId": "a", "data": []byte(stream[at:])})
		want(t, r.detail(1).Stream, []protocol.StreamMessage{{Number: 1, Event: "price", Text: "1 €\n2"}, {Number: 2}})
	}
}

func TestALargerBodyWaitsForAPauseBetweenCalls(t *testing.T) {
	r := newRig(t)
	done := r.Busy()
	r.request("a", "Fetch", site)
	r.respond("a", 200, "text/plain")
	r.send("Network.loadingFinished", object{"requestId": "a", "encodedDataLength": smallBody + 1})
	r.conn.Send("", "Test.first", nil, nil)
	r.reply("Test.first", object{})
	done()
	r.answer("Network.getResponseBody", object{"body": "later"})
	want(t, r.detail(1).ResponseBody.Text, "later")
}
