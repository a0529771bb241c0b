package capture

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
	"unicode/utf16"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	// maxAttempts bounds how often a capture is made again because the page changed under it.
	maxAttempts = 3
	// maxRounds bounds how often a document is searched again after something in it was hidden.
	maxRounds = 5
	// An inner frame that takes longer over one step is blanked. Failure evidence has under 2 s.
	frameAnswerTime = 700 * time.Millisecond
)

// errExposed says that a capture may show what it must not, and has been thrown away.
var errExposed = errors.New("the page changed under its veil")

type frameSet map[*page.Frame]bool

// again repeats an attempt that the page spoiled. Inner frames that spoil one are blank in the next.
func again[R any](attempt func(restless frameSet) (R, error)) (result R, err error) {
	restless := frameSet{}
	for range maxAttempts {
		if result, err = attempt(restless); !errors.Is(err, errExposed) && !errors.Is(err, page.ErrDocumentGone) {
			return result, err
		}
	}
	if errors.Is(err, errExposed) {
		err = fault.Errorf(fault.SensitiveValue, "The page keeps showing a secret anew while it is captured, so nothing was kept.").
			WithHint("Make the page hide it, or use tab_snapshot.")
	}
	return result, err
}

// veil hides a tab's secrets, and the frames that cannot be vouched for, during one capture.
type veil struct {
	host     protocol.Peer
	tab      *page.Tab
	print    bool
	restless frameSet

	secrets bool
	mu      sync.Mutex
	lowered map[*page.Frame]*page.Document
	blanked []string // the visible frames that were left blank
}

// during returns what take made, if nothing that the veil hides can be in it.
func (v *veil) during(ctx context.Context, take func() ([]byte, error)) (data []byte, err error) {
	if v.secrets, _, err = protocol.Call(ctx, v.host, protocol.HostHoldsSecrets, protocol.None{}); err != nil {
		return nil, err
	}
	v.lowered = map[*page.Frame]*page.Document{}
	defer v.lift(ctx)
	frames := slices.DeleteFunc(v.tab.Main().Frames(), func(f *page.Frame) bool { return v.restless[f] })
	if frames, err = v.each(ctx, frames, v.lower); err != nil {
		return nil, err
	}
	// A frame is cleared with its parent only once it is guarded itself, so the deepest go first.
	var cleared []*page.Frame
	for _, level := range slices.Backward(byDepth(frames)) {
		if level, err = v.each(ctx, level, func(ctx context.Context, f *page.Frame) error { return v.guard(ctx, f, cleared) }); err != nil {
			return nil, err
		}
		cleared = append(cleared, level...)
	}
	if data, err = take(); err != nil {
		return nil, err
	}
	sound, err := v.each(ctx, cleared, v.inspect)
	if err != nil {
		return nil, err
	}
	for _, frame := range cleared {
		if !slices.Contains(sound, frame) {
			v.restless[frame], data, err = true, nil, errExposed
		}
	}
	return data, err
}

// lift restores the documents. Each runs its calls in order, so even one that is stuck is restored
// before it is next read. The top one is awaited, since the browser answers for its title.
func (v *veil) lift(ctx context.Context) {
	var top page.Order
	for frame, doc := range v.lowered {
		if lifting := page.Tell(doc, "removeMask"); frame.Parent() == nil {
			top = lifting
		}
	}
	if v.secrets && v.lowered[v.tab.Main()] != nil {
		ctx, cancel := context.WithTimeout(ctx, frameAnswerTime)
		defer cancel()
		top.Obeyed(ctx)
	}
}

func byDepth(frames []*page.Frame) (levels [][]*page.Frame) {
	for _, frame := range frames {
		depth := 0
		for up := frame.Parent(); up != nil; up = up.Parent() {
			depth++
		}
		for len(levels) <= depth {
			levels = append(levels, nil)
		}
		levels[depth] = append(levels[depth], frame)
	}
	return levels
}

// each runs step on the frames side by side, and returns those for which it worked. The top frame's
// failure is the error.
func (v *veil) each(ctx context.Context, frames []*page.Frame, step func(context.Context, *page.Frame) error) ([]*page.Frame, error) {
	failures := make([]error, len(frames))
	var running sync.WaitGroup
	for i, frame := range frames {
		running.Go(func() {
			ctx := ctx
			// One in the top frame's process is stuck only if that is.
			if frame.Parent() != nil && !v.sharesProcess(frame) {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, frameAnswerTime)
				defer cancel()
			}
			failures[i] = step(ctx, frame)
		})
	}
	running.Wait()
	var passed []*page.Frame
	for i, frame := range frames {
		if failures[i] == nil {
			passed = append(passed, frame)
		} else if frame.Parent() == nil {
			return nil, failures[i]
		}
	}
	return passed, context.Cause(ctx)
}

func (v *veil) sharesProcess(frame *page.Frame) bool {
	return slices.ContainsFunc(v.tab.Documents(), func(doc *page.Document) bool {
		return doc.Frame == frame && doc.Session.ID == v.tab.Session().ID
	})
}

// lower replaces the secrets that the frame shows.
func (v *veil) lower(ctx context.Context, frame *page.Frame) error {
	doc, err := frame.Revealed(ctx)
	if err != nil {
		return err
	}
	v.mu.Lock()
	v.lowered[frame] = doc
	v.mu.Unlock()
	texts, err := page.Call[[]string](ctx, doc, "applyMask", map[string]bool{"secrets": v.secrets, "print": v.print})
	for round := 0; err == nil && len(texts) > 0; round++ {
		if round == maxRounds {
			return errExposed
		}
		var found [][][2]int
		if found, err = v.locate(ctx, texts); err == nil {
			texts, err = page.Call[[]string](ctx, doc, "hideSecrets", found)
		}
	}
	return err
}

func (v *veil) guard(ctx context.Context, frame *page.Frame, cleared []*page.Frame) error {
	names := []string{}
	for _, inner := range cleared {
		names = append(names, inner.Name())
	}
	doc := v.lowered[frame]
	guarded, err := page.Call[struct {
		Changed bool     `json:"changed"`
		Blanked []string `json:"blanked"`
	}](ctx, doc, "guardMask", names)
	v.mu.Lock()
	v.blanked = append(v.blanked, guarded.Blanked...)
	v.mu.Unlock()
	if err != nil || !guarded.Changed || v.print || v.sharesProcess(frame) {
		return err
	}
	// A picture takes what another process drew last.
	return page.Do(ctx, doc, "maskDrawn")
}

// inspect fails unless the frame showed nothing that it must not while it was guarded.
func (v *veil) inspect(ctx context.Context, frame *page.Frame) error {
	if refusal := frame.Unreadable(); refusal != nil {
		return refusal
	}
	seen, err := page.Call[struct {
		Intact bool     `json:"intact"`
		Texts  []string `json:"texts"`
	}](ctx, v.lowered[frame], "inspectMask")
	if err != nil {
		return err
	}
	found, err := v.locate(ctx, seen.Texts)
	if err == nil && (!seen.Intact || hasAny(found)) {
		return errExposed
	}
	return err
}

func hasAny(found [][][2]int) bool {
	return slices.ContainsFunc(found, func(ranges [][2]int) bool { return len(ranges) > 0 })
}

// locate returns where each text has secrets, in the UTF-16 units that a page counts in.
func (v *veil) locate(ctx context.Context, texts []string) ([][][2]int, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	found, _, err := protocol.Call(ctx, v.host, protocol.HostLocateSecrets, texts)
	for i, ranges := range found {
		bytes, units := 0, 0
		for r := range ranges {
			for end, offset := range ranges[r] {
				for _, char := range texts[i][bytes:offset] {
					units += utf16.RuneLen(char)
				}
				bytes, ranges[r][end] = offset, units
			}
		}
	}
	return found, err
}
