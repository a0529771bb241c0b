package doctor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/tempdir"
	"github.com/tabrein/tabrein/ipc"
)

const (
	workerTimeout = 30 * time.Second
	// maxGateMessage is for a gate that nobody reads.
	maxGateMessage = 1 << 10
)

func confinement(ctx context.Context, required bool) Check {
	const name = "confinement"
	got, err := askWorker(ctx)
	if err != nil {
		return Check{
			name, Failed, fmt.Sprintf("A worker could not start: %v.", err),
			"Check the limits on processes and open files, and that TMPDIR can be written.",
		}
	}
	check := fine(name, "%s. %s", got.Level, got.Detail)
	if got.Level != "full" {
		check.Status, check.Remedy = Warning, "For full confinement, run on a Linux kernel with Landlock and seccomp."
		if required {
			check.Status, check.Remedy = Failed, check.Remedy+" Else leave out --require-confinement."
		}
	}
	return check
}

// askWorker starts a real worker, whose gate has no browser behind it, and returns what it put in force.
func askWorker(ctx context.Context) (got protocol.Confinement, err error) {
	ctx, cancel := context.WithTimeout(ctx, workerTimeout)
	defer cancel()
	scratch, err := tempdir.New()
	if err != nil {
		return got, err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()
	ours, theirs, err := ipc.GatePair()
	if err != nil {
		return got, err
	}
	var gate sync.WaitGroup
	defer gate.Wait()
	defer ours.Close()
	worker, err := ipc.Start("", theirs, scratch.Path(), protocol.Table{}.Serve)
	theirs.Close()
	if err != nil {
		return got, err
	}
	defer worker.Close()
	// If the handshake fails, the worker says so.
	gate.Go(func() { _, _ = cdp.ServerSocket(ctx, ours, maxGateMessage) })
	got, _, err = protocol.Call(ctx, worker.Call, protocol.OpStart, protocol.StartArgs{NoTab: true})
	return got, err
}
