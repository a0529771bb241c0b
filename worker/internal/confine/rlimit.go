package confine

import "golang.org/x/sys/unix"

const (
	// memoryLimit is how much the process may grow after Apply before it is ended.
	memoryLimit = 1 << 30
	// softMemoryLimit makes the collector work harder well before that.
	softMemoryLimit = 640 << 20
)

// lower sets both the soft and the hard limit, and never raises one that is already tighter.
func lower(resource int, value uint64) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(resource, &limit); err != nil {
		return err
	}
	value = min(value, limit.Cur)
	return unix.Setrlimit(resource, &unix.Rlimit{Cur: value, Max: value})
}
