package session

import (
	"cmp"
	"context"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/session/storage"
)

// Setup is what a call asks of a session. A zero field was not given.
type Setup struct {
	AllowedOrigins       *policy.Origins
	Viewport             *protocol.Viewport
	Device               *protocol.Emulation
	ColorScheme, Dialogs string
	// DeviceName is the call's word for Device.
	DeviceName string
	// Browser is a configured name. StorageState is a path.
	Browser, Profile, StorageState string
	// CurrentTab starts the session in the tab that the user of an attached browser has in front.
	CurrentTab bool
}

// options are a Setup with the operator's settings filled in.
type options struct {
	policy    policy.Policy
	emulation protocol.Emulation
	dialogs   string
	device    string
	// browser is configured, with the profile that the call named.
	configured, browser browser.Options
	currentTab          bool
	// url is where the session began, and storageState the file that it began with.
	url, storageState string
}

func (p *Pool) resolve(setup Setup) (o options, err error) {
	o = options{policy: p.settings.Policy, dialogs: cmp.Or(setup.Dialogs, "ask"), device: setup.DeviceName, storageState: setup.StorageState, currentTab: setup.CurrentTab}
	o.emulation.Viewport = protocol.Viewport(p.settings.Viewport)
	if setup.Device != nil {
		o.emulation = *setup.Device
	}
	if setup.Viewport != nil {
		o.emulation.Viewport = *setup.Viewport
	}
	o.emulation.ColorScheme = setup.ColorScheme
	if o.configured, err = p.configuredBrowser(setup.Browser); err != nil {
		return o, err
	}
	if o.browser, err = fitBrowser(o.configured, setup); err != nil {
		return o, err
	}
	o.policy.App = o.browser.Mode == browser.ModeApp
	o.policy, err = narrow(o.policy, setup.AllowedOrigins)
	return o, err
}

// differs names the first given option that the open session does not have.
func (s *Session) differs(setup Setup, asked options) string {
	has, wants := s.options.emulation, asked.emulation
	switch {
	case setup.AllowedOrigins != nil && !asked.policy.Allowed.Equal(s.options.policy.Allowed):
		return "allowed_origins"
	case setup.Viewport != nil && wants.Viewport != has.Viewport:
		return "viewport"
	case setup.ColorScheme != "" && wants.ColorScheme != has.ColorScheme:
		return "color_scheme"
	case setup.Dialogs != "" && asked.dialogs != s.options.dialogs:
		return "dialogs"
	case setup.Profile != "" && !strings.EqualFold(asked.browser.Profile, s.options.browser.Profile):
		return "profile"
	case setup.Browser != "" && !sameBrowser(asked, s.options):
		return "browser"
	case setup.StorageState != "" && asked.storageState != s.options.storageState:
		return "storage_state"
	case setup.CurrentTab && !s.options.currentTab:
		return "current_tab"
	}
	if wants.ColorScheme = has.ColorScheme; setup.Device != nil && wants != has {
		return "device"
	}
	return ""
}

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
	if !setup.CurrentTab {
		url = cmp.Or(url, o.browser.StartURL)
	}
	if url != "" {
		if url, err = p.address(o.policy, url); err != nil {
			return protocol.Snapshot{}, err
		}
	}
	if err := cmp.Or(t.reportLoss(), p.awaitProfile(ctx, o.browser)); err != nil {
		return protocol.Snapshot{}, err
	}
	var state *storage.State
	if o.storageState != "" {
		if state, err = p.readState(o.storageState); err != nil {
			return protocol.Snapshot{}, err
		}
	}
	o.url = url
	s, err := t.start(ctx, o)
	if err != nil {
		return protocol.Snapshot{}, err
	}
	defer s.browser.scheduleSpare(p.specOf(o))
	snapshot, err := s.begin(ctx, state)
	if err == nil {
		return snapshot, nil
	}
	failure := fault.AsError(err, fault.NavigationFailed)
	// These two mean that the page did load, and their hints need the session.
	if failure.Code == fault.DialogOpen || failure.Code == fault.PageUnresponsive {
		return snapshot, failure.WithHint("%s Session %s is open.", failure.Hint, t.Name())
	}
	_ = t.Close()
	return snapshot, failure.WithHint("%s", strings.TrimSpace(failure.Hint+" No session was opened."))
}

// begin puts a new session in its first tab, and shows that.
func (s *Session) begin(ctx context.Context, state *storage.State) (_ protocol.Snapshot, err error) {
	o, settings := s.options, s.pool.settings
	switch err = s.openExposure(ctx); {
	case err != nil:
	case s.browser.entersWindow():
		err = s.enterAppWindow(ctx)
	case o.currentTab:
		err = s.enterFrontTab(ctx)
	case state != nil:
		err = s.loadState(ctx, state)
	}
	if err != nil {
		return protocol.Snapshot{}, err
	}
	s.warnOfGuest()
	return Ask(ctx, s, protocol.OpOpen, protocol.OpenArgs{
		URL: o.url, AllowedOrigins: o.policy.Allowed.Strings(), App: o.policy.App, Emulation: o.emulation, Dialogs: o.dialogs,
		FollowPopups: settings.PopupPolicy == "follow-single", CaptureNetwork: settings.CaptureNetwork,
		DefaultTimeoutMS: int(settings.Timeout.Milliseconds()),
	})
}

func (p *Pool) specOf(o options) cellSpec {
	return cellSpec{restricted: o.policy.Restricted(), upstream: p.settings.Proxy, viewport: protocol.Viewport(p.settings.Viewport)}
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

func (s *Session) reuse(ctx context.Context, setup Setup, asked options, url string) (protocol.Snapshot, error) {
	if option := s.differs(setup, asked); option != "" {
		return protocol.Snapshot{}, fault.Errorf(fault.InvalidArgument, "Session %s is open, and its %s differs.", s.Name(), option).
			WithHint("Leave %s out, give another session_id, or close the session first.", option)
	}
	if url == "" {
		return Ask(ctx, s, protocol.OpSnapshot, protocol.SnapshotArgs{})
	}
	return s.Navigate(ctx, protocol.NavigateArgs{Action: "goto", URL: url})
}

func (t *Turn) start(ctx context.Context, o options) (*Session, error) {
	p := t.pool
	if err := p.countIn(); err != nil {
		return nil, err
	}
	defer p.work.Done()
	c, err := p.takeCell(ctx, o.browser, p.specOf(o))
	if err == nil {
		if err = cmp.Or(p.CheckConfinement("worker", c.confinement), c.port.Assign(o.policy)); err != nil {
			_ = c.close()
		}
	}
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.open--
		return nil, err
	}
	s := newSession(p, t.slot, c, o)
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
		return errShutDown()
	case p.open >= p.settings.MaxSessions:
		return fault.Errorf(fault.LimitExceeded, "%d sessions are open, which is the limit.", p.open).
			WithHint("Close one with tab_close, or raise --max-sessions.")
	}
	p.open++
	p.work.Add(1)
	return nil
}
