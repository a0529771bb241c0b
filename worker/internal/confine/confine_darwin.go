package confine

import (
	"errors"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

func mechanisms(memory uint64) []mechanism {
	return []mechanism{
		{name: "hard memory limit", apply: func() (string, error) {
			debug.SetMemoryLimit(softLimit(memory))
			return "", errors.New("macOS does not enforce one")
		}},
		{name: "core dump ban", apply: func() (string, error) {
			return "no core dumps", lower(unix.RLIMIT_CORE, 0)
		}},
		{name: "process limit", apply: func() (string, error) {
			if unix.Getuid() == 0 {
				return "", errors.New("root is exempt from it")
			}
			// On macOS this counts processes, not threads.
			return "no child processes", lower(unix.RLIMIT_NPROC, 0)
		}},
		{name: "file and network isolation", isolates: true, apply: func() (string, error) {
			return "", errors.New("it is implemented for Linux only")
		}},
	}
}
