package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
	"github.com/tabrein/tabrein/supervisor/internal/recorder"
)

const (
	// exitWait is how long a worker that has hung up gets to exit, so that its status can be told.
	exitWait = time.Second
	// cookieTimeout bounds the wait for a context's cookies.
	cookieTimeout = 2 * time.Second
)

// Session is one browser context and its worker. Its methods are for the holder of its Turn.
type Session struct {
	*cell
	stored   stored
	pool     *Pool
	slot     *slot
	options  options
	folder   *artifacts.Folder
	staging  staging
	record   recorder.Recorder
	exposure exposure
	models   models
	// activeTab is as the worker last told it.
	activeTab string
	// userTabIDs names the user's tabs, by target.
	userTabIDs map[string]string
	// holders counts the session's own life and the turn that uses it. The last closes the folder.
	holders atomic.Int32

	// hadInput says that a batch has run, so that a field may have been changed.
	hadInput atomic.Bool
	// calls ends, by cutShort, when Tabrein is stopping and needs the worker for a last commit.
	calls    context.Context
	cutShort context.CancelFunc
	dropped  Loss

	ending   sync.Once
	closed   chan struct{} // closed once the cell is, and so any profile is free
	loss     *fault.Error
	closeErr error

	mu          sync.Mutex
	events      []protocol.Event
	batch       *running
	notes       []decision
	auditFailed bool
	lastURL     string
}

func newSession(p *Pool, in *slot, c *cell, o options) *Session {
	s := &Session{cell: c, pool: p, slot: in, options: o, folder: p.store.Folder(p.vault.RedactStrong(in.name))}
	s.userTabIDs = map[string]string{}
	s.models, s.closed = p.newModels(), make(chan struct{})
	s.holders.Store(1)
	s.calls, s.cutShort = context.WithCancel(context.Background())
	s.staging.parent = c.browser.scratch
	c.callbacks.Store(new(s.callbackTable()))
	if err := c.port.SaveDownloads(s.folder, p.settings.MaxDownloadBytes, p.vault.Redact); err != nil {
		s.auditFailed = true
		s.warn(fmt.Sprintf("Downloads, evidence and the audit log cannot be saved: %v. Give a writable --state-dir.", err))
	}
	return s
}

// Name is what calls give as session_id.
func (s *Session) Name() string { return s.slot.name }

// Timeout is the operator's limit for one action, navigation or check.
func (s *Session) Timeout() time.Duration { return s.pool.settings.Timeout }

// Vault redacts. A tool needs it only before it scrubs or saves something itself.
func (s *Session) Vault() *credential.Vault { return s.pool.vault }

// Address checks what a caller asks to open, and returns the URL to give the worker.
func (s *Session) Address(input string) (string, error) {
	return s.pool.address(s.options.policy, input)
}

// Cookies returns the context's cookies, for redact.Scrub.
func (s *Session) Cookies(ctx context.Context) ([]redact.Cookie, error) {
	// A cancelled call still has events to scrub.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cookieTimeout)
	defer cancel()
	cookies, err := s.port.Cookies(ctx)
	if err != nil {
		return nil, fault.Errorf(fault.BrowserUnavailable, "The session's cookies could not be read, so nothing can be cleared of them: %v.", err).
			WithHint("Try again.")
	}
	return cookies, nil
}

// Save writes a private file in the session's folder, and returns its path.
func (s *Session) Save(name string, data []byte) (string, error) {
	path, err := s.folder.Write(s.pool.vault.RedactStrong(name), data)
	if err != nil {
		code := fault.ActionFailed
		if errors.Is(err, artifacts.ErrFull) {
			code = fault.LimitExceeded
		}
		return "", fault.Errorf(code, "The file was not saved: %v.", err).WithHint("Free some space, or give another --state-dir.")
	}
	return path, nil
}

// Close ends the session at the caller's wish, which frees its name.
func (s *Session) Close() error {
	s.dropped = s.prepareEnd(commitTimeout, false)
	s.end(func() *fault.Error { return nil })
	if unsaved := s.unsavedProfile(); unsaved != nil {
		return fault.Errorf(unsaved.Code, "Session %s is closed. %s", s.Name(), unsaved.Message).WithHint("%s", unsaved.Hint)
	}
	if s.closeErr != nil {
		return fault.Errorf(fault.CleanupIncomplete, "Session %s is closed, but its pages may still run: %v.", s.Name(), s.closeErr).
			WithHint("They end with the browser, when Tabrein stops.")
	}
	return nil
}

// lose ends a session that has broken, and says why.
func (s *Session) lose() *fault.Error {
	s.end(s.cause)
	if s.loss == nil {
		return s.endedBecause("it was closed")
	}
	return s.loss
}

func (s *Session) cause() *fault.Error {
	switch portErr := s.port.Err(); {
	case s.pool.life.Err() != nil:
		return errShutDown()
	case s.browser.gate.Err() != nil:
		why := s.endedBecause("its browser was lost")
		why.Message += " " + s.browser.process.Diagnose().Message
		return why
	case portErr != nil && !errors.Is(portErr, gate.ErrHungUp):
		return s.endedBecause("its worker %v", portErr)
	}
	select {
	case <-s.worker.Exited():
	case <-time.After(exitWait):
		return s.endedBecause("its worker %v", gate.ErrHungUp)
	}
	why := s.endedBecause("its worker %v", s.worker.Err())
	if words := s.worker.LastWords(); words != "" {
		// They may have been cut inside their last line, and so inside a secret.
		words = words[:strings.LastIndexByte(words, '\n')+1]
		if path, err := s.Save("worker-crash.txt", []byte(s.pool.vault.Redact(words))); err == nil {
			why.Message += " Its last words are in " + path + "."
		}
	}
	return why
}

func (s *Session) endedBecause(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.SessionClosed, "Session %s ended: %s.", s.Name(), fmt.Sprintf(format, args...)).
		WithHint("Its pages and cookies are gone, and a running action may have landed. Start a new session with tab_open.")
}

// end runs once. A nil cause means that the end was asked for.
func (s *Session) end(cause func() *fault.Error) {
	s.ending.Do(func() {
		s.loss = cause()
		s.pool.mu.Lock()
		s.leaveSlot(s.loss)
		s.pool.mu.Unlock()
		s.closeErr = s.close()
		s.tellUnsavedProfile()
		s.pool.mu.Lock()
		s.pool.closing = slices.DeleteFunc(s.pool.closing, func(other *Session) bool { return other == s })
		s.pool.mu.Unlock()
		close(s.closed)
		s.staging.remove()
		s.auditEnd()
		s.letGo()
	})
}

// leaveSlot needs the pool's lock.
func (s *Session) leaveSlot(loss *fault.Error) {
	if s.slot.session != s {
		return
	}
	s.slot.session = nil
	s.pool.open--
	s.pool.closing = append(s.pool.closing, s)
	if loss != nil {
		s.pool.rememberLoss(s.slot, loss)
	}
}

func (s *Session) letGo() {
	if s.holders.Add(-1) == 0 {
		_ = s.folder.Close()
	}
}

// Err says why a call cannot go on, if its context or its session has ended.
func (s *Session) Err(ctx context.Context) error {
	switch {
	case s.broken():
		return s.lose()
	case ctx.Err() != nil:
		return errCancelled()
	}
	return nil
}
