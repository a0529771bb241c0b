package background

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
)

// stopGrace is how long a supervisor may take to stop before it is killed.
const stopGrace = 15 * time.Second

// Stop ends a project's supervisor, forgets its flags, and returns when it has gone, with what that lost.
func Stop(ctx context.Context, root string) (wasRunning bool, lost []catalog.Loss, err error) {
	s := socketOf(root)
	if _, err := os.Lstat(s.folder()); errors.Is(err, fs.ErrNotExist) {
		return false, nil, nil
	}
	if err := s.prepare(); err != nil {
		return false, nil, err
	}
	const nobody = -1
	asked, killAt := nobody, time.Time{}
	var unsaved error
	for began := time.Now(); time.Since(began) < stopGrace+answerTimeout; wasRunning = true {
		lock, err := s.lock()
		if lock != nil {
			defer lock.Close()
			return wasRunning, lost, cmp.Or(s.clear(), unsaved)
		}
		// Whoever listens is asked: another call may have started a successor meanwhile.
		var l *link
		if err == nil {
			l, err = s.dial(ctx)
		}
		if l != nil {
			if l.pid != asked {
				asked, killAt = l.pid, time.Now().Add(stopGrace)
			}
			told, failed := l.askToStop(ctx, killAt)
			lost, unsaved = append(lost, told...), cmp.Or(failed, unsaved)
		}
		if asked > 0 && !time.Now().Before(killAt) {
			// Its browsers and workers end with it.
			_ = syscall.Kill(asked, syscall.SIGKILL)
			asked = nobody
		}
		if err == nil {
			err = pause(ctx)
		}
		if err != nil {
			return true, lost, err
		}
	}
	return true, lost, fault.Errorf(fault.CleanupIncomplete, "A background supervisor is still running.").
		WithHint("Call again, or end the process that holds %s.", s.lockFile())
}

// askToStop returns when the supervisor has hung up, or at the deadline. The error is what it could not save.
func (l *link) askToStop(ctx context.Context, deadline time.Time) ([]catalog.Loss, error) {
	defer l.Close()
	defer context.AfterFunc(ctx, func() { l.Close() })()
	_ = l.SetDeadline(deadline)
	_ = l.send(request{Op: opStop}) // if this fails, it is ending already
	var answer response
	told := l.receive(new(greeting)) == nil && l.receive(&answer) == nil
	_, _ = io.Copy(io.Discard, l)
	if told && answer.Error != nil {
		return answer.Lost, answer.Error
	}
	return answer.Lost, nil
}

// clear needs the lock, whose file it removes last.
func (s socket) clear() error {
	for _, path := range []string{s.path(), s.flagsFile(), s.logFile(), s.lockFile()} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return s.unusable(err)
		}
	}
	return nil
}
