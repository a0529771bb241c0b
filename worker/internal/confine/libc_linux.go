//go:build cgo

package confine

import "golang.org/x/sys/unix"

// With cgo, libc makes the threads, and gives each a stack and a reserved malloc arena.
const (
	threadStack = 8 << 20
	threadArena = 64 << 20
)

func libcCalls() []uint32 {
	return []uint32{unix.SYS_BRK, unix.SYS_RSEQ, unix.SYS_SET_ROBUST_LIST}
}
