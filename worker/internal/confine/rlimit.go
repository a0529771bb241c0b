package confine

import "golang.org/x/sys/unix"

// memoryLimit is how much the process may grow after Apply before it is ended.
const memoryLimit = 1 << 30

// softLimit makes the collector work harder well before a limit is reached.
func softLimit(memory uint64) int64 { return int64(memory / 8 * 5) }

// lower sets both the soft and the hard limit, and never raises one that is already tighter.
func lower(resource int, value uint64) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(resource, &limit); err != nil {
		return err
	}
	value = min(value, limit.Cur)
	return unix.Setrlimit(resource, &unix.Rlimit{Cur: value, Max: value})
}
