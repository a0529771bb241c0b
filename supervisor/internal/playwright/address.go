package playwright

import (
	"cmp"
	"strings"
)

// Relative returns an address without the origin, if it is on that.
func Relative(address, origin string) string {
	path, ok := strings.CutPrefix(address, origin)
	if !ok || origin == "" || strings.HasPrefix(path, "//") || path != "" && path[0] != '/' {
		return address
	}
	return cmp.Or(path, "/")
}

// RelativeRequest is Relative for what a request check looks for, which may begin with a method.
func RelativeRequest(text, origin string) string {
	method, address, hasBoth := strings.Cut(text, " ")
	if !hasBoth {
		return Relative(text, origin)
	}
	return method + " " + Relative(address, origin)
}

func (w *writer) relative(address string) string { return Relative(address, w.origin) }

func (w *writer) address(address string) string { return quote(w.relative(address)) }

// originCode returns an expression for an origin, which follows baseURL if it is the test's own.
func (w *writer) originCode(origin string) string {
	if origin == w.origin {
		return "new URL(baseURL!).origin"
	}
	return quote(origin)
}
