package main

import (
	"crypto/md5"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// The headless shell comes first, as the smallest and fastest. It does not bring chromium-sandbox, without
// which Chromium starts for a user who is not root only where that user may make namespaces. Chrome has its own.
const control = `Package: tabrein
Version: %s
Architecture: %s
Maintainer: %s
Installed-Size: %d
Depends: chromium-headless-shell | chromium | google-chrome-stable, chromium-sandbox | google-chrome-stable
Recommends: ca-certificates, fonts-liberation
Suggests: chromium
Section: web
Priority: optional
Description: browser for coding agents, with guards that hold
 Tabrein gives coding agents a real Chromium, over the Model Context Protocol
 or from a shell. It keeps pages inside an origin allowlist, fills passwords
 that the model never sees, and checks every element again as the input lands.
`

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

// deb writes the format of deb(5) itself, so that it can be built without dpkg.
func (r release) deb(maintainer string, completions []file) ([]byte, error) {
	licence := r.manual[slices.IndexFunc(r.manual, func(f file) bool { return f.name == "LICENSE" })]
	copyright := file{name: "copyright", data: slices.Concat(licence.data, []byte("\n"), r.licences)}
	files := slices.Concat([]file{{"usr/bin/tabrein", r.binary, true}}, completions,
		under("usr/share/doc/tabrein/", append([]file{copyright}, r.manual...)))

	var sums []byte
	kibibytes := 0
	for _, f := range files {
		sums = fmt.Appendf(sums, "%x  %s\n", md5.Sum(f.data), f.name)
		kibibytes += (len(f.data) + 1023) / 1024
	}
	description := fmt.Appendf(nil, control, debianVersion(r.version), r.arch, maintainer, kibibytes)
	meta, err := tarball([]file{{name: "./control", data: description}, {name: "./md5sums", data: sums}}, r.date)
	if err != nil {
		return nil, err
	}
	data, err := tarball(under("./", files), r.date)
	if err != nil {
		return nil, err
	}

	out := []byte("!<arch>\n")
	for _, member := range []file{{name: "debian-binary", data: []byte("2.0\n")}, {name: "control.tar.gz", data: meta}, {name: "data.tar.gz", data: data}} {
		out = fmt.Appendf(out, "%-16s%-12d%-6d%-6d%-8s%-10d`\n%s", member.name, r.date.Unix(), 0, 0, "100644", len(member.data), member.data)
		if len(out)%2 == 1 {
			out = append(out, '\n')
		}
	}
	return out, nil
}
