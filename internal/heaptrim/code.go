package heaptrim

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"syscall"
)

// UnmapStartUpCode takes the program's code out of the resident set, from where what runs comes back
// by itself. Every library's initialiser has run once and never will again. The pages stay in the
// system's file cache, so this only lets it reclaim them first. Without /proc it does nothing.
func UnmapStartUpCode() {
	maps, _ := os.ReadFile("/proc/self/maps")
	here := reflect.ValueOf(UnmapStartUpCode).Pointer()
	for line := range strings.Lines(string(maps)) {
		var from, to uintptr
		var access, offset, device string
		var inode uint64
		_, err := fmt.Sscanf(line, "%x-%x %s %s %s %d", &from, &to, &access, &offset, &device, &inode)
		// Code that no file backs, as a packed program's, would come back as zeros.
		if err == nil && access == "r-xp" && inode != 0 && from <= here && here < to {
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, from, to-from, syscall.MADV_DONTNEED)
		}
	}
}
