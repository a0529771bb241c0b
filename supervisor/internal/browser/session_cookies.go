package browser

import (
	"context"
	"io"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	cdproto "github.com/chromedp/cdproto/cdp"

	"github.com/tabrein/tabrein/cdp"
)

const (
	// sessionCookieLife is how long a managed profile keeps a cookie that has no expiry of its own.
	sessionCookieLife = 30 * 24 * time.Hour
	// lastCallsTimeout bounds the last calls to a browser.
	lastCallsTimeout = 5 * time.Second
)

// keepSessionCookies returns a transport whose Close first gives the browser's session cookies an
// expiry. The shell stores no others, and many sites sign in with one.
func keepSessionCookies(pipe cdp.Transport) cdp.Transport {
	messages, gone := make(chan []byte), make(chan struct{})
	var pump sync.WaitGroup
	pump.Go(func() {
		defer close(messages)
		for message, err := pipe.Read(); err == nil; message, err = pipe.Read() {
			select {
			case messages <- message:
			case <-gone:
			}
		}
	})
	hangUp := func() error {
		defer pump.Wait()
		close(gone)
		return pipe.Close()
	}
	return newHandoff(pipe, messages, func() error {
		conn := cdp.NewConn(newHandoff(pipe, messages, hangUp), nil)
		ctx, cancel := context.WithTimeout(context.Background(), lastCallsTimeout)
		defer cancel()
		_ = dateSessionCookies(ctx, cdp.Session{Conn: conn}) // A dead browser has none to keep.
		cdp.Post(cdp.Session{Conn: conn}, cdpbrowser.Close, cdproto.Empty{})
		return conn.Close()
	})
}

func dateSessionCookies(ctx context.Context, root cdp.Session) error {
	// Untyped, so that every attribute goes back as it came.
	type jar struct {
		Cookies []map[string]any `json:"cookies"`
	}
	all, err := cdp.Call(ctx, root, cdproto.Command[cdproto.Empty, jar]{Method: "Storage.getCookies"}, cdproto.Empty{})
	if err != nil {
		return err
	}
	// One at a time, since a cookie that is refused fails its whole call.
	var sets []*cdp.Pending[cdproto.Empty]
	for _, cookie := range all.Cookies {
		if cookie["session"] == true && cookie["partitionKeyOpaque"] != true {
			cookie["expires"] = time.Now().Add(sessionCookieLife).Unix()
			sets = append(sets, cdp.Start(root, cdproto.Command[jar, cdproto.Empty]{Method: "Storage.setCookies"}, jar{[]map[string]any{cookie}}))
		}
	}
	for _, set := range sets {
		_, _ = set.Wait(ctx)
	}
	return nil
}

// handoff is one reader's time on a transport that the next reader takes over.
type handoff struct {
	cdp.Transport
	messages <-chan []byte
	over     chan struct{}
	close    func() error
}

func newHandoff(t cdp.Transport, messages <-chan []byte, after func() error) *handoff {
	over := make(chan struct{})
	return &handoff{t, messages, over, sync.OnceValue(func() error {
		close(over)
		return after()
	})}
}

func (t *handoff) Read() ([]byte, error) {
	// First, so that a reader whose turn is over takes no message of the next.
	select {
	case <-t.over:
		return nil, io.EOF
	default:
	}
	select {
	case message, open := <-t.messages:
		if open {
			return message, nil
		}
	case <-t.over:
	}
	return nil, io.EOF
}

func (t *handoff) Close() error { return t.close() }
