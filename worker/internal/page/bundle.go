package page

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Scripts are this package's page modules.
//
//go:embed js/*.js
var Scripts embed.FS

//go:embed hook.js
var hookScript string

// Bundle joins the js folders of the given packages into one script for the isolated world.
//
// The modules import each other, which lets tsc check them and gives their order. Here they share
// one scope, so their file names and top-level names must differ. Call reaches each exported
// function by its name.
func Bundle(packages ...fs.FS) (string, error) {
	b := bundler{waiting: map[string]string{}, declared: map[string]bool{}}
	for _, pkg := range packages {
		files, _ := fs.Glob(pkg, "js/*.js")
		for _, file := range files {
			source, err := fs.ReadFile(pkg, file)
			if err != nil {
				return "", err
			}
			b.declare(path.Base(file))
			b.waiting[path.Base(file)] = string(source)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.waiting)) {
		b.add(name)
	}
	return fmt.Sprintf("globalThis.tabrein = (() => {'use strict';\n%sreturn {%s};})();", &b.out, strings.Join(b.exported, ",")), b.err
}

type bundler struct {
	waiting  map[string]string // sources by file name
	declared map[string]bool
	exported []string
	out      strings.Builder
	err      error
}

// declare catches what JavaScript would let pass: a second function of one name replaces the first.
func (b *bundler) declare(name string) {
	if b.declared[name] {
		b.err = fmt.Errorf("the page scripts have two of %s", name)
	}
	b.declared[name] = true
}

// add writes a module. Its imports stand first in it, so they are written before its code.
func (b *bundler) add(name string) {
	source := b.waiting[name]
	delete(b.waiting, name)
	for line := range strings.Lines(source) {
		if strings.HasPrefix(line, "import ") {
			b.add(path.Base(strings.TrimRight(line, "';\n")))
			continue
		}
		line, isExport := strings.CutPrefix(line, "export ")
		if function, ok := declaredFunction(line); ok {
			b.declare(function)
			if isExport {
				b.exported = append(b.exported, function)
			}
		}
		b.out.WriteString(code(line))
	}
}

func declaredFunction(line string) (string, bool) {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(line, "async "), "function ")
	name, _, _ := strings.Cut(rest, "(")
	return name, ok
}

// code drops comments and indentation, which every document would otherwise parse.
func code(line string) string {
	line = strings.TrimLeft(line, " ")
	for _, prefix := range []string{"//", "/**", "* ", "*/", "*\n", "\n"} {
		if strings.HasPrefix(line, prefix) && (prefix != "/**" || !strings.Contains(line, "*/ ")) {
			return ""
		}
	}
	return line
}
