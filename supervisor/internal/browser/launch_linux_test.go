package browser

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/tempdir"
)

// descendants lists the live processes that mention dir or work in it, and those in their groups.
// That includes the crash handlers, which leave both the tree and the group.
func descendants(dir string) []string {
	all, _ := filepath.Glob("/proc/[0-9]*")
	groupOf, ours := map[string]string{}, map[string]bool{}
	for _, process := range all {
		if !running(process) {
			continue
		}
		if fields := status(process); len(fields) > 2 {
			groupOf[process] = fields[2]
		}
		command, _ := os.ReadFile(process + "/cmdline")
		if cwd, _ := os.Readlink(process + "/cwd"); strings.HasPrefix(cwd, dir) || bytes.Contains(command, []byte(dir)) {
			ours[groupOf[process]] = true
		}
	}
	var found []string
	for process, group := range groupOf {
		if ours[group] {
			found = append(found, process)
		}
	}
	return found
}

// status returns the fields of stat after the name: state, parent, group and so on.
func status(process string) []string {
	stat, _ := os.ReadFile(process + "/stat")
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

func running(process string) bool {
	fields := status(process)
	return len(fields) > 0 && fields[0] != "Z"
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	eachBrowser(t, func(t *testing.T, executable string) {
		self, err := os.Executable()
		check(t, err)
		parent := exec.CommandContext(t.Context(), self, parentFlag, wrap(t, executable, keepAll))
		_, err = parent.StdinPipe()
		check(t, err)
		out, err := parent.StdoutPipe()
		check(t, err)
		check(t, parent.Start())
		line, _ := bufio.NewReader(out).ReadString('\n')
		dir := strings.TrimSpace(line)
		if !exists(dir) {
			t.Fatalf("the parent said %q", line)
		}
		before := descendants(dir)
		if len(before) < 3 {
			t.Fatalf("found only %v while the browser runs", before)
		}

		check(t, parent.Process.Kill())
		_ = parent.Wait()

		for _, process := range before {
			eventually(t, process+" has ended", func() bool { return !running(process) })
		}
		// Another test binary's sweep may hold the folder for a moment.
		eventually(t, "a start has swept the folder", func() bool {
			tempdir.Sweep(t.Context())
			return !exists(dir)
		})
	})
}
