package shell_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestCommandUnderNohupStillIgnoresAHangUp(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), "nohup", Binary, "fixtures", "--port", "0")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	ignored, _ := strconv.ParseUint(Reply{T: t, Text: string(status)}.Match(`SigIgn:\s+(\w+)`), 16, 64)
	if ignored&(1<<(syscall.SIGHUP-1)) == 0 {
		t.Error("a hang-up would end it")
	}
}
