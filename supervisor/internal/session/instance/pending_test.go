package instance

import (
	"context"
	"errors"
	"os"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/ipc"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == protocol.WorkerArgument {
		ipc.Serve(func(protocol.Peer) protocol.Handler {
			table := protocol.Table{}
			protocol.Handle(table, protocol.OpStart, func(context.Context, protocol.StartArgs) (protocol.Confinement, error) {
				return protocol.Confinement{}, nil
			})
			return table.Serve
		})
		return
	}
	goleak.VerifyTestMain(m)
}

func TestSpareServesOnlyASessionOfItsKindAndEndsWithTheSet(t *testing.T) {
	life, end := context.WithCancel(t.Context())
	defer end()
	set := NewBrowserSet(life, "", t.TempDir())
	var taken []*Instance
	take := func(spec Spec) *Instance {
		inst, err := set.Take(t.Context(), life, browser.Options{Headless: true}, spec)
		if err != nil {
			t.Fatal(err)
		}
		inst.Browser.ScheduleSpare(spec)
		taken = append(taken, inst)
		return inst
	}
	b := take(Spec{}).Browser
	if b.spareTimer.Stop() || b.wantSpare.spare {
		t.Error("a spare is made for a user who has one session")
	}
	take(Spec{})
	spare := func() *Instance {
		for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); time.Sleep(5 * time.Millisecond) {
			set.mu.Lock()
			pending, want := b.spare, b.wantSpare
			set.mu.Unlock()
			if pending != nil && pending.spec.fits(want) {
				<-pending.ready
				return pending.instance
			}
		}
		t.Fatal("no spare was made")
		return nil
	}
	if ready := spare(); take(Spec{}) != ready {
		t.Error("the spare was not used")
	}
	unfit := spare()
	if take(Spec{Restricted: true}) == unfit {
		t.Error("a spare without a proxy served an allowlist")
	}
	dead := spare()
	_ = syscall.Kill(dead.Worker.Pid(), syscall.SIGKILL)
	if <-dead.Worker.Exited(); take(Spec{Restricted: true}) == dead {
		t.Error("a dead spare was used")
	}

	last := spare()
	for _, inst := range taken {
		_ = inst.Close()
	}
	end()
	if err := set.Close(); err != nil {
		t.Error(err)
	}
	for _, pid := range []int{unfit.Worker.Pid(), last.Worker.Pid(), b.Process.Pid()} {
		if !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			t.Errorf("process %d is left", pid)
		}
	}
}
