package gate

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tabrein/tabrein/cdp"
)

// desktop is a user's browser with one window. It knows only which tab is in front.
type desktop struct {
	cdp.Transport
	mu    sync.Mutex
	front string
}

func (d *desktop) serve() {
	for raw, err := d.Read(); err == nil; raw, err = d.Read() {
		var c struct {
			ID     int    `json:"id"`
			Method string `json:"method"`
			Params struct {
				TargetID string `json:"targetId"`
			} `json:"params"`
		}
		_ = cdp.Unmarshal(raw, &c) // A call that cannot be read gets no answer.
		if c.Method == "Target.activateTarget" {
			d.show(c.Params.TargetID)
		}
		_ = d.Write(fmt.Appendf(nil, `{"id":%d,"result":{"targetInfos":[{"targetId":%q,"embedderData":{"tabActive":true}}]}}`, c.ID, d.shown()))
	}
}

func (d *desktop) show(tab string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.front = tab
}

func (d *desktop) shown() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.front
}

func TestTabThatTheUserLeftLongAgoIsNotBroughtBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls, ourCalls := io.Pipe()
		ourReplies, replies := io.Pipe()
		user := &desktop{Transport: cdp.NewPipe(calls, replies), front: "inbox"}
		go user.serve()
		g := New(cdp.NewPipe(ourReplies, ourCalls), Attached)
		defer g.Close()
		p := g.OpenDefault(&Route{})
		defer p.Close()
		g.mu.Lock()
		g.tabOwners["own"] = tabOwner{worker: p}
		p.noteFrontTabs()
		g.mu.Unlock()
		popUp := func(id string, after time.Duration) string {
			time.Sleep(after)
			user.show(id)
			const created = `{"method":"Target.targetCreated","params":{"targetInfo":{"targetId":%q,"type":"page","openerId":"own"}}}`
			_ = user.Write(fmt.Appendf(nil, created, id))
			synctest.Wait()
			return user.shown()
		}

		if got := []string{popUp("prompt", time.Second), popUp("late", time.Hour)}; !slices.Equal(got, []string{"inbox", "late"}) {
			t.Errorf("in front after each popup: %q", got)
		}
	})
}
