package page

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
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
	size := 0
	for _, pkg := range packages {
		files, _ := fs.Glob(pkg, "js/*.js")
		for _, file := range files {
			source, err := fs.ReadFile(pkg, file)
			if err != nil {
				return "", err
			}
			size += len(source)
			b.declare(path.Base(file))
			b.waiting[path.Base(file)] = string(source)
		}
	}
	b.out.Grow(size)
	b.out.WriteString("globalThis.tabrein = (() => {'use strict';\n")
	for _, name := range slices.Sorted(maps.Keys(b.waiting)) {
		b.add(name)
	}
	fmt.Fprintf(&b.out, "return {%s};})();", strings.Join(b.exported, ","))
	return b.out.String(), b.err
}

type bundler struct {
	waiting  map[string]string // sources by file name
	declared map[string]bool
	exported []string
	out      strings.Builder
	err      error
}

// declare catches a second of one name, which tsc lets pass since it sees modules. In a page it would
// replace the first, or fail the whole bundle.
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
		if keyword, name := declaration(line); name != "" {
			b.declare(name)
			if isExport && keyword == "function" {
				b.exported = append(b.exported, name)
			}
		}
		writeCode(&b.out, line)
	}
}

// declaration reads a line that is not indented. A destructuring has no name.
func declaration(line string) (keyword, name string) {
	keyword, rest, _ := strings.Cut(strings.TrimPrefix(line, "async "), " ")
	if end := strings.IndexAny(rest, "( ;{["); end >= 0 && slices.Contains([]string{"function", "const", "let", "class"}, keyword) {
		name = rest[:end]
	}
	return keyword, name
}

// writeCode leaves out comments and indentation, which every document would otherwise parse. It
// escapes what is not ASCII, since one such character doubles every copy that the browser keeps.
func writeCode(out *strings.Builder, line string) {
	line = strings.TrimLeft(line, " ")
	for _, prefix := range []string{"//", "/**", "* ", "*/", "*\n", "\n"} {
		if strings.HasPrefix(line, prefix) && (prefix != "/**" || !strings.Contains(line, "*/ ")) {
			return
		}
	}
	for line != "" {
		code, comment, _ := strings.Cut(line, "/** ")
		_, line, _ = strings.Cut(comment, "*/ ")
		for _, char := range code {
			if char < utf8.RuneSelf {
				out.WriteByte(byte(char))
				continue
			}
			for _, unit := range utf16.AppendRune(nil, char) {
				fmt.Fprintf(out, `\u%04x`, unit)
			}
		}
	}
}
