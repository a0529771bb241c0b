// Package inject holds all JavaScript that runs in pages, and the Go stubs by which it is called.
// It must never speak to the browser: package page sends what is here.
//
// After a change to a script, run "go generate" in this folder.
package inject

import _ "embed"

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
)
