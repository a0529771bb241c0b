// Package inject holds all JavaScript that runs in pages, and the Go stubs by which it is called.
// It must never speak to the browser: package page sends what is here.
//
// The folders are layers: dom, control, record, ref, locate, snapshot, then action, capture, extract, audit and explain.
// A module imports only from its own and earlier ones. What they decide is tested by the pages in testdata; see TestCases.
//
// "go generate" bundles the scripts, and writes a stub for each exported function whose JSDoc ends in @entry:
//
//   - Int is an int and number a float64. A DOM node is a Node. What may be null or undefined is a pointer.
//   - A typedef becomes a type, with constants if it is a choice of strings; "@go NAME" after it names one that exists.
//   - The members of a parameter that is an unnamed object become parameters. An optional one is left out if it is zero.
//   - Without @returns, the result is not read.
package inject

import (
	_ "embed"

	"github.com/chromedp/cdproto/runtime"
)

//go:generate go run ./generate

var (
	// Bundle is index.js with its imports, for the isolated world. It defines the global tabrein.
	//go:embed dist/bundle.js
	Bundle string
	// Hook is mainworld/hook.js, which runs in the page's own world before the page does.
	//go:embed dist/hook.js
	Hook string
	// Describe is an expression that yields the function of mainworld/describe.js.
	//go:embed dist/describe.js
	Describe string
	// Components is an expression that yields the function of mainworld/component.js.
	//go:embed dist/component.js
	Components string
	// Preview is the same for mainworld/preview.js.
	//go:embed dist/preview.js
	Preview string
	// HandlerSource is the same for mainworld/handler.js.
	//go:embed dist/handler.js
	HandlerSource string
	// Clock is an expression that yields the function of mainworld/clock.js.
	//go:embed dist/clock.js
	Clock string
)

// Node is a reference to a DOM node. The zero value is none.
type Node struct{ ID runtime.RemoteObjectID }

// Call is a call that is yet to be sent, of a function that returns R.
type Call[R any] Invocation

func newCall[R any](name string, args ...any) Call[R] { return Call[R]{name, args} }

func spread[T any](items []T) (args []any) {
	for _, item := range items {
		args = append(args, item)
	}
	return args
}
