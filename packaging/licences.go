package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const licencesPreface = "The tabrein program includes the following software, unchanged. The source of each module is at\n" +
	"its path, and `go mod download PATH@VERSION` fetches it.\n"

// linkedLicences quotes the terms of Go and of each module that the target's binary is built from.
func linkedLicences(t target) ([]byte, error) {
	root, err := goTool(t, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	goRoot := strings.TrimSpace(string(root))
	listing, err := goTool(t, "list", "-deps", "-f",
		"{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}", mainPackage)
	if err != nil {
		return nil, err
	}
	terms := map[string][]string{"Go": termsIn(goRoot)}
	if terms["Go"] == nil {
		terms["Go"] = termsIn(filepath.Dir(goRoot)) // where Homebrew keeps them
	}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 3 {
			continue
		}
		// A package may bring terms of its own, beside its module's.
		for module, dir := fields[0], fields[2]; strings.HasPrefix(dir, fields[1]); dir = filepath.Dir(dir) {
			terms[module] = append(terms[module], termsIn(dir)...)
		}
	}
	return quote(terms)
}

func termsIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // A module that is left without terms is refused later.
	for _, entry := range entries {
		name := strings.ToUpper(entry.Name())
		isTerms := slices.ContainsFunc([]string{"LICENSE", "LICENCE", "UNLICENSE", "COPYING", "NOTICE", "PATENTS"},
			func(start string) bool { return strings.HasPrefix(name, start) })
		if isTerms && !entry.IsDir() && !strings.HasSuffix(name, ".GO") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// quote joins each module's files.
func quote(terms map[string][]string) ([]byte, error) {
	out := []byte(licencesPreface)
	for _, module := range slices.Sorted(maps.Keys(terms)) {
		if len(terms[module]) == 0 {
			return nil, fmt.Errorf("%s has no licence file, so it cannot be shipped", module)
		}
		for _, path := range slices.Compact(slices.Sorted(slices.Values(terms[module]))) {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			out = fmt.Appendf(out, "\n==== %s: %s\n\n%s", module, filepath.Base(path), text)
		}
	}
	return out, nil
}
