package cdp

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gobwas/ws"
)

// eachTransport gives use the two ends of each kind of connection, on real descriptors.
func eachTransport(t *testing.T, use func(t *testing.T, near, far Transport)) {
	run := func(name string, near, far Transport) {
		defer near.Close()
		defer far.Close()
		t.Run(name, func(t *testing.T) { use(t, near, far) })
	}
	calls, ourCalls, err := os.Pipe()
	check(t, err)
	ourReplies, replies, err := os.Pipe()
	check(t, err)
	run("pipe", NewPipe(ourReplies, ourCalls), NewPipe(calls, replies))
	client, server := dialLoopback(t)
	run("socket", newSocket(server, server, ws.StateServerSide, MaxMessage), newSocket(client, client, ws.StateClientSide, MaxMessage))
}

// filler has an odd size, so that some message fits only in part.
var filler = strings.Repeat("x", maxOffer-1001)

func TestTryWriteStopsAtAFullPeerAndTearsNoMessage(t *testing.T) {
	eachTransport(t, func(t *testing.T, near, far Transport) {
		taken := 0
		for near.TryWrite(fmt.Append(nil, taken), []byte(filler)) {
			taken++
		}
		written := make(chan error)
		go func() { written <- near.WriteAll([][][]byte{{[]byte("a"), []byte("b")}, {[]byte("c")}}) }()
		for i := range taken {
			wantMessage(t, far, fmt.Sprint(i)+filler)
		}
		wantMessage(t, far, "ab")
		wantMessage(t, far, "c")
		if err := <-written; err != nil || taken == 0 {
			t.Errorf("%d were taken at once; %v", taken, err)
		}
	})
}

func TestCloseEndsAHalfWrittenMessage(t *testing.T) {
	eachTransport(t, func(t *testing.T, near, _ Transport) {
		for taken := true; taken; {
			taken = near.TryWrite([]byte(filler))
		}
		check(t, near.Close())
		if near.TryWrite([]byte("late")) || near.Write([]byte("late")) == nil {
			t.Error("a closed transport took a message")
		}
	})
}

func TestForwardedCallsKeepTheirPlaceAmongQueuedOnes(t *testing.T) {
	eachTransport(t, func(t *testing.T, near, far Transport) {
		const calls = 600
		conn, params := NewConn(near, nil), `{"a":"`+filler+`"}`
		defer conn.Close()
		for i := range calls {
			if i%50 == 49 {
				conn.Send("", "A.b", []byte(params), nil)
			} else {
				conn.Forward("", "A.b", []byte(params), nil)
			}
		}
		for i := range calls {
			wantMessage(t, far, fmt.Sprintf(`{"id":%d,"method":"A.b","params":%s}`, i+1, params))
		}
	})
}
