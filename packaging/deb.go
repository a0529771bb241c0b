package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// nfpm is run as a tool, so that it stays out of go.mod.
const nfpm = "github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.44.1"

//go:embed nfpm.yaml
var nfpmConfig string

// debianVersion spells a Go version so that dpkg orders it alike: a tilde sorts before the release.
func debianVersion(version string) string {
	number, isNumbered := strings.CutPrefix(version, "v")
	if !isNumbered {
		return "0~" + version
	}
	return strings.ReplaceAll(number, "-", "~")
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
		{"zsh", "usr/share/zsh/vendor-completions/_tabrein"},
	} {
		script, err := output(exec.Command(binary, "completion", place.shell))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: place.name, data: script})
	}
	return files, nil
}

func (r release) debFiles(completions []file) []file {
	licence := r.manual[slices.IndexFunc(r.manual, func(f file) bool { return f.name == "LICENSE" })]
	copyright := file{name: "copyright", data: slices.Concat(licence.data, []byte("\n"), r.licences)}
	return slices.Concat([]file{{"usr/bin/tabrein", r.binary, true}}, completions,
		under("usr/share/doc/tabrein/", append([]file{copyright}, r.manual...)))
}

func (r release) deb(maintainer string, completions []file, scratch string) ([]byte, error) {
	dir := filepath.Join(scratch, r.name())
	// nfpm takes the modes from the disk.
	defer syscall.Umask(syscall.Umask(0o022))
	for _, f := range r.debFiles(completions) {
		path := filepath.Join(dir, f.name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, f.data, f.mode())); err != nil {
			return nil, err
		}
	}
	cmd := exec.Command("go", "run", nfpm, "package", "--config=-", "--target=tabrein.deb")
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(nfpmConfig)
	cmd.Env = append(os.Environ(), "VERSION="+debianVersion(r.version), "ARCH="+r.arch, "MAINTAINER="+maintainer,
		fmt.Sprint("SOURCE_DATE_EPOCH=", r.date.Unix()))
	if _, err := output(cmd); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, "tabrein.deb"))
}
