//go:build race

package confine

import "golang.org/x/sys/unix"

// shadowFactor makes room for the race detector's shadow of the heap.
const shadowFactor = 4

func raceCalls() []uint32 { return []uint32{unix.SYS_GETTIMEOFDAY} }
