package gate

import (
	"strings"
	"testing"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/tempdir"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

// BenchmarkRoundTrip makes one call to a real page as a worker does, and straight on the browser's pipe.
func BenchmarkRoundTrip(b *testing.B) {
	scratch := must(tempdir.New())
	defer scratch.Close()
	process := must(browser.Start(b.Context(), browser.Options{Headless: true}, browser.Places{Scratch: scratch.Path()}))
	defer process.Close()
	g := New(process.Transport, Headless)
	defer g.Close()
	port := must(g.Open(b.Context(), must(NewRoute(false, nil))))
	defer port.Close()
	if err := port.Assign(everywhere()); err != nil {
		b.Fatal(err)
	}
	sessions := make(chan string, 8)
	worker := cdp.NewConn(must(cdp.ClientSocket(b.Context(), workersEnd(port), "ws://gate/")), func(e cdp.Event) {
		if e.Method == "Target.attachedToTarget" {
			sessions <- must(cdp.Decode[attachEvent](e)).SessionID
		}
	})
	defer worker.Close()
	call := func(conn *cdp.Conn, session, method, params string) []byte {
		answer := make(chan cdp.Reply, 1)
		conn.Send(session, method, []byte(params), func(r cdp.Reply) { answer <- r })
		reply := <-answer
		return must(reply.Result, reply.Err)
	}
	call(worker, "", "Target.createTarget", `{"url":"about:blank"}`)
	page := <-sessions
	call(worker, page, "Runtime.runIfWaitingForDebugger", `{}`)

	for _, way := range []struct {
		name string
		conn *cdp.Conn
	}{{"gate", worker}, {"pipe", g.conn}} {
		b.Run(way.name, func(b *testing.B) {
			evaluate := func() {
				if got := call(way.conn, page, "Runtime.evaluate", `{"expression":"'a' + 'b'"}`); !strings.Contains(string(got), `"ab"`) {
					b.Fatalf("got %s", got)
				}
			}
			evaluate() // The first makes the page's context.
			for b.Loop() {
				evaluate()
			}
		})
	}
}
