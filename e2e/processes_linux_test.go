package e2e

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// process is what /proc says of one. Its start time tells it from a later one with the same id.
type process struct {
	pid, parent    int
	started, state string
	residentKiB    int
}

func readProcess(pid int) (process, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if err != nil || len(fields) < 22 {
		return process{}, false
	}
	parent, _ := strconv.Atoi(fields[1])
	pages, _ := strconv.Atoi(fields[21])
	return process{pid, parent, fields[19], fields[0], pages * os.Getpagesize() >> 10}, true
}

// descendants are the only processes that these tests ever signal.
func descendants(pid int) []process {
	children := map[int][]process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := readProcess(id); ok {
				children[p.parent] = append(children[p.parent], p)
			}
		}
	}
	found := children[pid]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
	}
	return found
}

func (p process) command() string {
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(p.pid) + "/cmdline")
	return strings.ReplaceAll(string(line), "\x00", " ")
}

func (p process) runs() bool {
	now, ok := readProcess(p.pid)
	return ok && now.started == p.started && now.state != "Z"
}

func (p process) signal(signal syscall.Signal) {
	if p.runs() {
		_ = syscall.Kill(p.pid, signal)
	}
}

// addedFilter reports whether the process has more seccomp filters than this test, which may run in a container.
func (p process) addedFilter() bool {
	filters := func(pid int) string {
		status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
		_, rest, _ := strings.Cut(string(status), "Seccomp_filters:")
		count, _, _ := strings.Cut(rest, "\n")
		return count
	}
	return filters(p.pid) > filters(os.Getpid())
}

func (p process) descriptors() int {
	entries, _ := os.ReadDir("/proc/" + strconv.Itoa(p.pid) + "/fd")
	return len(entries)
}

func (c *client) server() process {
	p, _ := readProcess(c.cmd.Process.Pid)
	return p
}

func (c *client) processes(keep func(process) bool) []process {
	return slices.DeleteFunc(descendants(c.cmd.Process.Pid), func(p process) bool { return !keep(p) })
}

func (c *client) renderers() []process {
	return c.processes(func(p process) bool { return strings.Contains(p.command(), "--type=renderer") })
}

func (c *client) workers() []process {
	return c.processes(func(p process) bool { return strings.HasPrefix(p.command(), binary+" ") })
}

// children are the browser, the workers, and whatever has not been reaped.
func (c *client) children() []process {
	return c.processes(func(p process) bool { return p.parent == c.cmd.Process.Pid })
}

// child returns the server's child whose id is at the path in the JSON reply of tab_list.
func (c *client) child(path ...any) process {
	c.t.Helper()
	pid := int(c.must("tab_list", nil).at(path...).(float64))
	found := c.processes(func(p process) bool { return p.pid == pid })
	if len(found) == 0 {
		c.t.Fatalf("process %d is not the server's", pid)
	}
	return found[0]
}

func wantEnded(t *testing.T, processes []process) {
	t.Helper()
	for _, p := range processes {
		eventually(t, "this has ended: "+p.command(), func() bool { return !p.runs() })
	}
}

// wantCleanExit closes the server's input, and requires that it leaves nothing running or in temp.
func (c *client) wantCleanExit(temp string) {
	c.t.Helper()
	started := descendants(c.cmd.Process.Pid)
	if err := c.session.Close(); err != nil || c.stderr.String() != "" {
		c.t.Errorf("the server ended with %v, and said %q", err, &c.stderr)
	}
	wantEnded(c.t, started)
	if left := entriesOf(temp); len(left) > 0 {
		c.t.Errorf("the server left %q", left)
	}
}
