package browser

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// product says where one maker's browser lives.
type product struct {
	name, title string
	// scheme is that of its own pages.
	scheme string
	// commands are looked for on PATH, then the paths on Linux or the app on macOS.
	commands, paths []string
	app             string
	// linuxData and macData are its default data folders below the config folder, the stable one first.
	linuxData, macData []string
	flatpak            string
}

// products are in order of preference.
func products() []product {
	brave := []string{"BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser-Beta", "BraveSoftware/Brave-Browser-Nightly"}
	return []product{{
		name: Chromium, title: "Chromium", scheme: "chrome", app: "Chromium", flatpak: "org.chromium.Chromium",
		commands: []string{"chromium", "chromium-browser"}, paths: []string{"/usr/bin/chromium", "/usr/bin/chromium-browser"},
		linuxData: []string{"chromium"}, macData: []string{"Chromium"},
	}, {
		name: Chrome, title: "Google Chrome", scheme: "chrome", app: "Google Chrome", flatpak: "com.google.Chrome",
		commands: []string{"google-chrome-stable", "google-chrome"}, paths: []string{"/opt/google/chrome/chrome"},
		linuxData: []string{"google-chrome", "google-chrome-beta", "google-chrome-unstable", "google-chrome-canary"},
		macData:   []string{"Google/Chrome", "Google/Chrome Beta", "Google/Chrome Dev", "Google/Chrome Canary"},
	}, {
		name: Edge, title: "Microsoft Edge", scheme: "edge", app: "Microsoft Edge", flatpak: "com.microsoft.Edge",
		commands: []string{"microsoft-edge-stable", "microsoft-edge"}, paths: []string{"/opt/microsoft/msedge/msedge"},
		linuxData: []string{"microsoft-edge", "microsoft-edge-beta", "microsoft-edge-dev"},
		macData:   []string{"Microsoft Edge", "Microsoft Edge Beta", "Microsoft Edge Dev", "Microsoft Edge Canary"},
	}, {
		name: Brave, title: "Brave", scheme: "brave", app: "Brave Browser", flatpak: "com.brave.Browser",
		commands: []string{"brave-browser-stable", "brave-browser", "brave"}, paths: []string{"/opt/brave.com/brave/brave"},
		linuxData: brave, macData: brave,
	}, {
		name: Vivaldi, title: "Vivaldi", scheme: "vivaldi", app: "Vivaldi", flatpak: "com.vivaldi.Vivaldi",
		commands: []string{"vivaldi-stable", "vivaldi"}, paths: []string{"/opt/vivaldi/vivaldi"},
		linuxData: []string{"vivaldi", "vivaldi-snapshot"}, macData: []string{"Vivaldi", "Vivaldi Snapshot"},
	}}
}

// productNamed returns the zero product for an empty name.
func productNamed(text string) (product, error) {
	name, all := strings.ToLower(strings.TrimSpace(text)), products()
	if i := slices.IndexFunc(all, func(p product) bool { return p.name == name }); i >= 0 {
		return all[i], nil
	}
	const hint = "Pass --product chromium, chrome, edge, brave or vivaldi, or name another Chromium-based browser with --executable-path."
	switch name {
	case "":
		return product{}, nil
	case "firefox", "safari", "webkit":
		return product{}, unavailable("%s%s is not supported: Tabrein's guards need a Chromium-based browser.",
			strings.ToUpper(name[:1]), name[1:]).WithHint(hint)
	}
	return product{}, unavailable("The browser product %q is not known.", text).WithHint(hint)
}

// dataDirs are the folders that the product uses when it is given none, whether or not they exist.
func (p product) dataDirs() []string {
	home, _ := os.UserHomeDir()
	roots, names := []string{filepath.Join(home, "Library/Application Support")}, p.macData
	if runtime.GOOS == "linux" {
		config := filepath.Join(home, ".config")
		names = p.linuxData
		roots = []string{
			os.Getenv("CHROME_CONFIG_HOME"), cmp.Or(os.Getenv("XDG_CONFIG_HOME"), config), config,
			filepath.Join(home, ".var/app", p.flatpak, "config"),
			filepath.Join(home, "snap", p.name, "common"), filepath.Join(home, "snap", p.name, "current/.config"),
		}
	}
	var dirs []string
	for _, name := range names {
		for _, root := range roots {
			if dir := filepath.Join(root, name); filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}
