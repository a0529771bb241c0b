package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"

	cdproto "github.com/chromedp/cdproto/cdp"

	"github.com/tabrein/tabrein/cdp"
)

// tap is a browser that records its calls and answers none.
type tap struct {
	mu     sync.Mutex
	calls  [][]byte
	closed chan struct{}
	close  func()
}

func (b *tap) Read() ([]byte, error) {
	<-b.closed
	return nil, io.EOF
}

func (b *tap) Write(parts ...[]byte) error { return b.WriteAll([][][]byte{parts}) }

func (b *tap) TryWrite(parts ...[]byte) bool { return b.Write(parts...) == nil }

func (b *tap) WriteAll(messages [][][]byte) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, parts := range messages {
		b.calls = append(b.calls, bytes.Join(parts, nil))
	}
	return nil
}

func (b *tap) Close() error {
	b.close()
	return nil
}

// tapped runs use with a gate that has two workers, of one tab each, and returns what reached the browser.
func tapped(use func(*Gate)) [][]byte {
	b := &tap{closed: make(chan struct{})}
	b.close = sync.OnceFunc(func() { close(b.closed) })
	g := &Gate{conn: cdp.NewConn(b, nil), workers: map[cdproto.BrowserContextID]*WorkerConn{}, attachments: map[string]*attachment{}}
	for _, name := range []string{"mine", "theirs"} {
		p := g.newWorkerConn(&Route{})
		p.context, p.policy, p.grant.Files = cdproto.BrowserContextID(name), only("https://allowed.test"), []string{"/granted"}
		a := &attachment{worker: p, id: name + "-session", target: name + "-tab", tab: name + "-tab", kind: "page"}
		g.workers[p.context], g.attachments[a.id], p.attachments[a.id] = p, a, a
		defer p.end(nil)
	}
	use(g)
	g.Close()
	return b.calls
}

// relay gives messages to one worker's connection.
func relay(messages ...string) (sent [][]byte, err error) {
	sent = tapped(func(g *Gate) {
		for _, message := range messages {
			err = errors.Join(err, g.workers["mine"].handle([]byte(message)))
		}
	})
	return sent, err
}

const navigate = `{"id":1,"sessionId":"mine-session","method":"Page.navigate","params":`

func samples() map[string]bool {
	const attach = `{"id":1,"sessionId":"mine-session","method":"Target.setAutoAttach","params":{"autoAttach":true,"flatten":true,`
	return map[string]bool{
		navigate + `{"url":"https://allowed.test/a"}}`:                                           true,
		navigate + `{"\u0075rl":"https://allowed.test/a"}}`:                                      true,
		navigate + `{"url":"https://other.test/"}}`:                                              false,
		navigate + `{"url":"https://allowed.test@other.test/"}}`:                                 false,
		navigate + `{"url":"file:///x","url":"https://allowed.test/"}}`:                          false,
		navigate + `{"url":"https://allowed.test/","\u0075rl":"file:///x"}}`:                     false,
		navigate + `{"URL":"https://allowed.test/"}}`:                                            false,
		navigate + `{"url":"https://allowed.test/"},"method":"Log.enable"}`:                      false,
		navigate + `{"url":"https://allowed.test/"},"SessionId":"theirs-session"}`:               false,
		navigate + `{"url":"https://allowed.test/"}} {}`:                                         false,
		navigate + "{\"url\":\"https://allowed.test/\x00\"}}":                                    false,
		`{"id":1,"sessionId":"mine-session","method":"Log.enable","params":{"a":{"b":1,"b":2}}}`: false,
		`{"id":1,"sessionId":"mine-session","method":"Log.enable","params":{"a":}}`:              false,
		navigate + `null}`:                          false,
		attach + `"waitForDebuggerOnStart":true}}`:  true,
		attach + `"waitForDebuggerOnStart":false}}`: false,
		attach + `"waitForDebuggerOnStart":true,"filter":[{"type":"worker","exclude":true},{}]}}`:                   true,
		attach + `"waitForDebuggerOnStart":true,"filter":[{"type":"iframe","exclude":true},{}]}}`:                   false,
		`{"id":1,"method":"Target.createTarget","params":{"url":"about:blank"}}`:                                    true,
		`{"id":1,"method":"Target.closeTarget","params":{"targetId":"mine-tab"}}`:                                   true,
		`{"id":1,"method":"Target.closeTarget","params":{"targetId":"theirs-tab"}}`:                                 false,
		`{"id":1,"method":"Target.getTargetInfo"}`:                                                                  false,
		`{"id":1,"method":"Browser.close"}`:                                                                         false,
		`{"id":1,"method":"IO.read","params":{"handle":"1"}}`:                                                       false,
		`{"id":1,"sessionId":"mine-session","method":"Log.enable"}`:                                                 true,
		`{"id":1,"sessionId":"mine-session","method":"log.enable"}`:                                                 false,
		`{"id":1,"sessionId":"mine-session","method":"Fetch.disable"}`:                                              false,
		`{"id":1,"sessionId":"mine-session","method":"Page.disable"}`:                                               false,
		`{"id":1,"sessionId":"theirs-session","method":"Log.enable"}`:                                               false,
		`{"id":1,"sessionId":"mine-session","method":"DOM.setFileInputFiles","params":{"files":["/granted"]}}`:      true,
		`{"id":1,"sessionId":"mine-session","method":"DOM.setFileInputFiles","params":{"files":["/granted","/x"]}}`: false,
	}
}

func TestOnlyUnambiguousCallsOfTheTablePass(t *testing.T) {
	for message, passes := range samples() {
		if sent, _ := relay(message); (len(sent) == 1) != passes {
			t.Errorf("%s: the browser got %q", message, sent)
		}
	}
}

func TestUnansweredCallsAreBounded(t *testing.T) {
	messages := make([]string, maxCallsInFlight+5)
	for i := range messages {
		messages[i] = `{"id":1,"sessionId":"mine-session","method":"Log.enable"}`
	}
	if sent, err := relay(messages...); len(sent) > maxCallsInFlight || len(sent) == 0 || err != nil {
		t.Errorf("%d calls were sent: %v", len(sent), err)
	}
}

func TestWorkerFarBehindIsEnded(t *testing.T) {
	var ended error
	o := newOutbox(func(err error) { ended = err })
	reply := make([]byte, maxBacklog/64)
	for range 64 {
		o.push(outgoing{tail: reply}, nil)
	}
	if ended != nil {
		t.Fatalf("ended within the limit: %v", ended)
	}
	if o.push(outgoing{tail: reply}, nil); !errors.Is(ended, errBehind) {
		t.Errorf("ended with %v", ended)
	}
}

// FuzzHandle reads what reaches the browser with another parser, whose rules are looser.
func FuzzHandle(f *testing.F) {
	for message := range samples() {
		f.Add(message)
	}
	f.Fuzz(func(t *testing.T, message string) {
		sent, _ := relay(message)
		for _, raw := range sent {
			var c struct {
				Method, SessionID string
				Params            map[string]json.RawMessage
			}
			if err := json.Unmarshal(raw, &c); err != nil {
				t.Fatalf("%s: %v", raw, err)
			}
			text := func(key string) (value string) {
				_ = json.Unmarshal(c.Params[key], &value)
				return value
			}
			var files []string
			_ = json.Unmarshal(c.Params["files"], &files)
			where, _ := rule(c.Method)
			ok := where == onTarget && c.SessionID == "mine-session" || where == onBrowser && c.SessionID == ""
			switch {
			case c.Method == "Page.navigate":
				ok = ok && only("https://allowed.test").MayOpen(text("url")).Allow
			case c.Method == "Target.createTarget":
				ok = ok && text("url") == "about:blank" && text("browserContextId") == "mine"
			case c.Method == "DOM.setFileInputFiles":
				ok = ok && strings.Join(files, "") == strings.Repeat("/granted", len(files))
			case where == onBrowser:
				ok = ok && text("targetId") == "mine-tab"
			}
			if !ok {
				t.Fatalf("the browser got %s", raw)
			}
		}
	})
}

func TestGuardThatWasNeverSentCountsAsRefused(t *testing.T) {
	for err, want := range map[error]bool{
		nil: false, errCrashed: false, errDetached: false, cdp.ErrClosed: false, errors.New("not queued"): true,
	} {
		if refusedByLiveTarget(err) != want {
			t.Errorf("%v: want %t", err, want)
		}
	}
}
