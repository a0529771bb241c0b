package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/guard/screen"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
	"github.com/tabrein/tabrein/supervisor/internal/session/instance"
	"github.com/tabrein/tabrein/supervisor/internal/session/mock"
	"github.com/tabrein/tabrein/supervisor/internal/session/storage"
)

// Open starts the turn's session and loads url, if given. An open session is reused.
func (t *Turn) Open(ctx context.Context, setup Setup, url string) (protocol.Snapshot, error) {
	p := t.pool
	o, err := p.resolve(setup)
	if err != nil {
		return protocol.Snapshot{}, err
	}
	if s, err := t.Session(); err == nil {
		snapshot, err := s.reuse(ctx, setup, o, url)
		return snapshot, cmp.Or(t.reportLoss(), err)
	}
	if setup.File, err = p.checkFile(o.Policy, setup.File); err != nil {
		return protocol.Snapshot{}, err
	}
	if !setup.CurrentTab && setup.File == "" {
		url = cmp.Or(url, o.Browser.StartURL)
	}
	if reach := p.withClosedPorts(o.Policy); url != "" {
		if url, err = screen.Address(p.vault, reach, url); err != nil {
			return protocol.Snapshot{}, err
		}
	}
	if err := cmp.Or(t.reportLoss(), p.awaitProfile(ctx, o.Browser)); err != nil {
		return protocol.Snapshot{}, err
	}
	var state *storage.State
	if o.StorageState != "" {
		if state, err = p.readState(o.StorageState); err != nil {
			return protocol.Snapshot{}, err
		}
	}
	o.URL = url
	s, err := t.start(ctx, o, setup.Observer)
	if err != nil {
		return protocol.Snapshot{}, err
	}
	defer s.browser.ScheduleSpare(p.specOf(o))
	snapshot, err := s.begin(ctx, state, setup.File)
	if err == nil {
		return snapshot, nil
	}
	failure := fault.AsError(err, fault.NavigationFailed)
	// These mean that the page did load, and their hints need the session.
	if fault.HasCode(failure, fault.DialogOpen, fault.PageUnresponsive, fault.WriteHeld, fault.WriteBlocked) {
		return snapshot, failure.WithHint("%s Session %s is open.", failure.Hint, t.Name())
	}
	_ = t.Close()
	return snapshot, failure.AddHint("No session was opened.")
}

// begin puts a new session in its first tab, and shows that.
func (s *Session) begin(ctx context.Context, state *storage.State, file string) (_ protocol.Snapshot, err error) {
	if file != "" {
		if s.options.URL, err = s.mocks.ServeFile(ctx, s.pool.uploadRules, file); err != nil {
			return protocol.Snapshot{}, err
		}
	}
	o, settings := s.options, s.pool.settings
	if err = s.openExposure(ctx); err == nil {
		s.signIns.Serve(s.conn)
		err = s.signIns.Prepare(ctx, o.URL)
	}
	switch {
	case err != nil:
	case s.browser.EntersWindow():
		err = s.userTabs.enterAppWindow(ctx)
	case o.CurrentTab:
		err = s.userTabs.enterFront(ctx)
	case state != nil:
		var leftOut []string
		if leftOut, err = s.storage.Load(ctx, state); len(leftOut) > 0 {
			s.events.warn("storage_state was loaded without " + strings.Join(leftOut, "; ") + ".")
		}
	}
	if err != nil {
		return protocol.Snapshot{}, err
	}
	s.userTabs.warnOfAttachment()
	return Ask(ctx, s, protocol.OpOpen, protocol.OpenArgs{
		URL: o.URL, AllowedOrigins: o.Policy.Allowed.Strings(), App: o.Policy.App, Emulation: o.Emulation, Dialogs: o.Dialogs,
		FollowPopups: settings.PopupPolicy == "follow-single", CaptureNetwork: settings.CaptureNetwork,
		DefaultTimeoutMS: int(settings.Timeout.Milliseconds()),
	})
}

// openExposure finds what a context that outlasts its session has had before.
func (s *Session) openExposure(ctx context.Context) error {
	b, stateDir := s.browser, s.pool.browsers.StateDir
	if !b.UsesDefaultContext() {
		return nil
	}
	if b.Options.Mode != browser.ModeApp { // An app can make no tab to read its storage in.
		s.exposure.StoresSecret = func(ctx context.Context) (bool, error) {
			saved, err := s.storage.Save(ctx)
			return saved.HoldsSecret, err
		}
	}
	if b.IsExclusive() {
		return s.exposure.KeepInProfile(ctx, b.Options.DataDir(stateDir))
	}
	return s.exposure.KeepForUsersBrowser(ctx, stateDir, b.Gate.DefaultContext(ctx))
}

func (p *Pool) specOf(o Options) instance.Spec {
	return instance.Spec{
		Restricted: o.Policy.Restricted(), Upstream: p.settings.Proxy, Viewport: protocol.Viewport(p.settings.Viewport), Log: p.log,
	}
}

// reportLoss frees the name of a lost session, and says once why that ended.
func (t *Turn) reportLoss() error {
	t.pool.mu.Lock()
	defer t.pool.mu.Unlock()
	if why := t.pool.forgetLoss(t.slot); why != nil {
		return why.WithHint("Its pages and cookies are gone. Call tab_open again for a new session of that name.")
	}
	return nil
}

func (s *Session) reuse(ctx context.Context, setup Setup, asked Options, url string) (protocol.Snapshot, error) {
	has := s.options
	has.Emulation = s.emulated.Over(has.Emulation)
	if option := has.differs(setup, asked); option != "" {
		return protocol.Snapshot{}, fault.Errorf(fault.InvalidArgument, "Session %s is open, and its %s differs.", s.Name(), option).
			WithHint("Leave %s out, give another session_id, or close the session first.", option)
	}
	file, err := s.pool.checkFile(s.options.Policy, setup.File)
	if file != "" && err == nil {
		url, err = s.mocks.ServeFile(ctx, s.pool.uploadRules, file)
	}
	if err != nil {
		return protocol.Snapshot{}, err
	}
	if url == "" {
		return Ask(ctx, s, protocol.OpSnapshot, protocol.SnapshotArgs{})
	}
	return s.Navigate(ctx, protocol.NavigateArgs{Action: "goto", URL: url})
}

// checkFile returns the path of the local page that a call names, if it names one.
func (p *Pool) checkFile(reach policy.Policy, name string) (string, error) {
	switch {
	case name == "":
		return "", nil
	case reach.Restricted():
		return "", fault.Errorf(fault.PolicyDenied, "A session with allowed_origins opens no local file.").
			WithHint("Serve it from an allowed origin, or open it in a session without a list.")
	}
	return mock.CheckFile(p.uploadRules(), name)
}

func (t *Turn) start(ctx context.Context, o Options, observer Observer) (*Session, error) {
	p := t.pool
	rules, err := writes.ParseRules(p.settings.AllowWrites)
	if err != nil {
		return nil, err
	}
	barrier := writes.New(o.Writes, rules)
	if err := p.countIn(); err != nil {
		return nil, err
	}
	defer p.work.Done()
	p.log.Hide(p.vault.Redactor) // Not sooner, since a new pool's vault may yet join another.
	inst, err := p.browsers.Take(ctx, p.life, o.Browser, p.specOf(o))
	if err == nil {
		err = cmp.Or(p.CheckConfinement("worker", inst.Confinement), inst.Conn.SetBarrier(barrier), inst.Conn.Assign(o.Policy))
		if err != nil {
			_ = inst.Close()
		}
	}
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.open--
		return nil, err
	}
	s := newSession(p, t.slot, inst, o, observer, barrier)
	p.audience.Opened(s)
	p.mu.Lock()
	defer p.mu.Unlock()
	t.slot.session = s
	t.use(s)
	p.work.Go(s.watch)
	return s, nil
}

// countIn reserves room for a session, and joins the pool's work.
func (p *Pool) countIn() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.life.Err() != nil:
		return fault.ShuttingDown()
	case p.open >= p.settings.MaxSessions:
		return fault.Errorf(fault.LimitExceeded, "%d sessions are open, which is the limit.", p.open).
			WithHint("Close one with tab_close, or raise --max-sessions.")
	}
	p.open++
	p.work.Add(1)
	return nil
}

// awaitProfile waits for a session of the client that is still letting go of the profile. It names
// one that keeps it, which the lock cannot.
func (p *Pool) awaitProfile(ctx context.Context, o browser.Options) error {
	closing, err := p.profileHolder(o)
	if closing == nil {
		return err
	}
	select {
	case <-closing.closed:
		return nil
	case <-ctx.Done():
		return fault.CallCancelled()
	}
}

func (p *Pool) profileHolder(o browser.Options) (closing *Session, _ error) {
	if !o.KeepsProfile() {
		return nil, nil
	}
	holds := func(s *Session) bool {
		return s != nil && s.options.Browser.KeepsProfile() &&
			strings.EqualFold(s.options.Browser.Profile, o.Profile) && s.options.Browser.UserDataDir == o.UserDataDir
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, slot := range p.slots {
		if holds(slot.session) {
			return nil, fault.Errorf(fault.ProfileInUse, "The profile is held by session %s.", name).
				WithHint("Give that session_id, close that session, or name another profile.")
		}
	}
	if i := slices.IndexFunc(p.closing, holds); i >= 0 {
		closing = p.closing[i]
	}
	return closing, nil
}
