//go:build !cgo

package confine

// Without cgo, threads take their memory from the Go heap.
const threadStack, threadArena = 0, 0

func libcCalls() []uint32 { return nil }
