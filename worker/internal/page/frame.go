package page

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

// Frame is a tab's top frame, or one inside it.
type Frame struct {
	id       string // the browser's
	name     string // ours, short
	tab      *Tab
	parent   *Frame
	children []*Frame
	url      string
	failed   string // why it shows no page
	gone     bool

	doc       *Document
	mainWorld string // the unique id of the page's own context
	load      loading
}

// ID is the browser's id of the frame.
func (f *Frame) ID() string { return f.id }

// Name is the frame's id as users see it.
func (f *Frame) Name() string { return f.name }

// Parent is nil for a top frame.
func (f *Frame) Parent() *Frame { return f.parent }

// Children are the frames directly inside it. Chromium allows a page 1,000 in all.
func (f *Frame) Children() []*Frame {
	return locked(f.tab.browser, func() []*Frame { return slices.Clone(f.children) })
}

// Tab is the tab that the frame is in.
func (f *Frame) Tab() *Tab { return f.tab }

// URL is where the frame is.
func (f *Frame) URL() string { return locked(f.tab.browser, func() string { return f.url }) }

// PointInTab maps a point of the frame's viewport into the tab's. Each frame on the way must be uncovered there.
func (f *Frame) PointInTab(ctx context.Context, at inject.Point) (inject.Point, error) {
	var err error
	for ; err == nil && f.parent != nil; f = f.parent {
		at, err = CallIn(ctx, f.parent.Prepared, inject.PointInParent(f.name, at.X, at.Y))
	}
	return at, err
}

func (b *Browser) nextFrameName() string {
	b.lastFrame++
	return "f" + strconv.Itoa(b.lastFrame)
}

func (b *Browser) addFrame(id, parentID string, fallback *Frame) *Frame {
	if known := b.frames[id]; known != nil {
		return known
	}
	parent := b.frames[parentID]
	if parent == nil {
		parent = fallback
	}
	frame := &Frame{id: id, name: b.nextFrameName(), tab: parent.tab, parent: parent, url: "about:blank"}
	parent.children = append(parent.children, frame)
	b.frames[id] = frame
	return frame
}

func (b *Browser) removeFrame(frame *Frame) {
	for _, f := range frame.all() {
		f.gone, f.doc = true, nil
		delete(b.frames, f.id)
	}
	if frame.parent != nil {
		frame.parent.children = slices.DeleteFunc(slices.Clone(frame.parent.children), func(f *Frame) bool { return f == frame })
	}
}

// all returns the frame and those inside it, parents first.
func (f *Frame) all() []*Frame {
	frames := []*Frame{f}
	for _, child := range f.children {
		frames = append(frames, child.all()...)
	}
	return frames
}

func (b *Browser) contextCreated(t *target, context *runtime.ExecutionContextDescription) {
	var about struct {
		FrameID   string `json:"frameId"`
		IsDefault bool   `json:"isDefault"`
	}
	if context == nil || cdp.Unmarshal(context.AuxData, &about) != nil {
		return
	}
	switch frame := b.frames[about.FrameID]; {
	case frame == nil:
	case about.IsDefault:
		frame.mainWorld = context.UniqueID
	case context.Name == world:
		frame.doc = &Document{Frame: frame, Session: t.session, context: context.ID, unique: context.UniqueID}
		b.followPerson(frame.doc)
		if frame.parent == nil {
			frame.doc.node = new(start[inject.Node](frame.doc, "() => document", nil))
		}
	}
}

func (b *Browser) dropDocuments(isGone func(*Document) bool) {
	for _, f := range b.frames {
		if f.doc != nil && isGone(f.doc) {
			f.doc = nil
		}
	}
}

func (b *Browser) dropDocumentsOf(t *target) {
	b.dropDocuments(func(d *Document) bool { return d.Session.ID == t.session.ID })
}

// session is that of the process which the frame runs in.
func (f *Frame) session() cdp.Session {
	for _, t := range f.tab.browser.targets {
		if t.frame == f {
			return t.session
		}
	}
	if f.parent == nil {
		return f.tab.session
	}
	return f.parent.session()
}

// unreadable tells why the frame's content may not or cannot be read, or returns nil.
func (f *Frame) unreadable() *fault.Error {
	if f.parent != nil {
		if err := f.parent.unreadable(); err != nil {
			return err
		}
		if f.failed != "" {
			return fault.Errorf(fault.FrameNotFound, "Frame %s %s.", f.name, f.failed).WithHint("Reload the page.")
		}
	}
	origin, hasOwn := policy.OriginOf(f.url)
	// Blank, srcdoc and data frames hold what their parent wrote. An error page holds nothing.
	inherits := f.parent != nil && (!policy.NamesHost(f.url) || !f.tab.browser.readPolicy().Restricted())
	if !hasOwn && inherits || f.failed != "" || f.tab.browser.mayOpen(f.url) {
		return nil
	}
	place := origin.String()
	if !hasOwn {
		place, _, _ = strings.Cut(f.url, ":")
	}
	return fault.Errorf(fault.OriginBlocked, "The page is at %s, which is not among the allowed origins.", place).
		WithHint("Navigate to an allowed origin.")
}

// Unreadable tells why the frame's content may not or cannot be read, or returns nil.
func (f *Frame) Unreadable() *fault.Error { return locked(f.tab.browser, f.unreadable) }

// Frames returns the frame and the readable frames inside it, parents first.
func (f *Frame) Frames() []*Frame {
	return locked(f.tab.browser, func() []*Frame {
		return slices.DeleteFunc(f.all(), func(inner *Frame) bool { return inner != f && inner.unreadable() != nil })
	})
}

// Documents returns what the tab's readable frames show now, without waiting for any.
func (t *Tab) Documents() []*Document {
	return slices.DeleteFunc(t.AllDocuments(), func(d *Document) bool { return d.Frame != t.main && d.Frame.Unreadable() != nil })
}

// AllDocuments is Documents with those that may not be read, which are only for Send.
func (t *Tab) AllDocuments() []*Document {
	return locked(t.browser, func() []*Document {
		var docs []*Document
		for _, f := range t.main.all() {
			if f.doc != nil {
				docs = append(docs, f.doc)
			}
		}
		return docs
	})
}

// ShowsNothing reports whether the frame has gone, has failed, or is blank until its server answers.
func (f *Frame) ShowsNothing() bool {
	return locked(f.tab.browser, func() bool { return f.gone || f.failed != "" || f.url == "about:blank" && f.load.loader != "" })
}

// Frame returns the tab's frame of that name; the top one for "".
func (t *Tab) Frame(name string) (*Frame, error) {
	for _, f := range locked(t.browser, t.main.all) {
		if f.name == name || name == "" {
			return f, nil
		}
	}
	return nil, fault.Errorf(fault.FrameNotFound, "Tab %s has no frame %.20q.", t.id, name).
		WithHint("A snapshot names each frame, such as f2.")
}

// ListFrames describes the tab's frames. Of one that may not be read it gives only the origin.
func (t *Tab) ListFrames() []protocol.Frame {
	return locked(t.browser, func() []protocol.Frame {
		var frames []protocol.Frame
		for _, f := range t.main.all() {
			listed := protocol.Frame{ID: f.name, URL: f.shownURL()}
			if f.parent != nil {
				listed.ParentID = f.parent.name
			}
			frames = append(frames, listed)
		}
		return frames
	})
}

func (f *Frame) shownURL() string {
	if origin, ok := policy.OriginOf(f.url); ok && !f.tab.browser.mayOpen(f.url) {
		return origin.String()
	}
	if strings.HasPrefix(f.url, "data:") {
		return "data:"
	}
	return f.url
}

// Summary says in a few words why a frame's content is not shown.
func (f *Frame) Summary() string {
	return locked(f.tab.browser, func() string {
		if f.failed != "" {
			return f.failed
		}
		return f.shownURL() + " may not be read"
	})
}
