package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/exposure"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/guard/screen"
	"github.com/tabrein/tabrein/supervisor/internal/guard/upload"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
	"github.com/tabrein/tabrein/supervisor/internal/session/audit"
	"github.com/tabrein/tabrein/supervisor/internal/session/batch"
	"github.com/tabrein/tabrein/supervisor/internal/session/instance"
	"github.com/tabrein/tabrein/supervisor/internal/session/mock"
	"github.com/tabrein/tabrein/supervisor/internal/session/signin"
	"github.com/tabrein/tabrein/supervisor/internal/session/storage"
	"github.com/tabrein/tabrein/supervisor/internal/session/video"
)

// Session is one browser context and its worker, with a part for each job. Its methods are for the holder of its Turn.
type Session struct {
	pool     *Pool
	slot     *slot
	options  Options
	observer Observer
	instance *instance.Instance
	conn     *gate.WorkerConn
	browser  *instance.SharedBrowser
	folder   *artifacts.Folder

	screen   screen.Screen
	exposure *exposure.Guard
	staging  *upload.Staging
	batches  *batch.Runner
	storage  *storage.Context
	mocks    *mock.Server
	signIns  *signin.Supplier
	writes   *Writes
	emulated Emulation
	audit    *audit.Log
	userTabs userTabs
	events   eventQueue
	control  control
	person   Person
	video    atomic.Pointer[video.Recording] // nil unless one is being made

	// activeTab is as the worker last told it, and lastURL as its last snapshot did.
	activeTab string
	lastURL   atomic.Pointer[string]
	// stateFiles are the paths of the states that were saved, by their content.
	stateFiles map[[sha256.Size]byte]string
	// holders counts the session's own life and the turn that uses it. The last closes the folder.
	holders atomic.Int32

	// hadInput says that a batch has run, so that a field may have been changed.
	hadInput atomic.Bool
	// calls ends, by cutShort, when Tabrein is stopping and needs the worker for a last commit.
	calls    context.Context
	cutShort context.CancelFunc
	dropped  Loss

	ending   sync.Once
	closed   chan struct{} // closed once the instance is, and so any profile is free
	loss     *fault.Error
	closeErr error
}

// Observer follows what a session does, as a recording has to.
type Observer interface {
	// Opened comes before anyone else can have the session. Ended has a cause unless the end was asked for.
	Opened(*Session)
	Ended(cause *fault.Error)
	// BeginCall comes before each call of the worker, and Notice after it.
	BeginCall(activeTab string)
	Notice([]protocol.Event)
	// Navigation is a move that was no step of a batch.
	Navigation(protocol.NavigateArgs)
}

func newSession(p *Pool, in *slot, inst *instance.Instance, o Options, observer Observer, barrier *writes.Barrier) *Session {
	conn, vault := inst.Conn, p.vault
	s := &Session{
		pool: p, slot: in, options: o, observer: observer, instance: inst, conn: conn, browser: inst.Browser,
		folder: p.store.Folder(vault.RedactStrong(in.name)), stateFiles: map[[sha256.Size]byte]string{}, closed: make(chan struct{}),
	}
	s.holders.Store(1)
	s.lastURL.Store(new(""))
	s.calls, s.cutShort = context.WithCancel(context.Background())

	s.audit = &audit.Log{Folder: s.folder, Filter: s.Filter(), Warn: s.events.warn}
	s.screen = screen.New(conn, vault, func(reason string) { s.audit.Note("read", "withheld", reason) })
	s.exposure = &exposure.Guard{Rule: p.settings.Script, Session: in.name, Conn: conn, Vault: vault}
	s.staging = &upload.Staging{Dir: s.browser.Scratch}
	s.storage = &storage.Context{Conn: conn, Policy: o.Policy, Exposure: s.exposure, Timeout: s.Timeout(), Ended: s.Err}
	s.mocks = &mock.Server{Conn: conn, Exposure: s.exposure, Warn: s.events.warn}
	s.signIns = &signin.Supplier{Vault: vault, Exposure: s.exposure, Audit: s.audit, Warn: s.events.warn}
	s.person.session, s.person.camera.conn = s, conn
	s.userTabs = userTabs{session: s, ids: map[string]string{}}
	s.batches = &batch.Runner{
		Conn: conn, Vault: vault, Screen: s.screen, Exposure: s.exposure, Staging: s.staging, Uploads: p.uploadRules,
		Audit: s.audit, Warn: s.events.warn, Send: s.sendBatch,
	}
	s.writes = &Writes{session: s, barrier: barrier}
	callbacks := s.batches.Callbacks()
	protocol.Handle(callbacks, protocol.HostWrites, s.writes.account)
	inst.Callbacks.Store(&callbacks)
	if err := conn.SaveDownloads(s.folder, p.settings.MaxDownloadBytes, vault.Redact); err != nil {
		s.audit.Failing.Store(true)
		s.events.warn(fmt.Sprintf("Downloads, evidence and the audit log cannot be saved: %v. Give a writable --state-dir.", err))
	}
	observer.Opened(s)
	return s
}

// Name is what calls give as session_id.
func (s *Session) Name() string { return s.slot.name }

// Options are what the session was opened with.
func (s *Session) Options() Options { return s.options }

// Observer is the one that the session was opened with.
func (s *Session) Observer() Observer { return s.observer }

// Folder is the session's own, for a log. Whatever goes into it must have been released.
func (s *Session) Folder() *artifacts.Folder { return s.folder }

// Timeout is the operator's limit for one action, navigation or check.
func (s *Session) Timeout() time.Duration { return s.pool.settings.Timeout }

// Vault redacts. A tool needs it only before it scrubs or saves something itself.
func (s *Session) Vault() *credential.Vault { return s.pool.vault }

// Screen judges what the session's pages have said.
func (s *Session) Screen() screen.Screen { return s.screen }

// Exposure must agree before the caller's JavaScript runs.
func (s *Session) Exposure() exposure.ScriptGuard { return s.exposure }

// Mocks has the session's routes.
func (s *Session) Mocks() *mock.Server { return s.mocks }

// URL is that of the last snapshot.
func (s *Session) URL() string { return *s.lastURL.Load() }

// Address checks what a caller asks to open, and returns the URL to give the worker.
func (s *Session) Address(input string) (string, error) {
	return screen.Address(s.pool.vault, s.pool.withClosedPorts(s.conn.Policy()), input)
}

// Navigate checks the address, if there is one, goes there, and records that.
func (s *Session) Navigate(ctx context.Context, args protocol.NavigateArgs) (_ protocol.Snapshot, err error) {
	if args.URL != "" {
		if args.URL, err = s.Address(args.URL); err == nil {
			err = s.signIns.Prepare(ctx, args.URL)
		}
		if err != nil {
			return protocol.Snapshot{}, err
		}
	}
	s.control.withdraw()
	page, err := Ask(ctx, s, protocol.OpNavigate, args)
	// A page that opens a dialog has loaded.
	if err == nil || fault.HasCode(err, fault.DialogOpen) {
		s.observer.Navigation(args)
	}
	return page, err
}

// Act checks the whole batch and then runs it. With an error, the result has the steps if they ran.
func (s *Session) Act(ctx context.Context, b batch.Batch) (protocol.Batch, error) {
	return s.batches.Run(ctx, b)
}

func (s *Session) sendBatch(ctx context.Context, args protocol.ActArgs) (protocol.Batch, *fault.Error, error) {
	s.hadInput.Store(true)
	if slices.ContainsFunc(args.Actions, func(a protocol.Action) bool { return !a.Is(protocol.Passive) }) {
		s.control.withdraw()
	}
	result, withheld, err := ask(ctx, s, protocol.OpAct, args, time.Duration(args.TimeoutMS)*time.Millisecond)
	for i, step := range result.Steps {
		if fault.HasCode(step.Error, fault.Cancelled) {
			result.Steps[i].Error = cmp.Or(s.refuseAgent(), step.Error)
		}
	}
	return result, withheld, err
}

// Stakes reads those of a click on the target, or with none those of the whole page.
func (s *Session) Stakes(ctx context.Context, target string) (protocol.Stakes, error) {
	read, err := Ask(ctx, s, protocol.OpStakes, target)
	return s.screen.Stakes(read), err
}

// Filter hides the secrets of the session's client.
func (s *Session) Filter() release.Filter { return release.For(s.pool.vault.Redactor) }

// Save writes a private file in the session's folder, and returns its path.
func (s *Session) Save(name string, content release.Content) (string, error) {
	path, err := s.folder.Write(s.pool.vault.RedactStrong(name), content.Bytes())
	if err != nil {
		code := fault.ActionFailed
		if errors.Is(err, artifacts.ErrFull) {
			code = fault.LimitExceeded
		}
		return "", fault.Errorf(code, "The file was not saved: %v.", err).WithHint("Free some space, or give another --state-dir.")
	}
	return path, nil
}
