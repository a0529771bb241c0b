package capture

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// sceneAnswerTime bounds a document's answer. Nothing is vouched for meanwhile, and it is asked again.
const sceneAnswerTime = 2 * time.Second

var errBusy = errors.New("a picture is being taken")

// Stage keeps the active tab masked while the supervisor records it. It is safe for use beside a running call.
type Stage struct {
	Camera

	mu     sync.Mutex
	tab    *page.Tab
	args   protocol.SceneArgs
	take   int
	frames map[*page.Frame]*stagedFrame
}

// stagedFrame is a frame whose document has a video's mask.
type stagedFrame struct {
	doc  *page.Document
	gaps int
	// isCleared says that its parent lets it show, and isAdopted that the parent knows its element.
	isCleared, isAdopted bool

	// These are of the latest inspection. A frame that was exposed may have drawn what it must not since the one before.
	wasExposed, isOnScreen, isStale bool
	err                             error
}

// Scene serves protocol.OpScene. After an error, a later answer can still vouch for the time between.
func (s *Stage) Scene(ctx context.Context, args protocol.SceneArgs) (protocol.Scene, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tab, err := s.Browser.Active()
	if args.End || tab != s.tab || args != s.args {
		s.keepOnly(nil)
		s.tab, s.args, s.take, s.frames = tab, args, s.take+1, map[*page.Frame]*stagedFrame{}
	}
	if args.End || err != nil {
		return protocol.Scene{}, err
	}
	scene := protocol.Scene{Target: tab.Main().ID(), HasOtherTabs: tab.HasOthers()}
	if tab.Main().Unreadable() != nil {
		s.keepOnly(nil)
		s.take++
	} else {
		ctx, cancel := tab.WithTimeout(page.Aside(ctx), sceneAnswerTime)
		defer cancel()
		scene.Ready, err = s.inspectAll(ctx)
	}
	scene.Take = s.take
	return scene, err
}

// keepOnly takes the masks off all other frames, and reports whether one of those could show.
func (s *Stage) keepOnly(frames []*page.Frame) (hadShown bool) {
	for frame, staged := range s.frames {
		if !slices.Contains(frames, frame) {
			if staged.doc != nil {
				page.Send(staged.doc, inject.RemoveVideoMask())
			}
			hadShown = hadShown || staged.isCleared
			delete(s.frames, frame)
		}
	}
	return hadShown
}

func (s *Stage) inspectAll(ctx context.Context) (ready bool, err error) {
	frames := s.tab.Main().Frames()
	spoiled := s.keepOnly(frames)
	cleared := []string{}
	for _, frame := range frames {
		if s.frames[frame] == nil {
			s.frames[frame] = &stagedFrame{}
		} else if s.frames[frame].isCleared {
			cleared = append(cleared, frame.Name())
		}
	}
	var inspecting sync.WaitGroup
	for _, frame := range frames {
		inspecting.Go(func() { s.frames[frame].err = s.inspect(ctx, frame, s.frames[frame], cleared) })
	}
	inspecting.Wait()
	if !s.args.IsStrict() {
		// A new document needs no cut, but one whose mask has come off may have shown a password.
		if slices.ContainsFunc(frames, func(f *page.Frame) bool { return s.frames[f].err == nil && s.frames[f].isStale }) {
			s.take++
			return false, nil
		}
		return true, nil
	}

	top := s.frames[frames[0]]
	spoiled, ready = spoiled || top.wasExposed, top.isOnScreen
	for _, frame := range frames[1:] {
		inner := s.frames[frame]
		// What keeps the top frame from answering, such as a dialog, keeps the others too.
		if top.err != nil && !inner.wasExposed {
			continue
		}
		isSound := inner.err == nil && !inner.wasExposed
		mayShow := isSound && inner.isOnScreen && s.adopt(ctx, frame)
		// One that stops showing is on the screen until its parent is next asked.
		spoiled = spoiled || inner.isCleared && !mayShow
		inner.isCleared = mayShow
	}
	if spoiled {
		s.take++
	}
	if errors.Is(top.err, page.ErrDocumentGone) {
		s.take++
		return false, nil
	}
	return ready && !spoiled, top.err
}

func (s *Stage) adopt(ctx context.Context, frame *page.Frame) bool {
	inner, parent := s.frames[frame], s.frames[frame.Parent()]
	if !inner.isAdopted && parent != nil && parent.doc != nil {
		inner.isAdopted = parent.doc.Adopt(ctx, frame) == nil
	}
	return inner.isAdopted
}

// inspect has what the frame drew judged, and its secrets covered. It changes only that frame's state.
func (s *Stage) inspect(ctx context.Context, frame *page.Frame, staged *stagedFrame, cleared []string) error {
	staged.wasExposed, staged.isOnScreen = false, false
	doc, err := frame.Document(ctx)
	if err != nil {
		return err
	}
	if doc != staged.doc {
		staged.doc, staged.isStale = doc, true
	}
	staged.wasExposed = staged.isStale
	if staged.isStale && s.args.IsStrict() {
		if err := doc.AdoptClosedRoots(ctx); err != nil {
			return err
		}
	}
	seen, err := page.Call(ctx, doc, inject.InspectVideoMask(staged.isStale, s.args.Secrets, cleared, !s.args.IsStrict()))
	if err != nil {
		return err
	}
	if seen.Busy {
		return errBusy
	}
	staged.wasExposed, staged.gaps, staged.isStale = staged.wasExposed || seen.Gaps != staged.gaps, seen.Gaps, seen.Stale
	if len(seen.Texts) > 0 {
		found, err := locateSecrets(ctx, s.Host, seen.Texts)
		if err != nil {
			return err
		}
		staged.wasExposed = staged.wasExposed || hasAny(found)
		if err := page.Do(ctx, doc, inject.HideFromVideo(found)); err != nil {
			return err
		}
	}
	staged.isOnScreen = seen.OnScreen
	return nil
}
