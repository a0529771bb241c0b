package gate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tabrein/tabrein/cdp"
)

// insist sends a call that a guard rests on, and that is harmless to repeat. A target that is just
// closing may refuse it, so it is sent again, and then repeated runs. A second refusal by a target
// that is still there ends the port, rather than leave a page unguarded.
func (a *attachment) insist(method string, params any, repeated func()) {
	raw, _ := cdp.Marshal(params) // They are plain structs.
	conn := a.port.gate.conn
	conn.Send(a.id, method, raw, func(first cdp.Reply) {
		if !refusedByLiveTarget(first.Err) {
			return
		}
		conn.Send(a.id, method, raw, func(second cdp.Reply) {
			if refusedByLiveTarget(second.Err) {
				a.port.end(unguarded(method))
			}
		})
		repeated()
	})
}

func unguarded(method string) error {
	return fmt.Errorf("was stopped, because the browser refused %s, without which pages are not guarded", method)
}

func refusedByLiveTarget(err error) bool {
	if refusal, ok := errors.AsType[*cdp.Error](err); ok {
		return refusal.Code != codeNoSession && !strings.Contains(refusal.Message, "crashed") && !strings.Contains(refusal.Message, "closed")
	}
	// Any other failure, such as a full backlog, leaves the target running without the call.
	return err != nil && !errors.Is(err, errCrashed) && !errors.Is(err, errDetached) && !errors.Is(err, cdp.ErrClosed)
}
