package journal

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/sourcemap"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const site = "http://app.test"

type object = map[string]any

// rig is a journal with one tab, "t1" on the session "page", and the browser's end of its connection.
type rig struct {
	*Journal
	t       *testing.T
	conn    *cdp.Conn
	browser cdp.Transport
	woken   chan struct{}

	seen   sync.Mutex
	events []protocol.Event
	clock  time.Time
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, clock: time.Unix(1000, 0), woken: make(chan struct{}, 1)}
	calls, callsIn := io.Pipe()
	replies, repliesIn := io.Pipe()
	r.conn, r.browser = cdp.NewConn(cdp.NewPipe(replies, callsIn), nil), cdp.NewPipe(calls, repliesIn)
	t.Cleanup(func() {
		_ = r.browser.Close()
		_ = r.conn.Close()
	})
	r.Journal = New(func(e protocol.Event) {
		r.Diagnostics() // This would hang under the journal's lock.
		r.seen.Lock()
		defer r.seen.Unlock()
		r.events = append(r.events, e)
	}, func() {
		select {
		case r.woken <- struct{}{}:
		default:
		}
	})
	r.now = func() time.Time { return r.advance(0) }
	r.attach("page", "top", "page", site)
	return r
}

func (r *rig) advance(d time.Duration) time.Time {
	r.seen.Lock()
	defer r.seen.Unlock()
	r.clock = r.clock.Add(d)
	return r.clock
}

func (r *rig) reported() []protocol.Event {
	r.seen.Lock()
	defer r.seen.Unlock()
	return slices.Clone(r.events)
}

func (r *rig) sendOn(session, method string, params any) {
	raw, err := json.Marshal(params)
	if err != nil {
		r.t.Fatal(err)
	}
	r.Record(cdp.Session{Conn: r.conn, ID: session}, "t1", cdp.Event{SessionID: session, Method: method, Params: raw})
}

func (r *rig) send(method string, params any) { r.sendOn("page", method, params) }

func (r *rig) attach(session, target, kind, origin string) {
	r.sendOn("", "Target.attachedToTarget", object{"sessionId": session, "targetInfo": object{"targetId": target, "type": kind}})
	r.sendOn(session, "Runtime.executionContextCreated", object{
		"context": object{"id": 1, "origin": origin, "auxData": object{"frameId": target}},
	})
}

func start(id, kind, url string) object {
	return object{
		"requestId": id, "type": kind, "frameId": "top", "loaderId": "first", "documentURL": site + "/",
		"request": object{"method": "GET", "url": url},
	}
}

func (r *rig) request(id, kind, url string) {
	r.send("Network.requestWillBeSent", start(id, kind, url))
}

func (r *rig) respond(id string, status int, mime string) {
	r.send("Network.responseReceived", object{"requestId": id, "response": object{"status": status, "mimeType": mime}})
}

func (r *rig) finish(id string) { r.send("Network.loadingFinished", object{"requestId": id}) }

func (r *rig) print(kind, text string) {
	r.send("Runtime.consoleAPICalled", object{"type": kind, "executionContextId": 1, "args": []object{{"type": "string", "value": text}}})
}

// answer takes the journal's next call, which must be method, and returns when it has the result.
func (r *rig) answer(method string, result any) {
	r.t.Helper()
	r.reply(method, result)
	done := make(chan struct{})
	r.conn.Send("", "Test.sync", nil, func(cdp.Reply) { close(done) })
	r.reply("Test.sync", object{})
	<-done
}

func (r *rig) reply(method string, result any) {
	r.t.Helper()
	var call struct {
		ID     int
		Method string
	}
	raw, err := r.browser.Read()
	if err != nil || json.Unmarshal(raw, &call) != nil || call.Method != method {
		r.t.Fatalf("got the call %s (%v), want %s", raw, err, method)
	}
	raw, _ = json.Marshal(result)
	if err := r.browser.Write(fmt.Appendf(nil, `{"id":%d,"result":%s}`, call.ID, raw)); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) detail(id int) protocol.ExchangeDetail {
	r.t.Helper()
	d, err := r.Exchange(r.t.Context(), noPages, id)
	if err != nil {
		r.t.Fatal(err)
	}
	return d
}

func (r *rig) pending() bool { return r.Pending("t1", time.Time{}) }

func want[T any](t *testing.T, got, wanted T) {
	t.Helper()
	if !reflect.DeepEqual(got, wanted) {
		t.Errorf("got %+v, want %+v", got, wanted)
	}
}

func noPages(string) sourcemap.Fetch { return nil }
