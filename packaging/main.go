// Command packaging builds the release archives, Linux and npm packages, and their checksums; `make dist`
// runs it from the top of the checkout. It must never put the clock, a user or a local path into them: one
// commit and one Go toolchain give the same bytes anywhere.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const checksumFile = "SHA256SUMS"

func main() {
	out := flag.String("out", "dist", "write into this `folder`")
	maintainer := flag.String("maintainer", "The Tabrein authors", "the Linux packages' `maintainer`")
	flag.Parse()
	if err := run(*out, *maintainer, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "packaging:", err)
		os.Exit(1)
	}
}

func run(out, maintainer string, names []string) error {
	targets, err := parseTargets(names)
	if err != nil {
		return err
	}
	// Outside a Git checkout this lists nothing.
	if strays, _ := exec.Command("git", "ls-files", "--others", "--", "docs", "examples").Output(); len(strays) > 0 {
		return fmt.Errorf("these untracked files would be shipped; commit or move them:\n%s", strays)
	}
	manual, err := readManual(os.DirFS("."))
	if err != nil {
		return fmt.Errorf("%w; run this from the top of the checkout", err)
	}
	scratch, err := os.MkdirTemp("", "tabrein-dist-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	products := map[string][]byte{}
	var r release
	for _, t := range targets {
		fmt.Println("building", t)
		if r, err = build(t, scratch); err != nil {
			return err
		}
		r.manual = manual
		if products[r.name()+".tar.gz"], err = r.archive(); err != nil {
			return err
		}
		if err := r.addPlatformPackage(products); err != nil {
			return err
		}
		if t.os != "linux" {
			continue
		}
		completions, err := completionsFrom(target{runtime.GOOS, runtime.GOARCH}, scratch)
		if err != nil {
			return err
		}
		for _, format := range linuxFormats() {
			if products[r.name()+"."+format], err = r.linuxPackage(format, maintainer, completions, scratch); err != nil {
				return err
			}
		}
	}
	if err := r.addLauncherPackage(products, targets); err != nil {
		return err
	}
	return publish(out, products)
}

// target is a platform, in Go's names.
type target struct{ os, arch string }

func (t target) String() string { return t.os + "/" + t.arch }

// parseTargets gives every target for no names.
func parseTargets(names []string) ([]target, error) {
	all := []target{{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}}
	var chosen []target
	for _, name := range strings.Fields(strings.ReplaceAll(strings.Join(names, " "), ",", " ")) {
		i := slices.IndexFunc(all, func(t target) bool { return strings.EqualFold(t.String(), name) })
		if i < 0 {
			return nil, fmt.Errorf("there is no target %q; choose among %v", name, all)
		}
		chosen = append(chosen, all[i])
	}
	if chosen == nil {
		return all, nil
	}
	return chosen, nil
}

// publish replaces the products of an earlier run, so that the checksums cover all that are there.
func publish(out string, products map[string][]byte) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	earlier, err := os.ReadFile(filepath.Join(out, checksumFile))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	for line := range strings.Lines(string(earlier)) {
		if _, name, ok := strings.Cut(strings.TrimSpace(line), "  "); ok {
			_ = os.Remove(filepath.Join(out, filepath.Base(name))) // It may have been moved away.
		}
	}
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(products)) {
		if err := os.WriteFile(filepath.Join(out, name), products[name], 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(products[name]), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, checksumFile), sums, 0o644)
}
