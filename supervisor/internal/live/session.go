package live

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// maxURLBytes bounds the address of a tab, as the page shows it.
const maxURLBytes = 2048

// about is what stays the same in a session.
type about struct {
	Folder string `json:"folder"`
	// AllowedOrigins is nil without a list.
	AllowedOrigins []string `json:"allowed_origins"`
}

func showSession(v *Viewing, s *session.Session) {
	v.Track("about", func(context.Context) (any, <-chan struct{}) {
		fixed := about{Folder: s.Filter().Own(s.WorkDir())}
		if reach := s.Options().Policy; reach.Restricted() {
			fixed.AllowedOrigins = append([]string{}, reach.Allowed.Strings()...)
		}
		return fixed, nil
	})
	v.Follow("history", func(ctx context.Context, send func(any)) {
		for news := range tools.History(s).Follow(ctx) {
			send(news)
		}
		// The session's end may have overtaken its last news.
		for news := range tools.History(s).Follow(ctx) {
			send(news)
			break
		}
	})
	showPicture(v, s)
	showControl(v, s)
	takeNotes(v, s)
	showWrites(v, s)
}

// frameArgs ask for the frame after the one that the page has. A page that asks slowly gets fewer.
type frameArgs struct {
	Seen  int  `json:"seen"`
	Large bool `json:"large"`
}

func showPicture(v *Viewing, s *session.Session) {
	finder := s.Person().Viewfinder()
	v.Follow("picture", func(ctx context.Context, _ func(any)) {
		<-ctx.Done()
		finder.Close()
	})
	Handle(v, "frame", func(ctx context.Context, in frameArgs) (session.Frame, error) {
		return finder.Next(ctx, in.Seen, in.Large)
	})
	v.Follow("view", func(ctx context.Context, send func(any)) {
		for known := uint64(0); ctx.Err() == nil; {
			view, err := s.Person().AwaitView(known)
			if err != nil {
				return
			}
			if view.Digest != known {
				send(cleanView(s.Filter(), view))
			}
			known = view.Digest
		}
	})
}

func cleanView(filter release.Filter, view protocol.View) protocol.View {
	view.Tabs = view.Tabs[:min(len(view.Tabs), protocol.MaxTabs)]
	for i, tab := range view.Tabs {
		view.Tabs[i].URL = clip.Bytes(filter.Page(tab.URL), maxURLBytes)
	}
	if d := view.Dialog; d != nil {
		d.Text, d.Default = filter.Page(d.Text), filter.Page(d.Default)
	}
	return view
}

func showControl(v *Viewing, s *session.Session) {
	person := s.Person()
	v.Track("control", func(context.Context) (any, <-chan struct{}) {
		now, changed := s.Control()
		now.Reason = s.Filter().Page(now.Reason)
		return now, changed
	})
	Handle(v, "take_over", func(context.Context, protocol.None) (protocol.None, error) {
		isNew, err := person.TakeOver()
		if isNew {
			tools.History(s).Note("take_over", "")
		}
		return protocol.None{}, released(s, err)
	})
	Handle(v, "input", func(_ context.Context, inputs []protocol.Input) (protocol.None, error) {
		for _, in := range inputs {
			if in.Type == protocol.InputText || in.Type == protocol.InputPaste || in.Type == protocol.InputDialog {
				tools.History(s).Typed(in.Text)
			}
		}
		return protocol.None{}, released(s, person.Input(inputs))
	})
	Handle(v, "hand_back", func(context.Context, protocol.None) (protocol.None, error) {
		did, err := person.HandBack(protocol.PersonHandedBack)
		if did {
			tools.History(s).Note("hand_back", "")
		}
		return protocol.None{}, released(s, err)
	})
}

// takeBack is for a person who has gone.
func takeBack(s *session.Session) {
	if did, _ := s.Person().HandBack(protocol.PersonLeft); did {
		tools.History(s).Note("hand_back", "the person had left")
	}
}

// noteArgs have the ref that the page's last call of point gave, or none.
type noteArgs struct {
	Text string `json:"text"`
	Ref  int    `json:"ref"`
}

func takeNotes(v *Viewing, s *session.Session) {
	var pointed atomic.Pointer[protocol.Pointed]
	pointed.Store(&protocol.Pointed{})
	Handle(v, "point", func(_ context.Context, at protocol.Spot) (protocol.Pointed, error) {
		found, err := s.Person().Point(at)
		found.Element = s.Filter().Sentence(found.Element)
		if err == nil {
			pointed.Store(&found)
		}
		return found, released(s, err)
	})
	Handle(v, "note", func(_ context.Context, in noteArgs) (protocol.None, error) {
		var element protocol.Pointed
		if in.Ref != 0 {
			if element = *pointed.Load(); element.Ref != in.Ref {
				return protocol.None{}, fault.Errorf(fault.StaleReference, "The element is no longer known.").WithHint("Point at it again.")
			}
		}
		err := s.Person().Tell(in.Text, element)
		if err == nil {
			tools.History(s).Note("note", strings.TrimPrefix(element.Element+": "+in.Text, ": "))
		}
		return protocol.None{}, err
	})
}

func released(s *session.Session, err error) error {
	if err == nil {
		return nil
	}
	return s.Filter().Error(err)
}
