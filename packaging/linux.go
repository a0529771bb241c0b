package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// nfpm is run as a tool, so that it stays out of go.mod.
const nfpm = "github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.44.1"

// zshCompletions is where zsh looks, except on Debian.
const zshCompletions = "usr/share/zsh/site-functions/"

//go:embed nfpm.yaml
var nfpmConfig string

func linuxFormats() []string { return []string{"deb", "rpm", "apk"} }

// versionIn spells the version so that the format's package manager orders it as Go does.
func (r release) versionIn(format string) string {
	number, isNumbered := strings.CutPrefix(r.version, "v")
	if !isNumbered {
		number = "0-" + number
	}
	if format != "apk" {
		return strings.ReplaceAll(number, "-", "~") // A tilde sorts before the release.
	}
	// apk takes only a few suffixes, each with a number.
	number, _, _ = strings.Cut(number, "+")
	base, early, isEarly := strings.Cut(number, "-")
	if stage := regexp.MustCompile(`^(alpha|beta|rc)\.?(\d*)$`).FindStringSubmatch(early); stage != nil {
		return base + "_" + stage[1] + stage[2]
	}
	if isEarly {
		return base + "_pre" + r.date.UTC().Format("20060102150405")
	}
	return base
}

// completionsFrom asks a binary that runs here for each shell's script.
func completionsFrom(host target, scratch string) ([]file, error) {
	binary, err := compile(host, scratch)
	if err != nil {
		return nil, err
	}
	var files []file
	for _, place := range []struct{ shell, name string }{
		{"bash", "usr/share/bash-completion/completions/tabrein"},
		{"fish", "usr/share/fish/vendor_completions.d/tabrein.fish"},
		{"zsh", zshCompletions + "_tabrein"},
	} {
		script, err := output(exec.Command(binary, "completion", place.shell))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: place.name, data: script})
	}
	return files, nil
}

// copyright has Tabrein's terms, and those of all that is linked in.
func (r release) copyright(name string) file {
	licence := r.manual[slices.IndexFunc(r.manual, func(f file) bool { return f.name == "LICENSE" })]
	return file{name: name, data: slices.Concat(licence.data, []byte("\n"), r.licences)}
}

func (r release) linuxFiles(format string, completions []file) []file {
	files := slices.Concat([]file{{"usr/bin/tabrein", r.binary, true}}, completions,
		under("usr/share/doc/tabrein/", append([]file{r.copyright("copyright")}, r.manual...)))
	for i, f := range files {
		if name, ok := strings.CutPrefix(f.name, zshCompletions); ok && format == "deb" {
			files[i].name = "usr/share/zsh/vendor-completions/" + name
		}
	}
	return files
}

func (r release) linuxPackage(format, maintainer string, completions []file, scratch string) ([]byte, error) {
	dir, name := filepath.Join(scratch, r.name(), format), "tabrein."+format
	// nfpm takes the modes from the disk.
	defer syscall.Umask(syscall.Umask(0o022))
	for _, f := range r.linuxFiles(format, completions) {
		path := filepath.Join(dir, f.name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, f.data, f.mode())); err != nil {
			return nil, err
		}
	}
	cmd := exec.Command("go", "run", nfpm, "package", "--config=-", "--target="+name)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(nfpmConfig)
	cmd.Env = append(os.Environ(), "VERSION="+r.versionIn(format), "ARCH="+r.arch, "MAINTAINER="+maintainer,
		fmt.Sprint("SOURCE_DATE_EPOCH=", r.date.Unix()))
	if _, err := output(cmd); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, name))
}
