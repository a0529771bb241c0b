// Command tabrein gives coding agents a real Chromium browser. It runs as the supervisor, which
// starts it again as each session's worker.
package main

import (
	"os"

	"github.com/tabrein/tabrein/supervisor/cli"
	"github.com/tabrein/tabrein/worker"
)

func main() {
	worker.Serve()
	os.Exit(cli.Main(os.Args[1:]))
}
