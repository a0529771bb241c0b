package worker

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/ipc"
	"github.com/tabrein/tabrein/worker/internal/confine"
	"github.com/tabrein/tabrein/worker/internal/script"
)

const (
	// scriptProcessors is one for the script, and one for the collector and the watches.
	scriptProcessors = 2
	// scriptStack bounds the interpreter's own recursion, as over deeply nested data.
	scriptStack = 64 << 20
	// scriptHardMemory is the kernel's limit, for what grows faster than watchMemory looks.
	scriptHardMemory = 2 * ipc.MaxScriptMemory
	memoryInterval   = 10 * time.Millisecond
)

// serveScript runs one script, and exits. The supervisor keeps the time.
func serveScript() {
	if stdin, err := os.Stdin.Stat(); err != nil || stdin.Mode()&os.ModeNamedPipe == 0 {
		fmt.Fprintln(os.Stderr, "This runs Tabrein's scripts, and only its supervisor can start it.")
		os.Exit(2)
	}
	runtime.GOMAXPROCS(scriptProcessors)
	debug.SetMaxStack(scriptStack)
	time.Local = time.UTC // The zone files are about to be out of reach.
	report := confine.ApplyWithin(scriptHardMemory)
	debug.SetMemoryLimit(ipc.MaxScriptMemory / 4 * 3) // so that garbage does not count

	var sending sync.Mutex
	send := func(m ipc.ScriptMessage) {
		sending.Lock()
		defer sending.Unlock()
		if json.NewEncoder(os.Stdout).Encode(m) != nil || m.End != nil {
			os.Exit(0)
		}
	}
	received := make(chan string, 1)
	go func() {
		// The pipe closes when the supervisor ends, however it ends, and even a busy script ends then.
		for in := json.NewDecoder(os.Stdin); ; {
			var text string
			if in.Decode(&text) != nil {
				os.Exit(0)
			}
			received <- text
		}
	}()
	go func() {
		watchMemory()
		send(ipc.ScriptMessage{End: &ipc.ScriptEnd{Failure: ipc.ScriptOutOfMemory()}})
	}()

	send(ipc.ScriptMessage{Ready: &protocol.Confinement{Level: report.Level, Detail: report.Detail}})
	tools := <-received
	end := script.Run(<-received, script.Host{
		Tools:   tools,
		Display: func(text string) { send(ipc.ScriptMessage{Display: &text}) },
		Call: func(call ipc.ScriptCall) string {
			send(ipc.ScriptMessage{Call: &call})
			return <-received
		},
	})
	send(ipc.ScriptMessage{End: &end})
}

// watchMemory returns when the heap is over the limit. On macOS it is the only limit.
func watchMemory() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(memoryInterval) {
		if metrics.Read(heap); heap[0].Value.Uint64() > ipc.MaxScriptMemory {
			return
		}
	}
}
