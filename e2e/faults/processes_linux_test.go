package faults_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// addedFilter reports whether the process has more seccomp filters than this test, which may run in a container.
func addedFilter(p Process) bool {
	filters := func(pid int) string {
		status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
		_, rest, _ := strings.Cut(string(status), "Seccomp_filters:")
		count, _, _ := strings.Cut(rest, "\n")
		return count
	}
	return filters(p.PID) > filters(os.Getpid())
}

func descriptors(p Process) int {
	entries, _ := os.ReadDir("/proc/" + strconv.Itoa(p.PID) + "/fd")
	return len(entries)
}

func renderers(c *Client) []Process {
	return c.Processes(func(p Process) bool { return strings.Contains(p.Command(), "--type=renderer") })
}

func workers(c *Client) []Process {
	return c.Processes(func(p Process) bool { return strings.HasPrefix(p.Command(), Binary+" ") })
}

// child returns the server's child whose id is at the path in the JSON reply of tab_list.
func child(c *Client, path ...any) Process {
	c.T.Helper()
	pid := int(c.Must("tab_list", nil).At(path...).(float64))
	found := c.Processes(func(p Process) bool { return p.PID == pid })
	if len(found) == 0 {
		c.T.Fatalf("process %d is not the server's", pid)
	}
	return found[0]
}

// wantCleanExit closes the server's input, and requires that it leaves nothing running or in temp.
func wantCleanExit(c *Client, temp string) {
	c.T.Helper()
	started := Descendants(c.Cmd.Process.Pid)
	if err := c.Session.Close(); err != nil || c.Stderr.String() != "" {
		c.T.Errorf("the server ended with %v, and said %q", err, &c.Stderr)
	}
	WantEnded(c.T, started)
	if left := entriesOf(temp); len(left) > 0 {
		c.T.Errorf("the server left %q", left)
	}
}

func entriesOf(dir string) []string {
	entries, _ := filepath.Glob(filepath.Join(dir, "*"))
	return entries
}
