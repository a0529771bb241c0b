package confine

import (
	"errors"

	"golang.org/x/sys/unix"
)

// banCoreDumps keeps page content off the disk. A core_pattern that pipes to a program ignores the
// limit, hence the prctl.
func banCoreDumps() (string, error) {
	return "no core dumps", errors.Join(lower(unix.RLIMIT_CORE, 0), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
}
