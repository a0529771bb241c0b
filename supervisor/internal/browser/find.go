package browser

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tabrein/tabrein/internal/userfile"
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

// IsDownloaded reports whether path is the browser that `tabrein setup` downloaded, which nothing else updates.
func IsDownloaded(path string) bool {
	dir, err := DownloadDir()
	return err == nil && userfile.Same(path, filepath.Join(dir, DownloadedName))
}

// Find returns the absolute path of the browser that o asks for. It starts no process.
func Find(o Options) (path string, err error) {
	found, err := findAmong(o, candidates())
	return found.path, err
}

// candidate is a place where a browser may be: an absolute path, or a name on PATH.
type candidate struct {
	path    string
	product string
	shell   bool // it cannot show a window
}

// candidates are in order of preference. A headless shell starts several times faster than a full
// browser, and takes a quarter of the memory.
func candidates() []candidate {
	var all []candidate
	add := func(product string, shell bool, places ...string) {
		for _, place := range places {
			all = append(all, candidate{place, product, shell})
		}
	}
	// Chrome for Testing's shell counts as Chromium: whoever asks for Chrome means the branded browser.
	add(Chromium, true, "chromium-headless-shell", DownloadedName)
	if runtime.GOOS == "linux" {
		add(Chromium, true, "/usr/lib/chromium/chromium-headless-shell", "/usr/lib64/chromium-browser/headless_shell")
	}
	if dir, err := DownloadDir(); err == nil {
		add(Chromium, true, filepath.Join(dir, DownloadedName))
	}
	for _, p := range products() {
		add(p.name, false, p.commands...)
		if runtime.GOOS == "linux" {
			add(p.name, false, p.paths...)
			continue
		}
		inApp := filepath.Join("Applications", p.app+".app", "Contents/MacOS", p.app)
		add(p.name, false, filepath.Join("/", inApp))
		if home, err := os.UserHomeDir(); err == nil {
			add(p.name, false, filepath.Join(home, inApp))
		}
	}
	return all
}

func (c candidate) serves(product string, headless bool) bool {
	return (headless || !c.shell) && (product == "" || product == c.product)
}

// fullFirst leaves the shells for when there is nothing else.
func fullFirst(all []candidate) []candidate {
	return preferring(all, func(c candidate) bool { return !c.shell })
}

// findAmong returns the candidate with its absolute path. One that o names has no product.
func findAmong(o Options, all []candidate) (candidate, error) {
	wanted, err := productNamed(o.Product)
	if err != nil {
		return candidate{}, err
	}
	if o.ExecutablePath != "" {
		path, err := named(o.ExecutablePath)
		name := strings.ReplaceAll(filepath.Base(path), "_", "-")
		return candidate{path: path, shell: strings.HasSuffix(name, "headless-shell")}, err
	}
	if o.Stealth {
		// No flag keeps a shell from naming itself in client hints.
		all = fullFirst(all)
	}
	for _, c := range startableFirst(all, sandboxed(o), restrictionFile) {
		if !c.serves(wanted.name, o.Headless) {
			continue
		}
		if c.path, err = exec.LookPath(c.path); err == nil && !isSnap(c.path) {
			return c, nil
		}
	}
	return candidate{}, notFound(wanted, o.Headless)
}

func notFound(wanted product, headless bool) error {
	switch {
	case wanted.name != "" && wanted.name != Chromium:
		return unavailable("%s was asked for, and it is not installed.", wanted.title).
			WithHint("Install it (not as a snap), give its place with --executable-path, or drop --product and run `tabrein setup`.")
	case !headless:
		return unavailable("No browser that can show a window was found.").
			WithHint("Install Chromium (not as a snap) or Chrome, give its place with --executable-path, or drop --headed and run `tabrein setup`.")
	}
	return unavailable("No Chromium was found.").
		WithHint("Run `%s setup` to install one, then try again. If there is one, give its place with --executable-path.", OwnCommand())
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
	return "", unavailable("The browser %q %s.", place, problem).WithHint("%s", hint)
}

// maxWrapper is the size of the largest file that is read to see whether it only starts a snap.
const maxWrapper = 16 << 10

// isSnap recognises Ubuntu's snap and the stub that stands for it. A snap has a /tmp of its own,
// where it sees neither our uploads nor our download folders.
func isSnap(path string) bool {
	if target, err := filepath.EvalSymlinks(path); err == nil && filepath.Base(target) == "snap" {
		return true
	}
	script := userfile.Head(path, maxWrapper+1)
	return len(script) <= maxWrapper && strings.Contains(string(script), "/snap/bin/chromium")
}
