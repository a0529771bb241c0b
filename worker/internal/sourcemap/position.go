// Package sourcemap leads from a position in a page's script or style sheet to the source that it was built from.
// It must never fail its caller: where a map is missing, too large, malformed or late, the position stays as it is.
package sourcemap

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/cut"
)

// maxURL and maxName bound a position's address and function, in bytes.
const (
	maxURL  = 2000
	maxName = 100
)

// Position is a place in a file. Its texts are the page's own.
type Position struct {
	Function string
	// URL is the file's address or, once Mapped, the source's path, such as src/Form.tsx.
	URL string
	// Line and Column count from 1, and are 0 if unknown.
	Line, Column int
	Mapped       bool
	// Library says that the code is a dependency's or a bundler's.
	Library bool
}

// Place is "src/Form.tsx:42". An unmapped position has its column too, since its line may be a whole bundle.
func (p Position) Place() string {
	if p.Mapped {
		p.Column = 0
	}
	return p.exactPlace()
}

func (p Position) exactPlace() string {
	place := cut.Bytes(p.URL, maxURL)
	for _, n := range []int{p.Line, p.Column} {
		if n > 0 {
			place += ":" + strconv.Itoa(n)
		}
	}
	return place
}

// String is "submit (src/Form.tsx:42)", or only the place if the function has no name.
func (p Position) String() string { return p.named(p.Place()) }

func (p Position) named(place string) string {
	if p.Function == "" {
		return place
	}
	return fmt.Sprintf("%s (%s)", cut.Bytes(p.Function, maxName), place)
}

// Within leaves the origin out of an address that has it.
func (p Position) Within(origin string) Position {
	if path, own := strings.CutPrefix(p.URL, origin+"/"); own && !strings.HasPrefix(path, "/") {
		p.URL = "/" + path
	}
	return p
}

// isLibrary knows where package managers and dev servers keep code that is not the app's.
func isLibrary(path string) bool {
	signs := []string{"/node_modules", "/bower_components/", "/@vite/", "/@react-refresh", "/webpack/bootstrap", "/webpack/runtime/"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains("/"+path, sign) })
}

// bundlerPrefix matches what webpack and Turbopack put before a path in the project.
var bundlerPrefix = lazy(`^(?:webpack(?:-internal)?://[^.]*?/(?:\./|(\.\./))|webpack://[^/]*/|turbopack:///(?:\[project\]/)?)`)

// sourcePath names a map's source as its project does. base is the map's address.
func sourcePath(base *url.URL, root, source string) string {
	if root != "" && !strings.Contains(source, "://") && !strings.HasPrefix(source, "/") {
		source = strings.TrimSuffix(root, "/") + "/" + source
	}
	if bundlerPrefix().MatchString(source) {
		source, _, _ = strings.Cut(source, "?") // It tells apart the loaders that a file went through.
		return bundlerPrefix().ReplaceAllString(source, "$1")
	}
	if strings.HasPrefix(source, "/") && !strings.HasPrefix(source, "//") {
		return source // Bundlers write paths on disk so.
	}
	resolved, err := base.Parse(source)
	switch {
	case err != nil:
		return source
	case resolved.Scheme == "file":
		return resolved.Path
	case resolved.Scheme != base.Scheme || resolved.Host != base.Host || resolved.Host == "":
		return source
	}
	if onDisk, ok := strings.CutPrefix(resolved.Path, "/@fs/"); ok {
		return "/" + onDisk
	}
	return strings.TrimPrefix(resolved.Path, "/")
}

// lazy compiles a pattern when it is first used, since every worker pays for what is done at the start.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
