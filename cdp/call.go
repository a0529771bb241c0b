package cdp

import (
	"cmp"
	"context"
	"fmt"

	cdproto "github.com/chromedp/cdproto/cdp"
)

// Session is where a call goes: one attached target, or the browser if ID is empty.
type Session struct {
	Conn *Conn
	ID   string
}

// Call sends a command and waits for its result. If ctx has ended it sends nothing.
func Call[P, R any](ctx context.Context, s Session, c cdproto.Command[P, R], params P) (R, error) {
	if ctx.Err() != nil {
		var none R
		return none, context.Cause(ctx)
	}
	return Start(s, c, params).Wait(ctx)
}

// Pending is a call that has been sent.
type Pending[R any] struct {
	conn     *Conn
	id       int64
	method   string
	answered chan struct{}
	reply    Reply
}

// Start sends a command without waiting, so that several can be in flight in a known order.
func Start[P, R any](s Session, c cdproto.Command[P, R], params P) *Pending[R] {
	p := &Pending[R]{conn: s.Conn, method: c.Method, answered: make(chan struct{})}
	raw, err := Marshal(params)
	if err == nil {
		p.id, err = s.Conn.enqueue(s.ID, c.Method, raw, p.answer, false)
	}
	if err != nil {
		p.answer(Reply{Err: err})
	}
	return p
}

func (p *Pending[R]) answer(r Reply) {
	p.reply = r
	close(p.answered)
}

// Wait returns the result, even after ctx has ended if it is already there. Otherwise the end of
// ctx forgets the call for good and returns the cause; the peer may still carry the call out.
func (p *Pending[R]) Wait(ctx context.Context) (R, error) {
	var none R
	select {
	case <-p.answered:
	case <-ctx.Done():
		select {
		case <-p.answered:
		default:
			p.conn.forget(p.id)
			return none, context.Cause(ctx)
		}
	}
	if p.reply.Err != nil {
		// What ended ctx may have failed the call too, and which of the two is seen first is chance.
		return none, cmp.Or(context.Cause(ctx), p.reply.Err)
	}
	return decode[R](p.method, p.reply.Result)
}

// Post sends a command whose outcome, failure included, is not needed.
func Post[P, R any](s Session, c cdproto.Command[P, R], params P) {
	if raw, err := Marshal(params); err == nil {
		_, _ = s.Conn.enqueue(s.ID, c.Method, raw, nil, false)
	}
}

func decode[T any](method string, raw []byte) (T, error) {
	var value, none T
	if len(raw) == 0 {
		return none, nil
	}
	if err := Unmarshal(raw, &value); err != nil {
		return none, fmt.Errorf("decoding %s: %w", method, err)
	}
	return value, nil
}
