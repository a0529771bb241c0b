package browser

import (
	"context"
	"os/exec"
	"regexp"
	"strconv"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	cdproto "github.com/chromedp/cdproto/cdp"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
)

// OldestChromium is the first whose protocol says all that the guards and checks rely on: which
// frame opened a dialog, which request a navigation made, and whether it became a download.
const OldestChromium = 140

// printTimeout bounds the wait for a program to print its version.
const printTimeout = 10 * time.Second

// CheckVersion asks a running browser for its name and version, and refuses one that is too old.
func CheckVersion(ctx context.Context, root cdp.Session, o Options) (product string, err error) {
	about, err := cdp.Call(ctx, root, cdpbrowser.GetVersion, cdproto.Empty{})
	if err != nil {
		return "", err
	}
	// Every maker gives Chromium's number here, as in "HeadlessChrome/140.0.7339.80" or "Edg/140.0.3485.54".
	number := regexp.MustCompile(`/(\d{1,6})\.`).FindStringSubmatch(about.Product)
	if number == nil {
		return "", tooOld(o, "The browser %.60q does not say which Chromium it is", about.Product)
	}
	return about.Product, checkMajor(o, number[1])
}

// CheckProgram is CheckVersion by what the program prints for --version, which starts no browser.
// One that names no Chromium version there, as Brave and Vivaldi do not, passes.
func CheckProgram(ctx context.Context, path string) error {
	ctx, cancel := context.WithTimeout(ctx, printTimeout)
	defer cancel()
	var printed tail
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.Env, cmd.Stdout, cmd.WaitDelay = inherited(false), &printed, time.Second
	_ = cmd.Run() // A launch says better why it does not start.
	number := regexp.MustCompile(`(?:Chromium|Chrome|Edge)\D*(\d{1,6})\.`).FindStringSubmatch(printed.String())
	if number == nil {
		return nil
	}
	return checkMajor(Options{}, number[1])
}

func checkMajor(o Options, digits string) error {
	if major, _ := strconv.Atoi(digits); major < OldestChromium {
		return tooOld(o, "The browser is built on Chromium %s", digits)
	}
	return nil
}

func tooOld(o Options, format, found string) error {
	err := unavailable(format+", and Tabrein needs %d or later: in an older one, its guards cannot tell "+
		"which frame opened a dialog, and failed navigations go unreported.", found, OldestChromium).Because(fault.BrowserTooOld)
	if o.IsExternal() {
		return err.WithHint("Update the browser or the app, and start it again.")
	}
	return err.WithHint("Update it, or run `%s setup --update` to download a current one.", OwnCommand())
}

// IsTooOld reports whether err refuses a browser for its version.
func IsTooOld(err error) bool {
	return err != nil && fault.AsError(err, fault.BrowserUnavailable).Reason == fault.BrowserTooOld
}
