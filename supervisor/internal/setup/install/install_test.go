package install

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type entry struct {
	name, content string
	mode          fs.FileMode
}

func zipOf(t *testing.T, entries ...entry) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name, Method: zip.Deflate}
		header.SetMode(e.mode)
		w, err := archive.CreateHeader(header)
		check(t, err)
		_, err = io.WriteString(w, e.content)
		check(t, err)
	}
	check(t, archive.Close())
	return out.Bytes()
}

const (
	buildDir    = "chrome-headless-shell-linux64/"
	shellEntry  = buildDir + browser.DownloadedName
	aptUpdate   = "apt-get update\n"
	aptShell    = "apt-get install -y --no-install-recommends chromium-headless-shell chromium-sandbox fonts-liberation\n"
	aptChromium = "apt-get install -y --no-install-recommends chromium chromium-sandbox fonts-liberation\n"
)

// machine is a Debian without a browser, whose PATH holds only stand-ins and whose download
// server is local. What gets installed is a script that starts the real browser.
type machine struct {
	installer
	t                   *testing.T
	bin, cache, wrapper string
	out                 bytes.Buffer
	index               string
	archive             http.HandlerFunc
}

func newMachine(t *testing.T) *machine {
	actual, err := browser.Find(browser.Options{Headless: true})
	check(t, err)
	m := &machine{t: t, bin: t.TempDir(), wrapper: fmt.Sprintf("#!/bin/sh\nPATH=/usr/bin:/bin exec '%s' \"$@\"\n", actual)}
	t.Setenv("PATH", m.bin)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	m.cache, err = browser.DownloadDir()
	check(t, err)

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/index.json" {
			fmt.Fprint(w, m.index)
		} else {
			m.archive(w, r)
		}
	}))
	t.Cleanup(server.Close)
	m.index = fmt.Sprintf(`{"channels": {"Stable": {"version": "1.2.3", "downloads": {"chrome-headless-shell": [
		{"platform": "win64", "url": "wrong"}, {"platform": "linux64", "url": "%s/shell.zip"}]}}}}`, server.URL)
	m.serve(zipOf(t, entry{buildDir, "", fs.ModeDir}, entry{shellEntry, m.wrapper, 0o755}, entry{buildDir + "locales/en.pak", "x", 0o644}))
	m.installer = installer{
		Options: Options{Browser: browser.Options{Headless: true}, Out: &m.out},
		goos:    "linux", goarch: "amd64", root: true,
		osRelease: filepath.Join(m.bin, "os-release"),
		indexURL:  server.URL + "/index.json",
		find: func(o browser.Options) (string, error) {
			for _, path := range []string{o.ExecutablePath, m.packaged(), m.downloaded()} {
				if onPath(path) || path != "" && path == o.ExecutablePath {
					return browser.Find(browser.Options{ExecutablePath: path})
				}
			}
			return "", errors.New("no browser")
		},
	}
	return m
}

func (m *machine) packaged() string   { return filepath.Join(m.bin, "browser") }
func (m *machine) downloaded() string { return filepath.Join(m.cache, browser.DownloadedName) }

func (m *machine) serve(archive []byte) {
	m.archive = func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) }
}

func (m *machine) write(name, content string) {
	check(m.t, os.WriteFile(filepath.Join(m.bin, name), []byte(content), 0o755))
}

// program adds a stand-in that logs its command line, and installs the browser if that holds offers.
func (m *machine) program(name, offers string) {
	m.write("package", m.wrapper)
	m.write(name, fmt.Sprintf(`#!/bin/sh
echo "%[1]s $*" >> "$PATH/log"
case "$* " in *"%[2]s "*) /bin/cp "$PATH/package" "$PATH/browser";; *update*) ;; *) exit 100;; esac
`, name, offers))
}

func (m *machine) ran() string {
	log, _ := os.ReadFile(filepath.Join(m.bin, "log"))
	return string(log)
}

func TestSystemPackageComesFirstAndSudoNeedsConsent(t *testing.T) {
	user := func(yes bool, answer string) func(*machine) {
		return func(m *machine) {
			m.root, m.Yes, m.interactive, m.In = false, yes, answer != "", strings.NewReader(answer)
			m.program("apt-get", "chromium-headless-shell")
			m.program("sudo", "chromium-headless-shell")
		}
	}
	for name, c := range map[string]struct {
		arrange   func(*machine)
		ran       string
		downloads bool
	}{
		"apt":              {func(m *machine) { m.program("apt-get", "chromium-headless-shell") }, aptUpdate + aptShell, false},
		"apt has no shell": {func(m *machine) { m.program("apt-get", "chromium") }, aptUpdate + aptShell + aptChromium, false},
		"apt fails":        {func(m *machine) { m.program("apt-get", "nothing") }, aptUpdate + aptShell + aptChromium, true},
		"dnf":              {func(m *machine) { m.program("dnf", "chromium-headless") }, "dnf install -y chromium-headless\n", false},
		"no manager":       {func(*machine) {}, "", true},
		"apk": {func(m *machine) { m.program("apk", "chromium-headless-shell") },
			"apk update\napk add chromium-headless-shell font-liberation\n", false},
		"pacman": {func(m *machine) { m.program("pacman", "chromium") }, "pacman -S --needed --noconfirm chromium\n", false},
		"macOS": {func(m *machine) {
			m.goos, m.root = "darwin", false
			m.program("brew", "nothing")
			m.index = strings.Replace(m.index, "linux64", "mac-x64", 1)
			m.serve(zipOf(m.t, entry{"chrome-headless-shell-mac-x64/" + browser.DownloadedName, m.wrapper, 0o755}))
		}, "", true},
		"Ubuntu": {func(m *machine) {
			m.write("os-release", "# A derivative.\nID=pop\nID_LIKE=\"ubuntu debian\"\n")
			m.program("apt-get", "chromium")
		}, "", true},
		"user says yes":         {user(false, " Yes\r\n"), "sudo " + aptUpdate + "sudo " + aptShell, false},
		"user presses Enter":    {user(false, "\n"), "", true},
		"user with --yes":       {user(true, ""), "sudo -n " + aptUpdate + "sudo -n " + aptShell, false},
		"user with no terminal": {user(false, ""), "", true},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			c.arrange(m)

			path, err := m.install(t.Context())

			check(t, err)
			if m.ran() != c.ran || (path == m.downloaded()) != c.downloads {
				t.Errorf("installed %s by running:\n%s", path, m.ran())
			}
			for command := range strings.Lines(c.ran) {
				if !strings.Contains(m.out.String(), "$ "+command) {
					t.Errorf("%q was not shown in:\n%s", command, &m.out)
				}
			}
		})
	}
}

func TestDownloadedBrowserIsStartedAndThenKept(t *testing.T) {
	m := newMachine(t)
	path, err := m.run(t.Context())
	check(t, err)
	if path != m.downloaded() || !strings.Contains(m.out.String(), "runs a page: ") || !strings.Contains(m.out.String(), "100%") {
		t.Errorf("got %s, and:\n%s", path, &m.out)
	}

	m.program("apt-get", "chromium")
	m.out.Reset()
	_, err = m.run(t.Context())
	if err != nil || m.ran() != "" || !strings.HasPrefix(m.out.String(), "Found "+path) {
		t.Errorf("the second run got %v, and:\n%s", err, &m.out)
	}
}

const deadBrowser = "#!/bin/sh\necho 'error while loading shared libraries: libnss3.so' >&2; exit 127"

// oldBrowser answers the first question, which is about its version.
const oldBrowser = `#!/bin/sh
/usr/bin/head -c 1 <&3 >/dev/null
printf '{"id":1,"result":{"product":"Chrome/120.0.6099.224"}}\0' >&4
/bin/cat <&3 >/dev/null`

func (m *machine) plantDownload(content string) {
	check(m.t, errors.Join(os.MkdirAll(m.cache, 0o700), os.WriteFile(m.downloaded(), []byte(content), 0o755)))
}

func (m *machine) wantDownload(content string) {
	m.t.Helper()
	if got, _ := os.ReadFile(m.downloaded()); string(got) != content {
		m.t.Errorf("the download is %q, want %q, after:\n%s", got, content, &m.out)
	}
}

func TestDeadDownloadGivesWayOnlyToABrowserThatWorks(t *testing.T) {
	m := newMachine(t)
	m.plantDownload(deadBrowser)
	m.archive = http.NotFound
	if _, err := m.run(t.Context()); err == nil {
		t.Error("setup passed with no browser that works")
	}
	m.wantDownload(deadBrowser)

	m.program("apk", "chromium")
	if path, err := m.run(t.Context()); err != nil || path != m.packaged() {
		t.Errorf("got %s, %v", path, err)
	}
	m.wantDownload("")
}

func TestUpdateRenewsOnlyADownloadThatIsBehind(t *testing.T) {
	m := newMachine(t)
	m.Update = true
	earlier, stable := m.wrapper+"# earlier", m.archive
	m.plantDownload(earlier)
	m.serve(zipOf(t, entry{shellEntry, deadBrowser, 0o755}))
	if _, err := m.run(t.Context()); err == nil {
		t.Error("an update that does not start passed")
	}
	m.wantDownload(earlier)

	m.archive = stable
	_, err := m.run(t.Context())
	check(t, err)
	m.wantDownload(m.wrapper)

	// One that is current is only dated anew.
	version := regexp.MustCompile(`runs a page: \w+/([\d.]+)\.`).FindStringSubmatch(m.out.String())[1]
	m.index, m.archive = strings.Replace(m.index, "1.2.3", version, 1), http.NotFound
	then := time.Now().AddDate(-1, 0, 0)
	check(t, os.Chtimes(m.downloaded(), then, then))
	_, err = m.run(t.Context())
	if info, _ := os.Stat(m.downloaded()); err != nil || time.Since(info.ModTime()) > 24*time.Hour {
		t.Errorf("got %v, dated %v", err, info.ModTime())
	}

	m.write("browser", m.wrapper)
	if path, err := m.run(t.Context()); err != nil || path != m.packaged() || !strings.Contains(m.out.String(), "did not download it") {
		t.Errorf("the system's browser: %s, %v", path, err)
	}
}

func TestBrowserThatIsTooOldFailsSetupUntilItIsUpdated(t *testing.T) {
	m := newMachine(t)
	m.write("browser", oldBrowser)
	if _, err := m.run(t.Context()); !browser.IsTooOld(err) || !strings.Contains(err.Error(), "setup --update") {
		t.Errorf("got %v", err)
	}
	m.Update = true
	if _, err := m.run(t.Context()); err == nil || !strings.Contains(err.Error(), "is found before it") {
		t.Errorf("with the old one first: %v", err)
	}
	m.wantDownload(m.wrapper)
}

func TestDownloadThatDoesNotStartFailsSetupAndIsNotKept(t *testing.T) {
	m := newMachine(t)
	defer m.wantDownload("")
	m.serve(zipOf(t, entry{shellEntry, deadBrowser, 0o755}))
	if _, err := m.run(t.Context()); !fault.HasCode(err, fault.BrowserUnavailable) || !strings.Contains(err.Error(), "libnss3.so") {
		t.Errorf("got %v", err)
	}
}

func TestMissingNamedBrowserIsNotReplaced(t *testing.T) {
	m := newMachine(t)
	m.program("apt-get", "chromium")
	m.Browser.ExecutablePath = filepath.Join(m.bin, "missing")
	if _, err := m.run(t.Context()); !fault.HasCode(err, fault.BrowserUnavailable) || m.ran() != "" {
		t.Errorf("got %v, having run %q", err, m.ran())
	}
}

func TestBadDownloadLeavesNothingBehind(t *testing.T) {
	with := func(extra entry) func(*machine) {
		return func(m *machine) { m.serve(zipOf(m.t, entry{shellEntry, m.wrapper, 0o755}, extra)) }
	}
	declare := func(size int) func(*machine) {
		return func(m *machine) {
			m.archive = func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", fmt.Sprint(size)) }
		}
	}
	for want, arrange := range map[string]func(*machine){
		"no Chrome for Testing build for linux/riscv64": func(m *machine) { m.goarch = "riscv64" },
		"reading the list of builds":                    func(m *machine) { m.index = "<html>Sign in to the Wi-Fi" },
		"over the limit of 1 MiB":                       func(m *machine) { m.index = strings.Repeat(" ", maxIndex) + m.index },
		"over the limit of 512 MiB":                     declare(maxArchive + 1),
		"unexpected EOF":                                declare(100),
		"status 404":                                    func(m *machine) { m.archive = http.NotFound },
		"redirects": func(m *machine) {
			m.archive = http.RedirectHandler("/again", http.StatusFound).ServeHTTP
		},
		"switch to the scheme": func(m *machine) { m.index = strings.ReplaceAll(m.index, "http:", "ftp:") },
		"not a valid zip":      func(m *machine) { m.serve([]byte("text")) },
		"holds no executable":  func(m *machine) { m.serve(zipOf(m.t, entry{shellEntry, "x", 0o644})) },
		"escapes":              with(entry{"../../escaped", "x", 0o644}),
		"not a plain file":     with(entry{buildDir + "link", "..", fs.ModeSymlink}),
	} {
		t.Run(want, func(t *testing.T) {
			m := newMachine(t)
			arrange(m)

			_, err := m.run(t.Context())

			if !fault.HasCode(err, fault.BrowserUnavailable) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
			if left, _ := os.ReadDir(filepath.Dir(m.cache)); len(left) > 0 {
				t.Errorf("left %v", left)
			}
		})
	}
}

func TestDownloadRemovesOnlyAbandonedOnes(t *testing.T) {
	m := newMachine(t)
	folder := func(name string, age time.Duration) string {
		path, then := filepath.Join(filepath.Dir(m.cache), name), time.Now().Add(-age)
		check(t, errors.Join(os.MkdirAll(filepath.Join(path, "unpacked"), 0o700), os.Chtimes(path, then, then)))
		return path
	}
	kept := map[string]bool{
		folder(stagingPrefix+"killed", 2*abandonedAfter): false,
		folder(stagingPrefix+"running", time.Hour):       true,
		folder("other", 2*abandonedAfter):                true,
	}

	_, err := m.download(t.Context(), "")
	check(t, err)

	for path, want := range kept {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestUnpackedSizeIsBounded(t *testing.T) {
	dir := t.TempDir()
	archive := filepath.Join(dir, "a.zip")
	check(t, os.WriteFile(archive, zipOf(t, entry{"a", "12345", 0o644}, entry{"b", "12345", 0o644}), 0o600))
	check(t, unpack(t.Context(), archive, filepath.Join(dir, "fits"), 10))
	if err := unpack(t.Context(), archive, filepath.Join(dir, "over"), 9); err == nil {
		t.Error("10 bytes passed a limit of 9")
	}
}

func TestBarEndsHoweverTheCopyDoes(t *testing.T) {
	for _, size := range []int64{4, -1} {
		var copied bytes.Buffer
		if err := copyWithBar(&copied, strings.NewReader("data"), size, io.Discard); err != nil || copied.String() != "data" {
			t.Errorf("size %d: copied %q, %v", size, &copied, err)
		}
		if err := copyWithBar(&copied, iotest.ErrReader(io.ErrUnexpectedEOF), size, io.Discard); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("size %d: a broken body gave %v", size, err)
		}
	}
}

func TestUbuntuIsToldByItsIDAlone(t *testing.T) {
	in := installer{osRelease: filepath.Join(t.TempDir(), "os-release")}
	for text, want := range map[string]bool{
		"ID=ubuntu": true,
		"ID='mint'\r\nID_LIKE='debian ubuntu'\r\n":   true,
		"#ID=ubuntu\nID=debian\nVARIANT_ID=ubuntu\n": false,
	} {
		if err := os.WriteFile(in.osRelease, []byte(text), 0o600); err != nil || in.isUbuntu() != want {
			t.Errorf("%q: want %v; %v", text, want, err)
		}
	}
}
