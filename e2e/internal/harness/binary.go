// Package harness drives the real binary, through a real MCP client, against real Chromium, for the tests in the
// folders of e2e. They import it with a dot. It holds only what several folders use, and never leaves loopback.
package harness

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabrein/tabrein/internal/userfile"
)

// Binary is the tabrein that Main built.
var Binary string

// Main is the TestMain of each folder.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "tabrein-e2e-")
	if err == nil {
		defer os.RemoveAll(dir)
		Binary = filepath.Join(dir, "tabrein")
		// Go runs as many folders at once as there are cores, and each test has a browser. -parallel overrides this.
		err = errors.Join(build(), isolate(dir), flag.Set("test.parallel", "2"))
	}
	if err != nil {
		panic(fmt.Errorf("building tabrein: %w", err))
	}
	m.Run()
}

// isolate keeps the tests from the settings, state, sockets and proxy of whoever runs them. Through a proxy,
// a browser would get past the rules that hold it on loopback.
func isolate(dir string) error {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "TABREIN_") || strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			_ = os.Unsetenv(name)
		}
	}
	// Tests also run go, whose own settings are in the folder that is about to be hidden.
	goSettings, err := exec.Command("go", "env", "GOENV").Output()
	return errors.Join(err, os.Setenv("GOENV", strings.TrimSpace(string(goSettings))), os.Setenv("GOPROXY", "off"),
		os.Setenv("TABREIN_SOCKET_DIR", dir),
		os.Setenv("XDG_CONFIG_HOME", filepath.Join(dir, "config")), os.Setenv("XDG_STATE_HOME", filepath.Join(dir, "state")))
}

// build makes the binary as it ships, or with the race detector if the tests have it. All folders build to one
// path in turn, and go links only if the file there is out of date. Each then runs a copy, which no build can replace.
func build() error {
	shared, race, cgo := "../../bin/e2e/plain", "-race=false", "CGO_ENABLED=0"
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		shared, race, cgo = "../../bin/e2e/race", "-race", "CGO_ENABLED=1"
	}
	_ = os.MkdirAll(filepath.Dir(shared), 0o755) // The lock says why not.
	lock, err := userfile.AwaitLockFile(context.Background(), shared+".lock", time.Hour)
	if err != nil {
		return err
	}
	defer userfile.Unlock(lock)
	cmd := exec.Command("go", "build", race, "-buildvcs=false", "-o", shared, "../../cmd/tabrein")
	cmd.Env, cmd.Stderr = append(os.Environ(), cgo), os.Stderr
	if err := cmd.Run(); err != nil {
		return err
	}
	return exec.Command("cp", shared, Binary).Run()
}

// BoundedCommand is killed when patience runs out. It also works in a test's cleanup.
func BoundedCommand(t *testing.T, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, program, args...)
}

// RunCommand runs a tabrein command to its end.
func RunCommand(t *testing.T, args ...string) (out Reply, exitCode int) {
	t.Helper()
	text, err := BoundedCommand(t, Binary, args...).CombinedOutput()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		exitCode = failed.ExitCode()
	} else if err != nil {
		t.Fatal(err)
	}
	return Reply{T: t, Text: string(text), Failed: exitCode != 0}, exitCode
}
