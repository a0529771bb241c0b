// Package browser finds Chromium and runs it as a child that ends with this process. It never
// opens a debugging port, hands the browser our environment, or substitutes one browser for
// another that was asked for.
package browser

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/ipc"
)

// DownloadedName is the executable in DownloadDir.
const DownloadedName = "chrome-headless-shell"

// DownloadDir is the folder where `tabrein setup` keeps the headless shell that it downloads.
func DownloadDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(cache, "tabrein", DownloadedName), nil
}

// Find returns the absolute path of the browser that o asks for. It starts no process.
func Find(o Options) (path string, err error) {
	return findAmong(o, candidates(runtime.GOOS))
}

// candidate is a place where a browser may be: an absolute path, or a name on PATH.
type candidate struct {
	place   string
	product string
	shell   bool // it cannot show a window
}

// candidates are in order of preference. A headless shell starts several times faster than a full
// browser, and takes a quarter of the memory.
func candidates(goos string) []candidate {
	var all []candidate
	add := func(product string, shell bool, places ...string) {
		for _, place := range places {
			all = append(all, candidate{place, product, shell})
		}
	}
	// Chrome for Testing's shell counts as Chromium: whoever asks for Chrome means the branded browser.
	add(Chromium, true, "chromium-headless-shell", DownloadedName)
	if goos == "linux" {
		add(Chromium, true, "/usr/lib/chromium/chromium-headless-shell", "/usr/lib64/chromium-browser/headless_shell")
	}
	if dir, err := DownloadDir(); err == nil {
		add(Chromium, true, filepath.Join(dir, DownloadedName))
	}
	add(Chromium, false, "chromium", "chromium-browser")
	add(Chrome, false, "google-chrome-stable", "google-chrome")
	if goos == "linux" {
		add(Chromium, false, "/usr/bin/chromium", "/usr/bin/chromium-browser")
		add(Chrome, false, "/opt/google/chrome/chrome")
		return all
	}
	roots := []string{"/"}
	if home, err := os.UserHomeDir(); err == nil {
		roots = append(roots, home)
	}
	for _, root := range roots {
		add(Chromium, false, filepath.Join(root, "Applications/Chromium.app/Contents/MacOS/Chromium"))
		add(Chrome, false, filepath.Join(root, "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"))
	}
	return all
}

func (c candidate) serves(product string, headless bool) bool {
	return (headless || !c.shell) && (product == "" || product == c.product)
}

func findAmong(o Options, all []candidate) (string, error) {
	product := strings.ToLower(strings.TrimSpace(o.Product))
	if !slices.Contains([]string{"", Chromium, Chrome}, product) {
		return "", ipc.Errorf(ipc.BrowserUnavailable, "The browser product %q is not known.", o.Product).
			WithHint("Pass --product chromium or --product chrome, or name another Chromium-based browser with --executable-path.")
	}
	if o.ExecutablePath != "" {
		return named(o.ExecutablePath)
	}
	for _, c := range all {
		if !c.serves(product, o.Headless) {
			continue
		}
		if path, err := exec.LookPath(c.place); err == nil && !isSnap(path) {
			return path, nil
		}
	}
	return "", notFound(product, o.Headless)
}

func notFound(product string, headless bool) error {
	switch {
	case product == Chrome:
		return ipc.Errorf(ipc.BrowserUnavailable, "Google Chrome was asked for, and it is not installed.").
			WithHint("Install it, give its place with --executable-path, or drop --product and run `tabrein setup`.")
	case !headless:
		return ipc.Errorf(ipc.BrowserUnavailable, "No browser that can show a window was found.").
			WithHint("Install Chromium (not as a snap) or Chrome, give its place with --executable-path, or drop --headed and run `tabrein setup`.")
	}
	return ipc.Errorf(ipc.BrowserUnavailable, "No Chromium was found.").
		WithHint("Run `tabrein setup` to install one, or give its place with --executable-path.")
}

func named(place string) (string, error) {
	path, err := exec.LookPath(place)
	if err == nil {
		return filepath.Abs(path)
	}
	problem := "is not an executable file"
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound) {
		problem = "does not exist"
	}
	hint := "Correct --executable-path, or drop it and run `tabrein setup`."
	if strings.HasSuffix(filepath.Clean(place), ".app") {
		hint = "Give --executable-path the program inside it, under Contents/MacOS."
	}
	return "", ipc.Errorf(ipc.BrowserUnavailable, "The browser %q %s.", place, problem).WithHint("%s", hint)
}

// maxWrapper is the size of the largest file that is read to see whether it only starts a snap.
const maxWrapper = 16 << 10

// isSnap recognises Ubuntu's snap and the stub that stands for it. A snap has a /tmp of its own,
// where it sees neither our uploads nor our download folders.
func isSnap(path string) bool {
	if target, err := filepath.EvalSymlinks(path); err == nil && filepath.Base(target) == "snap" {
		return true
	}
	if info, err := os.Stat(path); err != nil || info.Size() > maxWrapper {
		return false
	}
	script, _ := os.ReadFile(path)
	return strings.Contains(string(script), "/snap/bin/chromium")
}
