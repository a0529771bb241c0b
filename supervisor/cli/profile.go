package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/tempdir"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

func profileCommand() *cobra.Command {
	return parent("profile", "Manage named profiles, which keep their sign-ins",
		profileListCommand(), profileLoginCommand(), profileRemoveCommand())
}

func profileListCommand() *cobra.Command {
	cmd := command("list", "List the profiles, and who is using each")
	asJSON := jsonFlag(cmd)
	return withSettings(cmd, func(settings config.Settings, _ []string) error {
		profiles, err := browser.Profiles(settings.StateDir)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return json.NewEncoder(cmd.OutOrStdout()).Encode(map[string]any{"profiles": profiles})
		case len(profiles) == 0:
			return say(cmd, "There are no profiles. Make one with `tabrein profile login NAME`.")
		}
		table := newTable(cmd.OutOrStdout())
		fmt.Fprintln(table, "NAME\tLAST OPENED\tIN USE BY")
		for _, p := range profiles {
			opened := "-"
			if !p.LastUsed.IsZero() {
				opened = p.LastUsed.Format(time.DateTime)
			}
			fmt.Fprintf(table, "%s\t%s\t%s\n", p.Name, opened, cmp.Or(p.Holder, "-"))
		}
		return table.Flush()
	})
}

func profileLoginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login NAME",
		Short: "Open a profile in a window, to sign in by hand",
		Long: `Open a profile in an ordinary window, making the profile if need be. Sign in, then quit the
browser or press Ctrl-C. Debugging is off, so no agent can see or drive it, and no allowlist applies.`,
		Args: cobra.ExactArgs(1),
	}
	url := cmd.Flags().String("url", "", "open this `address` first")
	return withSettings(cmd, func(settings config.Settings, args []string) error { return login(cmd, settings, args[0], *url) })
}

func login(cmd *cobra.Command, settings config.Settings, name, url string) (err error) {
	if err := browser.CheckProfileName(name); err != nil {
		return err
	}
	given := settings.Browser
	if url = cmp.Or(url, given.StartURL); url != "" {
		if url, err = policy.Address(url); err != nil {
			return invalid("--url: %v.", err).WithHint("Give an address such as https://app.example.com/login.")
		}
	}
	options := browser.Options{Profile: name, Product: given.Product, NoSandbox: given.NoSandbox, IgnoreHTTPSErrors: given.IgnoreHTTPSErrors}
	if given.Mode != browser.ModeApp {
		options.ExecutablePath = given.ExecutablePath
	}
	scratch, err := tempdir.New()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()
	at := browser.Places{Scratch: scratch.Path(), StateDir: settings.StateDir}
	if proxy := settings.Proxy; proxy != nil {
		// A password would show in the list of processes. The browser asks the person for it.
		at.Proxy = strings.TrimSuffix(proxy.Scheme, "h") + "://" + proxy.Host
	}
	window, err := browser.Login(cmd.Context(), options, at, url)
	if err != nil {
		return err
	}
	_ = say(cmd, "Opened profile %s in %s. Sign in, then quit the browser or press Ctrl-C.", name, window.Path)
	select {
	case <-window.Exited():
		if window.Failed() {
			err = window.Diagnose()
		}
	case <-cmd.Context().Done():
	}
	if err = errors.Join(err, window.Close()); err != nil {
		return err
	}
	return say(cmd, `Saved. Use it with --profile %s, or give tab_open "profile": %[1]q.`, name)
}

func profileRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "remove NAME", Short: "Delete a profile with its sign-ins", Args: cobra.ExactArgs(1)}
	return withSettings(cmd, func(settings config.Settings, args []string) error {
		if err := browser.RemoveProfile(cmd.Context(), settings.StateDir, args[0]); err != nil {
			return err
		}
		return say(cmd, "Removed profile %s.", args[0])
	})
}
