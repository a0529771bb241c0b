package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/tabrein/tabrein/internal/tempdir"
	"github.com/tabrein/tabrein/internal/userfile"
)

// Start launches the browser or app that o asks for, or connects to it. It does not wait for a
// launched one to answer, but may wait for a profile's last browser to exit, or for the user to
// approve a connection. The result is not bound to ctx; Close ends it.
func Start(ctx context.Context, o Options, at Places) (*Process, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	switch o.Mode {
	case "":
		return launch(ctx, o, at)
	case ModeAttach:
		return attach(ctx, o)
	case ModeApp:
		return startApp(ctx, o)
	}
	return nil, invalid("The browser mode %q is not known.", o.Mode).WithHint("Leave it empty to launch, or use attach or app.")
}

func launch(ctx context.Context, o Options, at Places) (*Process, error) {
	p, cmd, err := prepare(ctx, o, at, filepath.Base(os.Args[0]))
	if err != nil {
		return nil, err
	}
	cmd.Args = append(cmd.Args, flags(o, at)...)
	if o.Stealth {
		var disguise []string
		disguise, err = stealthFlags(ctx, o, p.Path, at.Scratch)
		cmd.Args = append(cmd.Args, disguise...)
	}
	if err == nil {
		err = p.start(cmd)
	}
	if err != nil {
		_ = p.cleanUp()
		return nil, err
	}
	if o.Profile != "" {
		p.Transport = keepSessionCookies(p.Transport)
	}
	return p, nil
}

// prepare chooses the browser and readies its folders, holding a lasting one in the name of holder.
// The command has the flags that name them. If it is not started, the caller must clean up.
func prepare(ctx context.Context, o Options, at Places, holder string) (_ *Process, _ *exec.Cmd, err error) {
	data, err := locate(o, at.StateDir)
	if err != nil {
		return nil, nil, err
	}
	found, err := data.choose(o)
	if err != nil {
		return nil, nil, err
	}
	if err := checkWindow(o, found); err != nil {
		return nil, nil, err
	}
	p := newProcess(found.path, o)
	defer func() {
		if err != nil {
			_ = p.cleanUp()
		}
	}()
	temp, err := os.MkdirTemp(at.Scratch, "")
	if err != nil {
		return nil, nil, errTemporary(err)
	}
	p.cleanups = append(p.cleanups, func() error {
		if err := os.RemoveAll(temp); err != nil {
			return fmt.Errorf("removing the browser's data: %w", err)
		}
		return nil
	})
	running, err := userfile.LockFile(filepath.Join(temp, tempdir.BrowserLockName))
	if err != nil {
		return nil, nil, errTemporary(err)
	}
	p.cleanups = append(p.cleanups, running.Close)
	cmd := exec.Command(p.Path)
	cmd.ExtraFiles = []*os.File{running} // tempdir.Sweep waits for it.
	if data.dir == "" {
		data.dir = filepath.Join(temp, "profile")
		if err := data.seed(); err != nil {
			return nil, nil, errTemporary(err)
		}
	} else {
		held, err := data.open(ctx, found, holder)
		if err != nil {
			return nil, nil, err
		}
		p.grace, p.cleanups = saveGrace, append(p.cleanups, func() error { return data.close(held) })
		p.profile = &data
		// The flag loads the session cookies of the last run. It finds no tabs; see withholdTabs.
		cmd.Args = append(cmd.Args, "--restore-last-session", "--hide-crash-restore-bubble", "--profile-directory="+data.profile)
		cmd.ExtraFiles = append(cmd.ExtraFiles, held.browser)
	}
	// An operator's folder keeps the keyring: a browser deletes the cookies that it cannot decrypt.
	keyring := o.UserDataDir != ""
	if !keyring {
		cmd.Args = slices.Concat(cmd.Args, noKeyringFlags())
	}
	cmd.Args = append(cmd.Args, "--user-data-dir="+data.dir)
	cmd.Dir, cmd.Env = temp, environment(!o.Headless || keyring, temp)
	return p, cmd, nil
}

func errTemporary(err error) error {
	return unavailable("The browser's data folder could not be made: %v.", err).
		WithHint("Free some disk space, or set TMPDIR to a writable folder.")
}

func checkWindow(o Options, found candidate) error {
	switch {
	case o.Headless:
	case found.shell:
		return unavailable("%s is a headless shell, which cannot show a window.", found.path).
			WithHint("Give --executable-path a full browser, or drop --headed.")
	case o.ExecutablePath == "" && !hasDisplay(): // A named wrapper may bring its own.
		return unavailable("A window was asked for, and there is no display.").
			WithHint("Drop --headed, or set DISPLAY (xvfb-run provides one). An MCP client may need to be told to pass it on.")
	}
	return nil
}

func hasDisplay() bool {
	return runtime.GOOS != "linux" || os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}
