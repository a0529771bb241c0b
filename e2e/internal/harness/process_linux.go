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

// AddedFilter reports whether the process has more seccomp filters than this test, which may run in a container.
func (p Process) AddedFilter() bool {
	filters := func(pid int) string {
		status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
		_, rest, _ := strings.Cut(string(status), "Seccomp_filters:")
		count, _, _ := strings.Cut(rest, "\n")
		return count
	}
	return filters(p.PID) > filters(os.Getpid())
}

func (p Process) Descriptors() int {
	entries, _ := os.ReadDir("/proc/" + strconv.Itoa(p.PID) + "/fd")
	return len(entries)
}

func (c *Client) Server() Process {
	p, _ := ReadProcess(c.Cmd.Process.Pid)
	return p
}

func (c *Client) Processes(keep func(Process) bool) []Process {
	return slices.DeleteFunc(Descendants(c.Cmd.Process.Pid), func(p Process) bool { return !keep(p) })
}

func (c *Client) Renderers() []Process {
	return c.Processes(func(p Process) bool { return strings.Contains(p.Command(), "--type=renderer") })
}

func (c *Client) Workers() []Process {
	return c.Processes(func(p Process) bool { return strings.HasPrefix(p.Command(), Binary+" ") })
}

// Children are the browser, the workers, and whatever has not been reaped.
func (c *Client) Children() []Process {
	return c.Processes(func(p Process) bool { return p.parent == c.Cmd.Process.Pid })
}

// Child returns the server's child whose id is at the path in the JSON reply of tab_list.
func (c *Client) Child(path ...any) Process {
	c.T.Helper()
	pid := int(c.Must("tab_list", nil).At(path...).(float64))
	found := c.Processes(func(p Process) bool { return p.PID == pid })
	if len(found) == 0 {
		c.T.Fatalf("process %d is not the server's", pid)
	}
	return found[0]
}

func WantEnded(t *testing.T, processes []Process) {
	t.Helper()
	for _, p := range processes {
		Eventually(t, "this has ended: "+p.Command(), func() bool { return !p.Runs() })
	}
}

// WantCleanExit closes the server's input, and requires that it leaves nothing running or in temp.
func (c *Client) WantCleanExit(temp string) {
	c.T.Helper()
	started := Descendants(c.Cmd.Process.Pid)
	if err := c.Session.Close(); err != nil || c.Stderr.String() != "" {
		c.T.Errorf("the server ended with %v, and said %q", err, &c.Stderr)
	}
	WantEnded(c.T, started)
	if left := EntriesOf(temp); len(left) > 0 {
		c.T.Errorf("the server left %q", left)
	}
}
