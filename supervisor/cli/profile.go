package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/tempdir"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

func profileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "profile",
		Short: "Manage named profiles, which keep their sign-ins",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(profileListCommand(), profileLoginCommand(), profileRemoveCommand())
	return cmd
}

func profileListCommand() *cobra.Command {
	var flags config.Flags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the profiles, and who is using each",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := loadSettings(cmd, flags)
			if err != nil {
				return err
			}
			profiles, err := browser.Profiles(settings.StateDir)
			switch out := cmd.OutOrStdout(); {
			case err != nil:
			case asJSON:
				err = json.NewEncoder(out).Encode(map[string]any{"profiles": profiles})
			case len(profiles) == 0:
				_, err = fmt.Fprintln(out, "There are no profiles. Make one with `tabrein profile login NAME`.")
			default:
				table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
				fmt.Fprintln(table, "NAME\tLAST OPENED\tIN USE BY")
				for _, p := range profiles {
					opened := "-"
					if !p.LastUsed.IsZero() {
						opened = p.LastUsed.Format(time.DateTime)
					}
					fmt.Fprintf(table, "%s\t%s\t%s\n", p.Name, opened, cmp.Or(p.Holder, "-"))
				}
				err = table.Flush()
			}
			return err
		},
	}
	flags.Register(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func profileLoginCommand() *cobra.Command {
	var flags config.Flags
	var url string
	cmd := &cobra.Command{
		Use:   "login NAME",
		Short: "Open a profile in a window, to sign in by hand",
		Long: `Open a profile in an ordinary window, making the profile if need be. Sign in, then quit the
browser or press Ctrl-C. Debugging is off, so no agent can see or drive it, and no allowlist applies.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := loadSettings(cmd, flags)
			if err != nil {
				return err
			}
			return login(cmd, settings, args[0], url)
		},
	}
	flags.Register(cmd.Flags())
	cmd.Flags().StringVar(&url, "url", "", "open this `address` first")
	return cmd
}

func login(cmd *cobra.Command, settings config.Settings, name, url string) (err error) {
	if err := browser.CheckProfileName(name); err != nil {
		return err
	}
	given := settings.Browser
	if url = cmp.Or(url, given.StartURL); url != "" {
		if url, err = policy.Address(url); err != nil {
			return fault.Errorf(fault.InvalidArgument, "--url: %v.", err).WithHint("Give an address such as https://app.example.com/login.")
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
	fmt.Fprintf(cmd.OutOrStdout(), "Opened profile %s in %s. Sign in, then quit the browser or press Ctrl-C.\n", name, window.Path)
	select {
	case <-window.Exited():
		if window.Failed() {
			err = window.Diagnose()
		}
	case <-cmd.Context().Done():
	}
	if err = errors.Join(err, window.Close()); err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Saved. Use it with --profile %s, or give tab_open \"profile\": %q.\n", name, name)
	}
	return err
}

func profileRemoveCommand() *cobra.Command {
	var flags config.Flags
	cmd := &cobra.Command{
		Use:   "remove NAME",
		Short: "Delete a profile with its sign-ins",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := loadSettings(cmd, flags)
			if err == nil {
				err = browser.RemoveProfile(cmd.Context(), settings.StateDir, args[0])
			}
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Removed profile %s.\n", args[0])
			}
			return err
		},
	}
	flags.Register(cmd.Flags())
	return cmd
}
