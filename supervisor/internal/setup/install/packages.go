package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/terminal"
)

// interruptGrace is how long an interrupted package manager has to leave its database in order.
const interruptGrace = 10 * time.Second

// recipe is how one package manager installs a browser.
type recipe struct {
	// refresh may fail: one broken source does not spoil the others.
	refresh []string
	// choices are tried in order until one succeeds.
	choices [][]string
}

func (in *installer) recipe() (recipe, error) {
	switch {
	case in.goos == "darwin":
		return recipe{}, errors.New("on macOS, Homebrew no longer offers Chromium")
	case in.isUbuntu():
		return recipe{}, errors.New("on Ubuntu, Chromium is packaged only as a snap")
	case onPath("apt-get"):
		// Without chromium-sandbox, only root could start it where user namespaces are closed.
		get := func(name string) []string {
			return []string{"apt-get", "install", "-y", "--no-install-recommends", name, "chromium-sandbox", "fonts-liberation"}
		}
		return recipe{[]string{"apt-get", "update"}, [][]string{get("chromium-headless-shell"), get("chromium")}}, nil
	case onPath("dnf"):
		return recipe{nil, [][]string{{"dnf", "install", "-y", "chromium-headless"}, {"dnf", "install", "-y", "chromium"}}}, nil
	case onPath("apk"):
		// The download needs glibc, which Alpine lacks.
		get := func(name string) []string { return []string{"apk", "add", name, "font-liberation"} }
		return recipe{[]string{"apk", "update"}, [][]string{get("chromium-headless-shell"), get("chromium")}}, nil
	case onPath("pacman"):
		return recipe{nil, [][]string{{"pacman", "-S", "--needed", "--noconfirm", "chromium"}}}, nil
	}
	return recipe{}, errors.New("this system has none of apt-get, dnf, apk and pacman")
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func (in *installer) isUbuntu() bool {
	release, _ := os.ReadFile(in.osRelease)
	for line := range strings.Lines(string(release)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		if (key == "ID" || key == "ID_LIKE") && slices.Contains(strings.Fields(strings.Trim(value, `"'`)), "ubuntu") {
			return true
		}
	}
	return false
}

// systemPackage installs the system's own browser, which gets security updates, and returns its path.
func (in *installer) systemPackage(ctx context.Context) (string, error) {
	r, err := in.recipe()
	if err != nil {
		return "", err
	}
	var prefix []string
	if !in.root {
		if prefix, err = in.sudo(ctx, r); err != nil {
			return "", err
		}
	}
	if r.refresh != nil {
		if err := in.execute(ctx, slices.Concat(prefix, r.refresh)); err != nil {
			in.say("Going on, although %v.", err)
		}
	}
	for _, choice := range r.choices {
		if err = in.execute(ctx, slices.Concat(prefix, choice)); err != nil {
			continue
		}
		if path, err := in.find(in.Browser); err == nil {
			return path, nil
		}
		err = fmt.Errorf("%s succeeded but left no usable browser", choice[0])
	}
	return "", err
}

// sudo shows every command that may run as root, and returns their prefix if the user consents.
func (in *installer) sudo(ctx context.Context, r recipe) ([]string, error) {
	prefix := []string{"sudo"}
	if in.Yes && !in.interactive {
		prefix = append(prefix, "-n") // Nobody is there to type a password.
	}
	show := func(command []string) { in.say("  %s", strings.Join(slices.Concat(prefix, command), " ")) }
	in.say("Installing the system's package needs root:")
	if r.refresh != nil {
		show(r.refresh)
	}
	for i, choice := range r.choices {
		if i > 0 {
			in.say("and if that fails:")
		}
		show(choice)
	}
	switch {
	case !onPath("sudo"):
		return nil, errors.New("sudo is not installed")
	case in.Yes:
	case !in.interactive:
		return nil, errors.New("there is no terminal to ask on, and --yes was not given")
	case !terminal.Agrees(ctx, in.In, in.Out, "Run these with sudo?"):
		return nil, errors.New("sudo was declined")
	}
	return prefix, nil
}

func (in *installer) execute(ctx context.Context, command []string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	line := strings.Join(command, " ")
	in.say("$ %s", line)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = in.Out, in.Out
	if file, ok := in.In.(*os.File); ok && in.interactive {
		cmd.Stdin = file
	} else {
		cmd.Env = append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")
	}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = interruptGrace
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("`%s` failed (%w)", line, err)
	}
	return nil
}
