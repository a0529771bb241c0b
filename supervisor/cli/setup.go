package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein"
	"github.com/tabrein/tabrein/supervisor/internal/axe"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/setup/install"
	"github.com/tabrein/tabrein/supervisor/internal/setup/mcpclient"
)

type setupOptions struct {
	flags          config.Flags
	clients        []string
	yes, noSandbox bool
	axe, update    bool
	skill          bool
}

func setupCommand() *cobra.Command {
	var o setupOptions
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Find a browser or install one, and register with a client",
		Long: `Find a browser or install one, then start it to prove that it works.

A browser that is already there is kept. Otherwise the system's package is installed with
apt-get, dnf, apk or pacman; each command is shown first, and sudo is used only if you agree.
Failing that, Chrome for Testing's headless shell is downloaded to your cache folder.

With --client, this program is then added to that client's MCP servers, for all your projects.
A client that withholds variables is told to pass on those that find your settings.
The rest of the client's settings stay as they are.

--skill installs SKILL.md, which teaches an agent the shell commands: for that client, or
without --client for each one that you have.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.BoolVarP(&o.yes, "yes", "y", false, "use sudo for the system's package without asking")
	flags.StringVar(&o.flags.ExecutablePath, "executable-path", "", "check the browser at this `path`, and install nothing")
	flags.BoolVar(&o.noSandbox, "no-browser-sandbox", false, "start the browser without Chromium's sandbox")
	flags.BoolVar(&o.update, "update", false, "renew a downloaded browser, or download one in place of one that is too old")
	flags.BoolVar(&o.axe, "axe", false, "also get axe-core through npm, for accessibility audits")
	flags.BoolVar(&o.skill, "skill", false, "install SKILL.md for the client")
	flags.StringSliceVar(&o.clients, "client", nil, "register with the client `NAME`: "+strings.Join(mcpclient.Names(), ", ")+" (repeatable)")
	return cmd
}

func (o setupOptions) run(cmd *cobra.Command) error {
	var clients []mcpclient.Client
	for _, name := range o.clients {
		found, err := mcpclient.Find(name)
		if err != nil {
			return err
		}
		clients = append(clients, found)
	}
	if o.skill {
		if err := installSkill(cmd.OutOrStdout(), clients); err != nil {
			return err
		}
	}
	if o.axe {
		dir, err := axe.Install(cmd.Context(), cmd.OutOrStdout())
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "axe-core is in %s.\n", dir)
	}
	o.flags.StateDir = os.TempDir() // nothing is kept there, so setup needs no home folder
	settings, err := loadSettings(cmd, o.flags)
	if err != nil {
		return err
	}
	// An app, or a browser that is attached to, is the user's to install and to start.
	wanted := browser.Options{Headless: true, NoSandbox: o.noSandbox || settings.Browser.NoSandbox}
	if settings.Browser.Mode == "" || o.flags.ExecutablePath != "" {
		wanted.ExecutablePath, wanted.Product = settings.Browser.ExecutablePath, settings.Browser.Product
	}
	path, err := install.Browser(cmd.Context(),
		install.Options{Browser: wanted, Yes: o.yes, Update: o.update, In: cmd.InOrStdin(), Out: cmd.OutOrStdout()})
	if err != nil || clients == nil {
		return err
	}
	// The server needs the flags that the browser needed.
	server := mcpclient.Server{Args: []string{"mcp"}, Environ: os.Environ()}
	if o.flags.ExecutablePath != "" {
		server.Args = append(server.Args, "--executable-path", path)
	}
	if o.noSandbox {
		server.Args = append(server.Args, "--no-browser-sandbox")
	}
	var isCopy bool
	if server.Command, isCopy, err = mcpclient.LastingPath(); err != nil {
		return err
	}
	if isCopy {
		fmt.Fprintf(cmd.OutOrStdout(), "This program is in a cache, so it was copied to %s. Run this again to update the copy.\n", server.Command)
	}
	for _, c := range clients {
		if err := registerWith(cmd.OutOrStdout(), c, server); err != nil {
			return err
		}
	}
	return nil
}

func registerWith(out io.Writer, c mcpclient.Client, server mcpclient.Server) error {
	outcome, err := c.Register(server)
	switch {
	case err != nil:
		return err
	case outcome == mcpclient.Added:
		fmt.Fprintf(out, "Registered %s in %s. Restart %s to use it.\n", server.Command, c.Path, c.Title)
	case outcome == mcpclient.Updated:
		fmt.Fprintf(out, "%s now starts %s, with the arguments that it had and the variables that it needs. Restart %s to use it.\n",
			c.Path, server.Command, c.Title)
	default:
		fmt.Fprintf(out, "%s has Tabrein already, in %s.\n", c.Title, c.Path)
	}
	if outcome != mcpclient.Added && len(server.Args) > 1 {
		fmt.Fprintf(out, "Add %s to its arguments if they lack that.\n", strings.Join(server.Args[1:], " "))
	}
	return nil
}

// installSkill serves every client that the user has, if none is named.
func installSkill(out io.Writer, clients []mcpclient.Client) (err error) {
	if clients == nil {
		if clients, err = mcpclient.Present(); err != nil {
			return err
		}
	}
	if clients == nil {
		return invalid("No client's settings were found, so there is no place for the skill.").
			WithHint("Name one with --client: %s.", strings.Join(mcpclient.Names(), ", "))
	}
	var failures []error
	for _, c := range clients {
		switch changed, err := c.InstallSkill(tabrein.Skill); {
		case err != nil:
			failures = append(failures, err)
		case changed:
			fmt.Fprintf(out, "Wrote the skill for %s to %s.\n", c.Title, c.SkillPath)
		default:
			fmt.Fprintf(out, "%s has the skill already, in %s.\n", c.Title, c.SkillPath)
		}
	}
	// npx puts it there only for this run.
	if found, err := exec.LookPath("tabrein"); err != nil || strings.Contains(found, "/_npx/") {
		fmt.Fprintln(out, "The skill runs `tabrein`, which is not on your PATH. Put it there.")
	}
	return errors.Join(failures...)
}
