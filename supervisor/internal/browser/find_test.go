package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	const shell, chromium, chrome, download = "chromium-headless-shell", "chromium", "google-chrome", "download"
	for name, c := range map[string]struct {
		installed   []string
		options     Options
		want, error string
	}{
		"headless prefers a shell":   {[]string{chromium, shell, download}, Options{Headless: true}, shell, ""},
		"then the download":          {[]string{chromium, download}, Options{Headless: true}, DownloadedName, ""},
		"then any full browser":      {[]string{chrome}, Options{Headless: true}, chrome, ""},
		"a window needs a full one":  {[]string{shell, chromium}, Options{}, chromium, ""},
		"a shell has no window":      {[]string{shell}, Options{}, "", "--headed"},
		"product in any case":        {[]string{shell, chrome}, Options{Product: "Chrome", Headless: true}, chrome, ""},
		"no substitute for Chrome":   {[]string{shell, download, chromium}, Options{Product: Chrome, Headless: true}, "", "Google Chrome"},
		"no substitute for Chromium": {[]string{chrome}, Options{Product: Chromium, Headless: true}, "", "tabrein setup"},
		"no substitute for a path":   {[]string{shell}, Options{ExecutablePath: "./gone", Headless: true}, "", "does not exist"},
		"a folder":                   {nil, Options{ExecutablePath: "./"}, "", "not an executable file"},
		"a relative path":            {[]string{shell, "own"}, Options{ExecutablePath: "./own"}, "own", ""},
		"stealth prefers a full one": {[]string{shell, chromium}, Options{Headless: true, Stealth: true}, chromium, ""},
		"Edge":                       {[]string{shell, chrome, "microsoft-edge"}, Options{Product: Edge, Headless: true}, "microsoft-edge", ""},
		"no substitute for Brave":    {[]string{shell, chrome, "vivaldi"}, Options{Product: Brave}, "", "Brave was asked for"},
		"Firefox":                    {[]string{shell}, Options{Product: "firefox"}, "", "Firefox is not supported"},
		"unknown product":            {[]string{shell}, Options{Product: "lynx"}, "", "--product chromium"},
		"a snap stub is passed over": {[]string{"chromium-browser", chrome}, Options{}, chrome, ""},
		"nothing":                    {nil, Options{Headless: true}, "", "--executable-path"},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			t.Chdir(home)
			t.Setenv("PATH", home)
			t.Setenv("HOME", home)
			t.Setenv("XDG_CACHE_HOME", "")
			cache, err := DownloadDir()
			check(t, err)
			check(t, os.MkdirAll(cache, 0o700))
			for _, file := range c.installed {
				content := "#!/bin/sh\n"
				switch file {
				case download:
					file = filepath.Join(cache, DownloadedName)
				case "chromium-browser":
					content += "exec /snap/bin/chromium\n"
				}
				check(t, os.WriteFile(file, []byte(content), 0o700))
			}
			local := slices.DeleteFunc(candidates(), func(c candidate) bool {
				return filepath.IsAbs(c.path) && !strings.HasPrefix(c.path, home)
			})

			found, err := findAmong(c.options, local)
			path := found.path

			if c.error != "" {
				wantUnavailable(t, err, c.error)
			} else if filepath.Base(path) != c.want || !filepath.IsAbs(path) {
				t.Errorf("got %q, %v", path, err)
			}
		})
	}
}

func TestChromeComesFirstWhereAppArmorWouldStopTheOthers(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "restriction")
	var installed []candidate
	for _, c := range candidates() {
		if slices.Contains([]string{DownloadedName, "chromium", "google-chrome"}, c.path) {
			installed = append(installed, c)
		}
	}
	for _, c := range []struct {
		setting     string
		sandbox     bool
		first, hint string
	}{
		{"1\n", true, "google-chrome", "Install Google Chrome"},
		{"1\n", false, DownloadedName, "Install Google Chrome"},
		{"0\n", true, DownloadedName, "chromium-sandbox"},
	} {
		check(t, os.WriteFile(file, []byte(c.setting), 0o600))
		got := startableFirst(installed, c.sandbox, file)
		if len(got) != len(installed) || got[0].path != c.first || !strings.Contains(sandboxHint(file), c.hint) {
			t.Errorf("%+v: %v, %s", c, got, sandboxHint(file))
		}
	}
}

func TestCommandInAHintRunsThisProgramWhereverItIs(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for _, folder := range []string{".", "_npx/@1", "Ada's $HOME"} {
		self := filepath.Join(dir, folder, "tabrein")
		check(t, os.MkdirAll(filepath.Dir(self), 0o700))
		check(t, os.WriteFile(self, []byte("#!/bin/sh\nprintf %s \"$0\""), 0o700))
		command := commandFor(self)
		if ran, err := exec.Command("/bin/sh", "-c", command).Output(); string(ran) != self || (command == "tabrein") != (folder == ".") {
			t.Errorf("%s ran %s: %v", command, ran, err)
		}
	}
}
