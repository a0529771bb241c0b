package observe

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// frameWait is how long one inner frame may hold up the reading of its page.
const frameWait = 2 * time.Second

// EachDocument calls visit with the document of the frame, and of each readable frame inside it.
// An inner frame that is hidden, has gone or does not answer is passed over.
func EachDocument(ctx context.Context, root *page.Frame, visit func(context.Context, *page.Document) error) error {
	_, err := EachAnswering(ctx, root, visit)
	return err
}

// EachAnswering is EachDocument, and also returns a frame that shows something and did not answer, if there was one.
func EachAnswering(ctx context.Context, root *page.Frame, visit func(context.Context, *page.Document) error) (silent *page.Frame, err error) {
	passed := map[*page.Frame]bool{}
	for _, frame := range root.Frames() {
		switch {
		case frame == root:
			err = withDocument(ctx, frame, visit)
		case passed[frame.Parent()]:
			passed[frame] = true
			continue
		default:
			err = withinFrameWait(ctx, func(ctx context.Context) error {
				if !IsShown(ctx, frame) {
					return context.Cause(ctx)
				}
				return withDocument(ctx, frame, visit)
			})
		}
		if err != nil && (frame == root || ctx.Err() != nil || ipc.HasCode(err, ipc.InvalidArgument)) {
			return nil, err
		}
		if ipc.HasCode(err, ipc.PageUnresponsive) && !frame.AwaitsFirstPage() {
			silent, passed[frame] = frame, true
		}
	}
	return silent, nil
}

// WithFrameWait returns a context that ends when an inner frame has had its time.
func WithFrameWait(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, frameWait, page.Unresponsive(frameWait))
}

func withinFrameWait(ctx context.Context, read func(context.Context) error) error {
	ctx, cancel := WithFrameWait(ctx)
	defer cancel()
	return read(ctx)
}

func withDocument(ctx context.Context, frame *page.Frame, visit func(context.Context, *page.Document) error) error {
	doc, err := frame.Revealed(ctx)
	if err != nil {
		return err
	}
	return visit(ctx, doc)
}

// IsShown reports whether the frame, and each around it, is visible in its parent.
func IsShown(ctx context.Context, frame *page.Frame) bool {
	for ; frame.Parent() != nil; frame = frame.Parent() {
		parent, err := frame.Parent().Revealed(ctx)
		if err != nil {
			return false
		}
		if shown, _ := page.Call[bool](ctx, parent, "showsFrame", frame.Name()); !shown {
			return false
		}
	}
	return true
}
