package confine

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// spareThreads is how many threads the runtime is expected to need beyond one for each processor.
const spareThreads = 8

// limitMemory bounds growth from the present size, since the runtime starts by reserving more
// address space than the limit. RLIMIT_DATA alone is not enough: it misses shared mappings, and
// lets one allocation of any size through when it replaces a reservation, as Go's do.
func limitMemory(memory uint64) (string, error) {
	debug.SetMemoryLimit(softLimit(memory))
	mapped, data, err := memoryInUse()
	if err != nil {
		return "", err
	}
	growth := memory * shadowFactor
	threads := uint64(runtime.GOMAXPROCS(0) + spareThreads)
	return fmt.Sprintf("memory limit of %d MiB", growth>>20), errors.Join(
		lower(unix.RLIMIT_AS, mapped+growth+threads*(threadStack+threadArena)),
		lower(unix.RLIMIT_DATA, data+growth+threads*threadStack),
	)
}

func memoryInUse() (mapped, data uint64, err error) {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, 0, err
	}
	var skip uint64
	_, err = fmt.Sscan(string(statm), &mapped, &skip, &skip, &skip, &skip, &data)
	page := uint64(os.Getpagesize())
	return mapped * page, data * page, err
}
