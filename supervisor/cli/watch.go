package cli

import (
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/task"
	"github.com/tabrein/tabrein/supervisor/internal/front/watch"
)

func watchCommand() *cobra.Command {
	cmd := command("watch", "Watch your running sessions in a browser, take over, and answer them")
	cmd.Example = "  tabrein watch\n  tabrein watch --port 7700 --no-open   # elsewhere: ssh -L 7700:127.0.0.1:7700 HOST\n" +
		"  tabrein watch --provider anthropic --model NAME   # also start tasks from the page"
	port := cmd.Flags().Uint16("port", 0, "listen on this `PORT` of 127.0.0.1; by default a free one")
	noOpen := cmd.Flags().Bool("no-open", false, "only print the address")
	return withSettings(cmd, func(settings config.Settings, _ []string) error {
		if settings.Provider != nil {
			// Its chat appears in the page like that of any other server.
			cat, err := catalog.New(settings, "", task.Offer)
			if err != nil {
				return err
			}
			defer cat.Close()
			cat.SetVia("watch")
		}
		w, err := watch.Start(*port)
		if err != nil {
			return err
		}
		defer w.Close()
		if err := say(cmd, "%s", w.URL()); err != nil {
			return err
		}
		warn(cmd, "whoever has this address can drive your sessions, so keep it from agents. Ctrl-C stops.")
		if opener := desktopOpener(); opener != "" && !*noOpen {
			// The address has been printed, and the browser may outlast us.
			if browser := exec.Command(opener, w.OneTimeURL()); browser.Start() == nil {
				go func() { _ = browser.Wait() }()
			}
		}
		<-cmd.Context().Done()
		return nil
	})
}

// desktopOpener is the program that opens an address in the user's browser, or "" if there is no desktop.
func desktopOpener() string {
	switch {
	case runtime.GOOS == "darwin":
		return "open"
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		return "xdg-open"
	}
	return ""
}
