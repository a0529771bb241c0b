package page

import (
	"context"
	"hash/maphash"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

const (
	// typedNotice starts the notice of what a person has typed.
	typedNotice = "typed "
	// maxTypedEntries bounds the secrets that wait for the supervisor to take them.
	maxTypedEntries = 100
	// personWait is how long a person's input waits for a page that does not answer.
	personWait = time.Second
	// viewWait is how long a request for the view is held while nothing changes.
	viewWait = 10 * time.Second
)

// person is a remote one who has control.
type person struct {
	// arming are the calls that make new documents follow the person.
	arming  []Pending
	typed   []typedEntry
	blocked string
	blocks  int
}

type typedEntry struct {
	doc        *Document
	Entry      int    `json:"entry"`
	IsPassword bool   `json:"isPassword"`
	Value      string `json:"value"`
}

// Lend gives the session to a person: dialogs wait for them, popups come to the front, and their secrets are noted.
func (b *Browser) Lend() {
	b.update(func() {
		b.person = &person{}
		for _, f := range b.frames {
			b.followPerson(f.doc)
		}
	})
}

func (b *Browser) followPerson(d *Document) {
	if p := b.person; p != nil && d != nil {
		p.arming = append(p.arming[max(0, len(p.arming)-len(b.frames)):], Send(d, inject.FollowPerson(true)))
	}
}

// AwaitFollowed reports whether the documents have come to follow the person in time. If not, a key may go unseen.
func (b *Browser) AwaitFollowed(ctx context.Context) bool {
	var arming []Pending
	b.update(func() {
		if b.person != nil {
			arming, b.person.arming = b.person.arming, nil
		}
	})
	ctx, cancel := context.WithTimeout(ctx, personWait)
	defer cancel()
	for _, call := range arming {
		call.Succeeded(ctx)
	}
	return ctx.Err() == nil
}

// noteTyped keeps an entry's latest value. The journal rests until it is taken, since a page that sends or logs
// each state of its field would give away beginnings of the secret, which are not hidden.
func (b *Browser) noteTyped(d *Document, payload string) {
	now, p := typedEntry{doc: d}, b.person
	if p == nil || cdp.Unmarshal(jsonv2.Value(payload), &now) != nil {
		return
	}
	p.typed = slices.DeleteFunc(p.typed, func(e typedEntry) bool { return e.doc == d && e.Entry == now.Entry })
	if now.Value != "" {
		p.typed = append(p.typed[max(0, len(p.typed)+1-maxTypedEntries):], now)
	}
	b.Journal.Pause(len(p.typed) > 0)
}

// TakeTyped returns the secrets that the person has typed since it was last called.
func (b *Browser) TakeTyped(ctx context.Context) (secrets []protocol.TypedSecret) {
	// A notice may come later than the answer to its key, but not later than the answer to a call.
	if tab, err := b.Active(); err == nil {
		ctx, cancel := tab.WithTimeout(ctx, personWait)
		defer cancel()
		var asked []Pending
		for _, doc := range tab.AllDocuments() {
			asked = append(asked, Send(doc, inject.FocusOfPerson()))
		}
		for _, call := range asked {
			call.Succeeded(ctx)
		}
	}
	b.update(func() {
		if b.person == nil {
			return
		}
		for _, e := range b.person.typed {
			secrets = append(secrets, protocol.TypedSecret{IsPassword: e.IsPassword, Value: e.Value})
		}
		b.person.typed = nil
		b.Journal.Pause(false)
	})
	return secrets
}

// Reclaim ends the person's control, and returns where the active tab is. Of the events meanwhile, those stay whose
// effect does.
func (b *Browser) Reclaim() (url string) {
	b.update(func() {
		b.person = nil
		b.Journal.Pause(false)
		for _, f := range b.frames {
			if f.doc != nil {
				Send(f.doc, inject.FollowPerson(false))
			}
		}
		lasting := []string{protocol.EventPopup, protocol.EventTabClosed, protocol.EventDownload, protocol.EventBlocked}
		b.events = slices.DeleteFunc(b.events, func(e protocol.Event) bool { return !slices.Contains(lasting, e.Kind) })
		for _, tab := range b.tabs {
			tab.failure, tab.alerts, tab.chooser, tab.armed = nil, nil, nil, nil
			if d := tab.dialog; d != nil {
				b.report(d.opened(tab))
			}
		}
		if b.active != nil {
			url = b.active.shownURL()
		}
	})
	return url
}

// AwaitView returns the view once it is not that of the digest, or after a while. It may run beside any call.
func (b *Browser) AwaitView(ctx context.Context, known uint64) protocol.View {
	_, _ = b.awaitFor(ctx, viewWait, func() bool { return b.view().Digest != known })
	return locked(b, b.view)
}

func (b *Browser) view() (v protocol.View) {
	var digest maphash.Hash
	digest.SetSeed(b.seed)
	for _, tab := range b.tabs {
		shown := protocol.Tab{ID: tab.id, URL: tab.shownURL(), Active: tab == b.active}
		v.Tabs = append(v.Tabs, shown)
		maphash.WriteComparable(&digest, shown)
		if d := tab.dialog; d != nil && (v.Dialog == nil || shown.Active) {
			v.Dialog = &protocol.OpenDialog{Type: d.kind, Text: d.text, Default: d.defaultText}
			maphash.WriteComparable(&digest, d)
		}
	}
	if b.active != nil {
		v.Target, v.Crashed = b.active.main.id, b.active.ended != nil
	}
	if b.person != nil {
		v.Blocked, v.Blocks = b.person.blocked, b.person.blocks
	}
	maphash.WriteComparable(&digest, v.Target)
	maphash.WriteComparable(&digest, v.Crashed)
	maphash.WriteComparable(&digest, v.Blocks)
	v.Digest = digest.Sum64()
	return v
}
