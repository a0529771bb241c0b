package journal

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

// The browser shows one level of a logged object. The page is asked for the rest at once, before that can change much.

const (
	// maxOpening bounds the messages whose objects are being looked into, and maxUnopened those that wait for it.
	maxOpening  = 4
	maxUnopened = 200
	// maxNestedText bounds a text inside a logged object, in bytes.
	maxNestedText = 300
	// openingWait is how long a reply waits for that.
	openingWait = 2 * time.Second
	// releaseEvery is after how many messages the objects that the browser holds for us are freed. It keeps as many for itself.
	// While some are yet to be looked into, that waits until releaseAtLatest.
	releaseEvery    = 1000
	releaseAtLatest = 50 * releaseEvery
)

// unopened is a message with objects that its preview does not show whole.
type unopened struct {
	message *message
	session cdp.Session
	prefix  string
	args    []remote
}

func (r remote) hidesMore() bool {
	p := r.Preview
	if p == nil || r.ObjectID == "" || !slices.Contains([]string{"", "array", "map", "set", "proxy"}, r.Subtype) {
		return false
	}
	return p.Overflow && r.Subtype == "" ||
		slices.ContainsFunc(p.Properties, func(p property) bool { return p.isObject() || p.isAbbreviated() }) ||
		slices.ContainsFunc(p.Entries, func(e member) bool { return e.Value.Type == "object" })
}

func (p property) isObject() bool {
	return p.Type == "object" && slices.Contains([]string{"", "array", "map", "set", "proxy", "error"}, p.Subtype)
}

// isAbbreviated also knows a text that dropAbbreviated has emptied.
func (p property) isAbbreviated() bool {
	return p.Type == "string" && (p.Value == "…" || len(p.Value) >= abbreviatedFrom && strings.Contains(p.Value, "…"))
}

func (j *Journal) openLater(u unopened) {
	for i, arg := range u.args {
		if text, ok := arg.Value.(string); ok {
			u.args[i].Value = cut.Bytes(text, maxMessage)
		}
		u.args[i].Description = cut.Bytes(arg.Description, maxMessage)
	}
	if j.opened == nil {
		j.opened = make(chan struct{})
	}
	j.unopened = append(j.unopened[max(0, len(j.unopened)+1-maxUnopened):], u)
	j.openNext()
}

func (j *Journal) openNext() {
	for j.opening < maxOpening && len(j.unopened) > 0 {
		u := j.unopened[0]
		j.unopened[0], j.unopened = unopened{}, j.unopened[1:]
		// Enough of a text comes back for the mark of its cut.
		params := runtime.CallFunctionOnParams{
			FunctionDeclaration: inject.Preview, ReturnByValue: new(true), Silent: new(true),
			Arguments: []*runtime.CallArgument{{Value: []byte(strconv.Itoa(maxNestedText + 2*cut.Context))}},
		}
		for _, arg := range u.args {
			if arg.hidesMore() {
				params.ObjectID = runtime.RemoteObjectID(arg.ObjectID)
				params.Arguments = append(params.Arguments, &runtime.CallArgument{ObjectID: params.ObjectID})
			}
		}
		raw, _ := cdp.Marshal(params) // They are plain data.
		j.opening++
		u.session.Conn.Send(u.session.ID, runtime.CommandCallFunctionOn, raw, func(reply cdp.Reply) {
			var answer struct {
				Result struct {
					Value []*preview `json:"value"`
				} `json:"result"`
			}
			_ = cdp.Unmarshal(reply.Result, &answer) // Without an answer the message stays as it is.
			j.update(func() {
				j.opening--
				j.fillInNested(u, answer.Result.Value)
				j.openNext()
			})
		})
	}
	if j.opening == 0 && j.opened != nil {
		close(j.opened)
		j.opened = nil
	}
}

func (j *Journal) fillInNested(u unopened, deep []*preview) {
	for _, arg := range u.args {
		if arg.hidesMore() && len(deep) > 0 {
			arg.Preview.graft(deep[0])
			deep = deep[1:]
		}
	}
	was := len(u.message.Text)
	u.message.Text = messageText(u.prefix, u.args)
	j.messages.touch(u.message, len(u.message.Text)-was)
}

// graft adds what a later and deeper look has found. What the preview has is kept, since it was taken as the page logged.
func (p *preview) graft(deep *preview) {
	if deep == nil {
		return
	}
	deep.cutTexts()
	if len(deep.Entries) == len(p.Entries) {
		p.Entries = deep.Entries
	}
	for _, found := range deep.Properties {
		i := slices.IndexFunc(p.Properties, func(known property) bool { return known.Name == found.Name })
		switch {
		case i < 0 && p.Overflow:
			p.Properties = append(p.Properties, found)
		case i >= 0 && (p.Properties[i].isObject() || p.Properties[i].isAbbreviated()):
			p.Properties[i].Preview = found.Preview
		}
	}
	p.Overflow = p.Overflow && (deep.Overflow || deep.Type != "object")
}

func (p *preview) cutTexts() {
	if p == nil {
		return
	}
	p.Description = cut.Bytes(p.Description, maxNestedText)
	for i := range p.Properties {
		p.Properties[i].Name = cut.Bytes(p.Properties[i].Name, maxNestedText)
		p.Properties[i].Preview.cutTexts()
	}
	for i := range p.Entries {
		p.Entries[i].Key.cutTexts()
		p.Entries[i].Value.cutTexts()
	}
}

func (j *Journal) awaitNested(ctx context.Context) {
	j.mu.Lock()
	opened := j.opened
	j.mu.Unlock()
	if opened == nil {
		return
	}
	select {
	case <-opened:
	case <-time.After(openingWait):
	case <-ctx.Done():
	}
}

// releaseArguments frees, now and then, the objects that the browser holds for us whenever a page logs one. Doing so at
// once would take those of later messages too. Runtime.discardConsoleEntries would reset the page's console.count.
func (j *Journal) releaseArguments(at place, args ...remote) {
	src := j.sources.bySession[at.session.ID]
	if src == nil || src.unreleased == 0 && !slices.ContainsFunc(args, func(arg remote) bool { return arg.ObjectID != "" }) {
		return
	}
	if src.unreleased++; src.unreleased >= releaseEvery && len(j.unopened) == 0 || src.unreleased >= releaseAtLatest {
		src.unreleased = 0
		cdp.Post(at.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: "console"})
	}
}
