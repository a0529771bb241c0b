package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/fixtures"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/tempdir"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

func demoCommand() *cobra.Command {
	cmd := command("demo", "Sign in to the built-in site, and show each call and reply")
	var wanted config.Browser
	flags := cmd.Flags()
	flags.StringVar(&wanted.ExecutablePath, "executable-path", "", "use the browser at this `path`")
	flags.BoolVar(&wanted.NoSandbox, "no-browser-sandbox", false, "start the browser without Chromium's sandbox")
	headed := flags.Bool("headed", false, "show the browser's window")
	cmd.RunE = func(*cobra.Command, []string) error {
		wanted.Headless = !*headed
		return runDemo(cmd.Context(), cmd.OutOrStdout(), wanted)
	}
	return cmd
}

// demo is a client of the catalog, and the two sites that it is judged by.
type demo struct {
	out           io.Writer
	catalog       *catalog.Catalog
	site, outside *fixtures.Site
	replies       strings.Builder
}

func runDemo(ctx context.Context, out io.Writer, wanted config.Browser) (err error) {
	if _, err := browser.Find(wanted); err != nil {
		return err
	}
	d := &demo{out: out}
	if d.site, err = fixtures.Start(0); err != nil {
		return err
	}
	defer d.site.Close()
	if d.outside, err = fixtures.Start(0); err != nil {
		return err
	}
	defer d.outside.Close()
	// Everything goes in a temporary folder, so the demo needs no home and leaves nothing.
	scratch, err := tempdir.New()
	if err != nil {
		return err
	}
	defer scratch.Close()
	if d.catalog, err = demoCatalog(scratch.Path(), d.site.URL, wanted); err != nil {
		return err
	}
	defer d.catalog.Close()

	fmt.Fprintf(out, "The only allowed origin is %s. The credential \"password\" is a file that the caller never sees.\n", d.site.URL)
	if err := d.play(ctx); err != nil {
		return err
	}
	return d.judge()
}

func demoCatalog(dir, origin string, wanted config.Browser) (*catalog.Catalog, error) {
	file := filepath.Join(dir, "password")
	if err := os.WriteFile(file, []byte(fixtures.Password), 0o600); err != nil {
		return nil, err
	}
	settings, err := config.Load(config.Flags{
		StateDir: filepath.Join(dir, "state"), AllowOrigins: []string{origin}, Credentials: []string{"password=file:" + file + "@" + origin},
	})
	if err != nil {
		return nil, err
	}
	settings.Browser = wanted
	return catalog.New(settings, "", nil)
}

func (d *demo) play(ctx context.Context) error {
	for _, step := range []struct {
		tool, args string
		refusal    fault.Code
	}{
		{"tab_open", `{"url": "` + d.site.URL + `/login"}`, ""},
		{"tab_act", `{"actions": [
    {"type": "fill", "target": "Username", "value": "` + fixtures.User + `"},
    {"type": "fill", "target": "Password", "credential": "password"},
    {"type": "click", "target": "Sign in", "expect": {"kind": "text", "contains": "Signed in"}}]}`, ""},
		{"tab_navigate", `{"url": "` + d.outside.URL + `/"}`, fault.OriginBlocked},
		{"tab_list", `{}`, ""},
		{"tab_close", `{}`, ""},
	} {
		failure := d.call(ctx, step.tool, step.args)
		switch {
		case failure != nil && failure.Code != step.refusal:
			return failure
		case failure == nil && step.refusal != "":
			return fmt.Errorf("the demo failed: %s was not refused", step.tool)
		}
	}
	return nil
}

// call shows one call and its reply, and returns the reply's failure, if any.
func (d *demo) call(ctx context.Context, name, args string) *fault.Error {
	fmt.Fprintf(d.out, "\n> %s %s\n", name, args)
	began := time.Now()
	reply := d.catalog.Admit(name, []byte(args)).Run(ctx, catalog.Options{Text: true, JSON: true})
	fmt.Fprintf(d.out, "%s\n(%d ms)\n", reply.Text, time.Since(began).Milliseconds())
	d.replies.WriteString(reply.Text.String() + reply.JSON.String())
	return reply.Err
}

// judge goes by what the sites saw, not by what the replies claim.
func (d *demo) judge() error {
	switch {
	case d.site.SignIns() != 1:
		return fmt.Errorf("the demo failed: the site saw %d sign-ins, not 1", d.site.SignIns())
	case d.outside.Connections() > 0:
		return errors.New("the demo failed: the site outside the list was reached")
	case strings.Contains(d.replies.String(), fixtures.Password):
		return errors.New("the demo failed: a reply holds the password")
	}
	fmt.Fprintln(d.out, "\nThe site saw one sign-in, the site outside the list saw no connection, and no reply holds the password.")
	if os.Geteuid() == 0 {
		fmt.Fprintln(d.out, "Chromium's sandbox was off, because it cannot run as root.")
	}
	return nil
}
