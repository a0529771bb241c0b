package cdp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	cdproto "github.com/chromedp/cdproto/cdp"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantMessage(t *testing.T, from Transport, want string) {
	t.Helper()
	got, err := from.Read()
	if err != nil || string(got) != want {
		t.Fatalf("read %.200q, %v; want %.200q", got, err, want)
	}
}

func say(t *testing.T, to Transport, messages ...string) {
	t.Helper()
	for _, message := range messages {
		check(t, to.Write([]byte(message)))
	}
}

// connect returns a connection and its peer. The pipes between them buffer nothing.
func connect(t *testing.T, onEvent func(Event)) (*Conn, Transport) {
	calls, ourCalls := io.Pipe()
	ourReplies, replies := io.Pipe()
	conn, peer := NewConn(NewPipe(ourReplies, ourCalls), onEvent), NewPipe(calls, replies)
	t.Cleanup(func() { check(t, errors.Join(peer.Close(), conn.Close())) })
	return conn, peer
}

type text struct {
	Text string `json:"text"`
}

var echo = cdproto.Command[text, text]{Method: "Test.echo"}

func TestRepliesReachTheirCallsInAnyOrder(t *testing.T) {
	conn, peer := connect(t, nil)
	first, second := Start(Session{conn, "S"}, echo, text{"a"}), Start(Session{Conn: conn}, echo, text{"b"})
	wantMessage(t, peer, `{"id":1,"method":"Test.echo","params":{"text":"a"},"sessionId":"S"}`)
	wantMessage(t, peer, `{"id":2,"method":"Test.echo","params":{"text":"b"}}`)

	say(t, peer, `{"id":2,"error":{"code":-32602,"message":"Invalid parameters","data":"text"}}`,
		`not JSON`, `{"id":77,"result":{}}`, `{"id":1,"result":{"text":"lone \ud83d"},"sessionId":"S"}`)

	if got, err := first.Wait(t.Context()); got.Text != "lone \ufffd" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := second.Wait(t.Context())
	if got, ok := errors.AsType[*Error](err); !ok || *got != (Error{-32602, "Invalid parameters: text"}) {
		t.Errorf("got %#v", err)
	}
}

func TestCallbacksRunInWireOrderAndMaySendToAPeerThatIsNotReading(t *testing.T) {
	seen := make(chan string, 3)
	var conn *Conn
	conn, peer := connect(t, func(e Event) {
		Post(Session{Conn: conn}, echo, text{})
		params, err := Decode[text](e)
		seen <- fmt.Sprint(params.Text, err)
	})
	conn.Send("", "A.b", nil, func(r Reply) { seen <- string(r.Tail) })

	say(t, peer, `{"method":"A.c","params":{"text":"x"}}`, `{"id":1,"result":{}}`, `{"method":"A.c"}`)

	for _, want := range []string{"x<nil>", `,"result":{}}`, "<nil>"} {
		if got := <-seen; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOneSessionCannotAnswerAnothersCall(t *testing.T) {
	conn, peer := connect(t, nil)
	for i, own := range []string{"A", ""} {
		call := Start(Session{conn, own}, echo, text{})
		const reply = `{"id":%d,"result":{"text":%q},"sessionId":%q}`
		say(t, peer, fmt.Sprintf(reply, i+1, "forged", "B"), fmt.Sprintf(reply, i+1, "real", own))
		if got, err := call.Wait(t.Context()); got.Text != "real" {
			t.Errorf("session %q got %q, %v", own, got, err)
		}
	}
}

func TestCallThatWouldBreakOutOfItsMessageIsNotSent(t *testing.T) {
	conn, peer := connect(t, nil)
	for _, c := range [][3]string{
		{"S", "A.b", `{},"sessionId":"other"`},
		{"S", "A.b", "{}\x00{}"},
		{"S", `A.b","sessionId":"other`, "{}"},
		{`S","method":"C.d`, "A.b", "{}"},
	} {
		replies := make(chan Reply) // Unbuffered: Send would hang if it called back itself.
		conn.Send(c[0], c[1], []byte(c[2]), func(r Reply) { replies <- r })
		if r := <-replies; r.Err == nil || r.Tail != nil {
			t.Errorf("%q got %+v", c, r)
		}
	}
	conn.Send("S", "A.b", []byte("{}"), nil)
	wantMessage(t, peer, `{"id":1,"method":"A.b","params":{},"sessionId":"S"}`)
}

func TestEndedContextSendsNothingAndForgetsItsCall(t *testing.T) {
	conn, peer := connect(t, nil)
	s, cause := Session{Conn: conn}, errors.New("gave up")
	ctx, cancel := context.WithCancelCause(t.Context())
	waiting := Start(s, echo, text{"sent"})
	cancel(cause)

	_, early := Call(ctx, s, echo, text{"never"})
	_, late := waiting.Wait(ctx)
	Post(s, echo, text{"next"})

	if !errors.Is(early, cause) || !errors.Is(late, cause) || len(conn.pending) != 0 {
		t.Errorf("got %v and %v, with %d pending", early, late, len(conn.pending))
	}
	wantMessage(t, peer, `{"id":1,"method":"Test.echo","params":{"text":"sent"}}`)
	wantMessage(t, peer, `{"id":2,"method":"Test.echo","params":{"text":"next"}}`)
}

func TestFailSessionFailsOnlyThatSession(t *testing.T) {
	conn, peer := connect(t, nil)
	crashed := errors.New("crashed")
	dead, alive := Start(Session{conn, "A"}, echo, text{}), Start(Session{conn, "B"}, echo, text{})

	conn.FailSession("A", crashed)
	say(t, peer, `{"id":1,"result":{},"sessionId":"A"}`, `{"id":2,"result":{},"sessionId":"B"}`)

	_, err := alive.Wait(t.Context())
	check(t, err)
	if _, err := dead.Wait(t.Context()); !errors.Is(err, crashed) {
		t.Errorf("got %v", err)
	}
}

func TestFailedCallGivesTheCauseOfItsEndedContext(t *testing.T) {
	conn, _ := connect(t, nil)
	cause := errors.New("the tab has closed")
	ctx, cancel := context.WithCancelCause(t.Context())
	waiting := Start(Session{conn, "A"}, echo, text{})

	cancel(cause)
	conn.FailSession("A", errors.New("gone"))

	if _, err := waiting.Wait(ctx); !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func TestEveryCallIsAnsweredOnceWhileTheConnectionEnds(t *testing.T) {
	conn, peer := connect(t, nil)
	check(t, conn.Err())
	var senders, answers sync.WaitGroup
	var closed atomic.Int64
	const each = 200
	answers.Add(4 * each)
	for range 4 {
		senders.Go(func() {
			for range each {
				conn.Send("S", "A.b", nil, func(r Reply) {
					if errors.Is(r.Err, ErrClosed) {
						closed.Add(1)
					}
					answers.Done()
				})
			}
		})
	}
	_, err := peer.Read()
	check(t, errors.Join(err, peer.Close()))
	senders.Wait()
	answers.Wait()
	<-conn.Done()

	_, err = Call(t.Context(), Session{Conn: conn}, echo, text{})
	if closed.Load() != 4*each || !errors.Is(err, ErrClosed) || !errors.Is(conn.Err(), ErrClosed) {
		t.Errorf("%d calls got ErrClosed, a later one %v; Err is %v", closed.Load(), err, conn.Err())
	}
}

func TestCloseReturnsThoughThePeerIsNotReading(t *testing.T) {
	conn, _ := connect(t, nil)
	stuck := Start(Session{Conn: conn}, echo, text{})
	check(t, conn.Close())
	if _, err := stuck.Wait(t.Context()); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestBacklogForAStalledPeerIsBounded(t *testing.T) {
	conn, _ := connect(t, nil)
	conn.mu.Lock()
	conn.backlog = maxBacklog - 100
	conn.mu.Unlock()
	_, fits := conn.enqueue("", "A.b", []byte(`{}`), nil, false)
	_, over := Call(t.Context(), Session{Conn: conn}, echo, text{strings.Repeat("x", 100)})
	if fits != nil || !errors.Is(over, errBacklog) {
		t.Errorf("got %v and %v", fits, over)
	}
}

func TestIDsWrapAroundThoseInUse(t *testing.T) {
	conn := &Conn{lastID: maxID - 1, pending: map[int64]call{1: {}}}
	if last, next := conn.nextID(), conn.nextID(); last != maxID || next != 2 {
		t.Errorf("got %d, then %d", last, next)
	}
}
