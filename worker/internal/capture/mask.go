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
	"github.com/tabrein/tabrein/worker/internal/inject"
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
var errExposed = errors.New("the page changed under its mask")

type frameSet map[*page.Frame]bool

// retrySpoiled repeats an attempt that the page spoiled. Inner frames that spoil one are blank in the next.
func retrySpoiled[R any](attempt func(unstable frameSet) (R, error)) (result R, err error) {
	unstable := frameSet{}
	for range maxAttempts {
		if result, err = attempt(unstable); !errors.Is(err, errExposed) && !errors.Is(err, page.ErrDocumentGone) {
			return result, err
		}
	}
	if errors.Is(err, errExposed) {
		err = fault.Errorf(fault.SensitiveValue, "The page keeps showing a secret anew while it is captured, so nothing was kept.").
			WithHint("Make the page hide it, or use tab_snapshot.")
	}
	return result, err
}

// mask hides a tab's secrets, and the frames that cannot be vouched for, during one capture.
type mask struct {
	host     protocol.Peer
	tab      *page.Tab
	print    bool
	unstable frameSet

	secrets bool
	mu      sync.Mutex
	masked  map[*page.Frame]*page.Document
	blanked []string // the visible frames that were left blank
}

// during returns what take made, if nothing that the mask hides can be in it.
func (m *mask) during(ctx context.Context, take func() ([]byte, error)) (data []byte, err error) {
	if m.secrets, _, err = protocol.Call(ctx, m.host, protocol.HostHoldsSecrets, protocol.None{}); err != nil {
		return nil, err
	}
	m.masked = map[*page.Frame]*page.Document{}
	defer m.remove(ctx)
	frames := slices.DeleteFunc(m.tab.Main().Frames(), func(f *page.Frame) bool { return m.unstable[f] })
	if frames, err = m.each(ctx, frames, m.apply); err != nil {
		return nil, err
	}
	// A frame is cleared with its parent only once it is guarded itself, so the deepest go first.
	var cleared []*page.Frame
	for _, level := range slices.Backward(byDepth(frames)) {
		if level, err = m.each(ctx, level, func(ctx context.Context, f *page.Frame) error { return m.guard(ctx, f, cleared) }); err != nil {
			return nil, err
		}
		cleared = append(cleared, level...)
	}
	if data, err = take(); err != nil {
		return nil, err
	}
	sound, err := m.each(ctx, cleared, m.inspect)
	if err != nil {
		return nil, err
	}
	for _, frame := range cleared {
		if !slices.Contains(sound, frame) {
			m.unstable[frame], data, err = true, nil, errExposed
		}
	}
	return data, err
}

// remove restores the documents. Each runs its calls in order, so even one that is stuck is restored
// before it is next read. The top one is awaited, since the browser answers for its title.
func (m *mask) remove(ctx context.Context) {
	var top page.Pending
	for frame, doc := range m.masked {
		if removal := page.Send(doc, inject.RemoveMask()); frame.Parent() == nil {
			top = removal
		}
	}
	if m.secrets && m.masked[m.tab.Main()] != nil {
		ctx, cancel := context.WithTimeout(ctx, frameAnswerTime)
		defer cancel()
		top.Succeeded(ctx)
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
func (m *mask) each(ctx context.Context, frames []*page.Frame, step func(context.Context, *page.Frame) error) ([]*page.Frame, error) {
	failures := make([]error, len(frames))
	var running sync.WaitGroup
	for i, frame := range frames {
		running.Go(func() {
			ctx := ctx
			// One in the top frame's process is stuck only if that is.
			if frame.Parent() != nil && !m.sharesProcess(frame) {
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

func (m *mask) sharesProcess(frame *page.Frame) bool {
	return slices.ContainsFunc(m.tab.Documents(), func(doc *page.Document) bool {
		return doc.Frame == frame && doc.Session.ID == m.tab.Session().ID
	})
}

// apply replaces the secrets that the frame shows.
func (m *mask) apply(ctx context.Context, frame *page.Frame) error {
	doc, err := frame.Prepared(ctx)
	if err != nil {
		return err
	}
	m.mu.Lock()
	m.masked[frame] = doc
	m.mu.Unlock()
	texts, err := page.Call(ctx, doc, inject.ApplyMask(m.secrets, m.print))
	for round := 0; err == nil && len(texts) > 0; round++ {
		if round == maxRounds {
			return errExposed
		}
		var found [][][2]int
		if found, err = locateSecrets(ctx, m.host, texts); err == nil {
			texts, err = page.Call(ctx, doc, inject.HideSecrets(found))
		}
	}
	return err
}

func (m *mask) guard(ctx context.Context, frame *page.Frame, cleared []*page.Frame) error {
	names := []string{}
	for _, inner := range cleared {
		names = append(names, inner.Name())
	}
	doc := m.masked[frame]
	guarded, err := page.Call(ctx, doc, inject.GuardMask(names))
	m.mu.Lock()
	m.blanked = append(m.blanked, guarded.Blanked...)
	m.mu.Unlock()
	if err != nil || !guarded.Changed || m.print || m.sharesProcess(frame) {
		return err
	}
	// A picture takes what another process drew last.
	return page.Do(ctx, doc, inject.MaskDrawn())
}

// inspect fails unless the frame showed nothing that it must not while it was guarded.
func (m *mask) inspect(ctx context.Context, frame *page.Frame) error {
	if refusal := frame.Unreadable(); refusal != nil {
		return refusal
	}
	seen, err := page.Call(ctx, m.masked[frame], inject.InspectMask())
	if err != nil {
		return err
	}
	found, err := locateSecrets(ctx, m.host, seen.Texts)
	if err == nil && (!seen.Intact || hasAny(found)) {
		return errExposed
	}
	return err
}

func hasAny(found [][][2]int) bool {
	return slices.ContainsFunc(found, func(ranges [][2]int) bool { return len(ranges) > 0 })
}

// locateSecrets returns where each text has secrets, in the UTF-16 units that a page counts in.
func locateSecrets(ctx context.Context, host protocol.Peer, texts []string) ([][][2]int, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	found, _, err := protocol.Call(ctx, host, protocol.HostLocateSecrets, texts)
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
