package journal

import (
	"context"
	"fmt"
	"slices"
	"strings"

	cdproto "github.com/chromedp/cdproto/cdp"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/sourcemap"
)

// Positions are recorded as the browser gives them, and led to their sources only when a reply shows them.

const (
	// maxFrames bounds a recorded stack.
	maxFrames = 30
	// maxUntold bounds, for each kind, the reported events whose stack is remembered.
	maxUntold = 40
	// filesInEvent and filesInDetail are of how many of the app's files a frame is named.
	filesInEvent  = 2
	filesInDetail = 5
	// asyncDepth is how many awaits and callbacks a stack is followed through, once that is needed.
	asyncDepth = 8
)

// position counts from 0, as the browser does.
type position struct {
	Function string `json:"functionName"`
	URL      string `json:"url"`
	Line     int    `json:"lineNumber"`
	Column   int    `json:"columnNumber"`
}

type stack struct {
	Frames []position `json:"callFrames"`
	Parent *stack     `json:"parent"`
}

// trace is a stack, with the moment at which its addresses held its code.
type trace struct {
	frames  []sourcemap.Position
	version sourcemap.Version
}

func (j *Journal) traceOf(s *stack) (t trace, size int) {
	for ; s != nil; s = s.Parent {
		for _, p := range s.Frames {
			if p.URL != "" && len(t.frames) < maxFrames {
				frame := sourcemap.Position{URL: cut.Bytes(p.URL, maxURL), Line: p.Line + 1, Column: p.Column + 1}
				frame.Function = cut.Bytes(p.Function, maxWord)
				if n := len(t.frames); n > 0 && t.frames[n-1].URL == frame.URL {
					frame.URL = t.frames[n-1].URL
				} else {
					size += len(frame.URL)
				}
				t.frames = append(t.frames, frame)
			}
		}
	}
	t.version = j.Files.Now()
	return t, size
}

// Pages returns how a page of an entry's origin fetches, or nil if such a page may not be read.
type Pages func(from string) sourcemap.Fetch

// untold is what an event's reply will add to it.
type untold struct {
	key string
	trace
	message *message    // of a console error
	session cdp.Session // of a request
}

// reportWithCause leaves a key in the event's Source, which is the same for its repeats.
func (j *Journal) reportWithCause(e protocol.Event, u untold, isUnique bool) {
	if len(u.frames) > 0 || isUnique {
		if u.key = fmt.Sprint(u.version, u.frames); isUnique {
			u.key = fmt.Sprint(u.message.ID)
		}
		if u.message != nil {
			u.key += u.message.Text
		}
		others := slices.DeleteFunc(j.untold[e.Kind], func(earlier untold) bool { return earlier.key == u.key })
		j.untold[e.Kind], e.Source = append(others[max(0, len(others)+1-maxUntold):], u), u.key
	}
	j.outbox = append(j.outbox, e)
}

// NeedsCause reports whether AddCauses has something to add to the event.
func NeedsCause(e protocol.Event) bool { return e.Source != "" }

// AddCauses says in the events that the journal has reported which of the app's code they came from.
func (j *Journal) AddCauses(ctx context.Context, pages Pages, events []protocol.Event) (told []protocol.Event) {
	if slices.ContainsFunc(events, func(e protocol.Event) bool { return e.Kind == protocol.EventConsoleError }) {
		j.awaitNested(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, sourcemap.Patience)
	defer cancel()
	for _, e := range events {
		if !NeedsCause(e) {
			told = append(told, e)
			continue
		}
		e = j.addCause(ctx, pages, e)
		i := slices.IndexFunc(told, func(earlier protocol.Event) bool {
			earlier.Count = e.Count
			return earlier == e
		})
		if i < 0 {
			told = append(told, e)
		} else {
			told[i].Count = max(told[i].Count, 1) + max(e.Count, 1)
		}
	}
	return told
}

func (j *Journal) addCause(ctx context.Context, pages Pages, e protocol.Event) protocol.Event {
	var u untold
	var thrown []sourcemap.Position
	j.update(func() {
		if i := slices.IndexFunc(j.untold[e.Kind], func(u untold) bool { return u.key == e.Source }); i >= 0 {
			u = j.untold[e.Kind][i]
		}
		if u.message != nil {
			e.Text, thrown = eventText(u.message), sourcemap.ParseStack(u.message.Text)
		}
	})
	e.Source = ""
	fetch := pages(e.Origin)
	if fetch == nil {
		return e
	}
	// An error that was caught and logged says more by its own stack than by the logger's.
	mapper := j.Files.Mapper(u.version, fetch)
	own := mapper.Own(ctx, thrown, filesInEvent)
	if own == nil {
		own = mapper.Own(ctx, u.frames, filesInEvent)
	}
	if own == nil && u.session.Conn != nil {
		// A library sent it after an await. Following those slows every promise, so it begins only now.
		cdp.Post(u.session, setAsyncDepth, map[string]int{"maxDepth": asyncDepth})
	}
	e.Source = strings.Join(named(own, e.Origin), ", from ")
	return e
}

// setAsyncDepth needs no debugger. cdproto has only the command of the same name that does.
var setAsyncDepth = cdproto.Command[map[string]int, cdproto.Empty]{Method: "Runtime.setAsyncCallStackDepth"}

func named(frames []sourcemap.Position, origin string) (names []string) {
	for _, p := range frames {
		names = append(names, p.Within(origin).String())
	}
	return names
}

// mapMessage leads a message's position, and the stacks in its text, to their sources.
func (j *Journal) mapMessage(ctx context.Context, fetch sourcemap.Fetch, m *protocol.Message, t trace) {
	mapper := j.Files.Mapper(t.version, fetch)
	own := mapper.Own(ctx, slices.Concat(t.frames, sourcemap.ParseStack(m.Text)), 1)
	if own == nil && len(t.frames) > 0 {
		own = []sourcemap.Position{mapper.Frame(ctx, t.frames[0])}
	}
	if own != nil {
		m.URL, m.Line, m.Column = cut.Bytes(own[0].URL, maxURL), own[0].Line, own[0].Column
	}
	m.Text = mapper.Rewrite(ctx, m.Text, m.From)
}
