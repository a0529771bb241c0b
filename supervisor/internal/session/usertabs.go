package session

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
	"github.com/tabrein/tabrein/supervisor/internal/guard/screen"
	"github.com/tabrein/tabrein/supervisor/internal/session/audit"
	"github.com/tabrein/tabrein/supervisor/internal/session/instance"
)

const (
	// maxUserTabs bounds how many of the user's tabs one listing shows.
	maxUserTabs = 100
	// userTabPrefix starts the id of each.
	userTabPrefix = "u"
	// windowPoll is how often an app that has just started is asked for its first window.
	windowPoll = 50 * time.Millisecond
)

// Tabs does what tab_tabs asks. In an attached browser the user's own tabs are listed too, and the
// session takes one over only when it is told to switch to it.
func (s *Session) Tabs(ctx context.Context, args protocol.TabsArgs) (_ protocol.Tabs, err error) {
	var free []gate.UserTab
	if args.Action == "list" || strings.HasPrefix(args.TabID, userTabPrefix) {
		if free, err = s.userTabs.list(ctx, s.conn.UserTabs); err != nil {
			return protocol.Tabs{}, err
		}
	}
	at := slices.IndexFunc(free, func(t gate.UserTab) bool { return s.userTabs.ids[t.Target] == args.TabID })
	switch {
	case at >= 0 && args.Action == "close":
		return protocol.Tabs{}, fault.Errorf(fault.PolicyDenied, "Tab %s is the user's.", args.TabID).WithHint("Only they can close it.")
	case at >= 0 && args.Action == "switch":
		if err := s.userTabs.attach(ctx, free[at], false); err != nil {
			return protocol.Tabs{}, err
		}
	}
	listing, err := Ask(ctx, s, protocol.OpTabs, args)
	if err != nil || args.Action != "list" {
		return listing, err
	}
	shown := 0
	for _, t := range free {
		tab := protocol.Tab{ID: s.userTabs.ids[t.Target], URL: t.URL, Title: t.Title, User: true}
		if !tab.Matches(args.Query) {
			continue
		}
		if shown++; shown <= maxUserTabs {
			listing.Tabs = append(listing.Tabs, tab)
		}
	}
	if shown > maxUserTabs {
		s.events.warn(strconv.Itoa(shown-maxUserTabs) + " more of the user's tabs are not listed; give a query.")
	}
	return listing, nil
}

// userTabs are those of an attached browser or app that no session holds.
type userTabs struct {
	session *Session
	ids     map[string]string // by target
}

// list gives each tab that find returns an id, which it keeps for the session.
func (u userTabs) list(ctx context.Context, find func(context.Context) ([]gate.UserTab, error)) ([]gate.UserTab, error) {
	s := u.session
	limited, cancel := context.WithTimeout(ctx, s.Timeout())
	defer cancel()
	tabs, err := find(limited)
	if err != nil {
		if err := s.Err(ctx); err != nil {
			return nil, err
		}
		return nil, fault.Errorf(fault.BrowserUnavailable, "The browser did not list its tabs: %v.", err).WithHint("Try again.")
	}
	for _, t := range tabs {
		if u.ids[t.Target] == "" {
			u.ids[t.Target] = userTabPrefix + strconv.Itoa(len(u.ids)+1)
		}
	}
	return tabs, nil
}

func (u userTabs) attach(ctx context.Context, tab gate.UserTab, alone bool) error {
	s := u.session
	s.conn.SetGrant(gate.Grant{Tab: tab.Target})
	defer s.conn.SetGrant(gate.Grant{})
	_, err := Ask(ctx, s, protocol.OpAttachUserTab, protocol.UserTabArgs{Target: tab.Target, TabID: u.ids[tab.Target], Alone: alone})
	s.audit.Note("user's tab", audit.Outcome(err), screen.OriginOnly(tab.URL))
	return err
}

// enterFront moves a new session into the tab that the user has in front.
func (u userTabs) enterFront(ctx context.Context) error {
	s := u.session
	front, err := u.list(ctx, s.conn.FrontTabs)
	const instead = "Open a session without it; tab_tabs then lists the user's tabs, and switches to one."
	switch {
	case err != nil:
		return err
	case len(front) == 0:
		return fault.Errorf(fault.TabNotFound, "The user's current tab is outside the allowed origins, is held by another session, "+
			"or is not told by this browser, as before Chromium 150.").WithHint(instead)
	case len(front) > 1:
		return fault.Errorf(fault.AmbiguousTarget, "%d tabs show the address of the user's current one.", len(front)).WithHint(instead)
	}
	return u.attach(ctx, front[0], true)
}

// enterAppWindow waits for a window of the app that has a page, and puts a new session in it.
func (u userTabs) enterAppWindow(ctx context.Context) error {
	s := u.session
	deadline := time.Now().Add(instance.StartTimeout)
	for time.Now().Before(deadline) {
		windows, err := u.list(ctx, s.conn.UserTabs)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(windows, func(t gate.UserTab) bool { return !strings.HasPrefix(t.URL, "about:") })
		// A window that stays blank is there for the address that the call gave.
		if at >= 0 || len(windows) > 0 && s.options.URL != "" {
			s.browser.HadWindow.Store(true)
			return u.attach(ctx, windows[max(at, 0)], true)
		}
		// Another session may hold the only window, or be waiting for the first, as this one is.
		if s.browser.HadWindow.Load() && s.browser.Users() > 1 {
			break
		}
		select {
		case <-ctx.Done():
			return fault.CallCancelled()
		case <-time.After(windowPoll):
		}
	}
	return fault.Errorf(fault.TabNotFound, "The app has no window that is within the allowed origins and not held by another session.").
		WithHint("Use the session that has it, or check that the app opens one.")
}

// warnOfAttachment says how much is guarded in a browser that we did not set up.
func (u userTabs) warnOfAttachment() {
	s := u.session
	b, restricted := s.browser, s.options.Policy.Restricted()
	switch {
	case !b.Options.IsExternal():
	case b.Options.Isolated && restricted:
		s.events.warn("Attached, in a fresh context. The allowlist guards every connection but WebRTC's UDP.")
	case b.Options.Isolated:
		s.events.warn("Attached, in a fresh context, with no allowlist.")
	case restricted:
		s.events.warn("Attached, with this browser's sign-ins. The allowlist guards where the session navigates, reads and acts, " +
			"but not what pages connect to or a popup's first request; browser.isolated guards those too.")
	default:
		s.events.warn("Attached, with this browser's sign-ins and no allowlist.")
	}
	if b.Options.SharesUsersContext() && s.pool.settings.Proxy != nil {
		s.events.warn("The proxy setting does not apply to this browser.")
	}
}
