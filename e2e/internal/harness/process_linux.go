package harness

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Process is what /proc says of one. Its start time tells it from a later one with the same id.
type Process struct {
	PID, parent    int
	started, state string
	ResidentKiB    int
}

func ReadProcess(pid int) (Process, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if err != nil || len(fields) < 22 {
		return Process{}, false
	}
	parent, _ := strconv.Atoi(fields[1])
	pages, _ := strconv.Atoi(fields[21])
	return Process{pid, parent, fields[19], fields[0], pages * os.Getpagesize() >> 10}, true
}

// Descendants are the only processes that these tests ever signal.
func Descendants(pid int) []Process {
	children := map[int][]Process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := ReadProcess(id); ok {
				children[p.parent] = append(children[p.parent], p)
			}
		}
	}
	found := children[pid]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].PID]...)
	}
	return found
}

func (p Process) Command() string {
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(p.PID) + "/cmdline")
	return strings.ReplaceAll(string(line), "\x00", " ")
}

func (p Process) Runs() bool {
	now, ok := ReadProcess(p.PID)
	return ok && now.started == p.started && now.state != "Z"
}

func (p Process) Signal(signal syscall.Signal) {
	if p.Runs() {
		_ = syscall.Kill(p.PID, signal)
	}
}

func (c *Client) Server() Process {
	p, _ := ReadProcess(c.Cmd.Process.Pid)
	return p
}

func (c *Client) Processes(keep func(Process) bool) []Process {
	return slices.DeleteFunc(Descendants(c.Cmd.Process.Pid), func(p Process) bool { return !keep(p) })
}

// Children are the browser, the workers, and whatever has not been reaped.
func (c *Client) Children() []Process {
	return c.Processes(func(p Process) bool { return p.parent == c.Cmd.Process.Pid })
}

func WantEnded(t *testing.T, processes []Process) {
	t.Helper()
	for _, p := range processes {
		Eventually(t, "this has ended: "+p.Command(), func() bool { return !p.Runs() })
	}
}
