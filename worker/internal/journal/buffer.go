package journal

import (
	"github.com/tabrein/tabrein/internal/protocol"
)

// queue is first in, first out, and knows the bytes that it holds.
type queue[T any] struct {
	items []T
	bytes int
}

func (q *queue[T]) push(item T, size int) {
	q.items = append(q.items, item)
	q.bytes += size
}

// pop leaves the caller to subtract the item's size.
func (q *queue[T]) pop() T {
	var none T
	item := q.items[0]
	q.items[0], q.items = none, q.items[1:]
	return item
}

// stamp is an entry's place in its boundedBuffer.
type stamp struct {
	version, size int
	held          *int // the byte count of the queue that has it; nil once it is dropped
}

func (s *stamp) stamped() *stamp { return s }

type entry interface {
	stamped() *stamp
	// notable entries outlast the rest, so that a chatty page does not push out its own errors.
	notable() bool
}

// spareShare is the part of a boundedBuffer's limits that it has in addition for old notable entries.
const spareShare = 4

// boundedBuffer is a buffer that is bounded by count and by bytes, and counts what it drops.
type boundedBuffer[T entry] struct {
	maxCount, maxBytes int
	lost               func(T)

	spared, recent     queue[T]
	lastID, version    int
	dropped, droppedAt int // droppedAt is the newest version that was dropped
}

func newBoundedBuffer[T entry](maxCount, maxBytes int) boundedBuffer[T] {
	return boundedBuffer[T]{maxCount: maxCount, maxBytes: maxBytes, lost: func(T) {}}
}

func (l *boundedBuffer[T]) nextID() int {
	l.lastID++
	return l.lastID
}

func (l *boundedBuffer[T]) add(e T, size int) {
	e.stamped().held = &l.recent.bytes
	l.recent.push(e, 0)
	l.touch(e, size)
}

// touch notes that e has changed, and grown by some bytes.
func (l *boundedBuffer[T]) touch(e T, grown int) {
	s := e.stamped()
	if s.held == nil {
		return
	}
	l.version++
	s.version = l.version
	s.size += grown
	*s.held += grown

	for len(l.recent.items) > l.maxCount || l.recent.bytes > l.maxBytes {
		old := take(&l.recent)
		if !old.notable() {
			l.lose(old)
			continue
		}
		old.stamped().held = &l.spared.bytes
		l.spared.push(old, old.stamped().size)
	}
	for len(l.spared.items) > l.maxCount/spareShare || l.spared.bytes > l.maxBytes/spareShare {
		l.lose(take(&l.spared))
	}
}

func take[T entry](q *queue[T]) T {
	e := q.pop()
	q.bytes -= e.stamped().size
	e.stamped().held = nil
	return e
}

func (l *boundedBuffer[T]) lose(e T) {
	l.dropped++
	l.droppedAt = max(l.droppedAt, e.stamped().version)
	l.lost(e)
}

// drop counts entries that never arrived.
func (l *boundedBuffer[T]) drop(n int) {
	if n > 0 {
		l.version++
		l.dropped, l.droppedAt = l.dropped+n, l.version
	}
}

// all yields the entries, oldest first.
func (l *boundedBuffer[T]) all(yield func(T) bool) {
	for _, items := range [][]T{l.spared.items, l.recent.items} {
		for _, e := range items {
			if !yield(e) {
				return
			}
		}
	}
}

func list[T entry, R any](l *boundedBuffer[T], after int, show func(T) R) protocol.Listing[R] {
	out := protocol.Listing[R]{Version: l.version}
	if l.droppedAt > after {
		out.Dropped = l.dropped
	}
	for e := range l.all {
		if e.stamped().version > after {
			out.Entries = append(out.Entries, show(e))
		}
	}
	return out
}
