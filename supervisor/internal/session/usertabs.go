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
		if free, err = s.userTabs(ctx, s.port.UserTabs); err != nil {
			return protocol.Tabs{}, err
		}
	}
	at := slices.IndexFunc(free, func(t gate.UserTab) bool { return s.userTabIDs[t.Target] == args.TabID })
	switch {
	case at >= 0 && args.Action == "close":
		return protocol.Tabs{}, fault.Errorf(fault.PolicyDenied, "Tab %s is the user's.", args.TabID).WithHint("Only they can close it.")
	case at >= 0 && args.Action == "switch":
		if err := s.borrow(ctx, free[at], false); err != nil {
			return protocol.Tabs{}, err
		}
	}
	listing, err := Ask(ctx, s, protocol.OpTabs, args)
	if err != nil || args.Action != "list" {
		return listing, err
	}
	shown := 0
	for _, t := range free {
		tab := protocol.Tab{ID: s.userTabIDs[t.Target], URL: t.URL, Title: t.Title, User: true}
		if !tab.Matches(args.Query) {
			continue
		}
		if shown++; shown <= maxUserTabs {
			listing.Tabs = append(listing.Tabs, tab)
		}
	}
	if shown > maxUserTabs {
		s.warn(strconv.Itoa(shown-maxUserTabs) + " more of the user's tabs are not listed; give a query.")
	}
	return listing, nil
}

// userTabs gives each tab that list returns an id, which it keeps for the session.
func (s *Session) userTabs(ctx context.Context, list func(context.Context) ([]gate.UserTab, error)) ([]gate.UserTab, error) {
	limited, cancel := context.WithTimeout(ctx, s.Timeout())
	defer cancel()
	tabs, err := list(limited)
	if err != nil {
		if err := s.Err(ctx); err != nil {
			return nil, err
		}
		return nil, fault.Errorf(fault.BrowserUnavailable, "The browser did not list its tabs: %v.", err).WithHint("Try again.")
	}
	for _, t := range tabs {
		if s.userTabIDs[t.Target] == "" {
			s.userTabIDs[t.Target] = userTabPrefix + strconv.Itoa(len(s.userTabIDs)+1)
		}
	}
	return tabs, nil
}

func (s *Session) borrow(ctx context.Context, tab gate.UserTab, alone bool) error {
	s.port.SetGrant(gate.Grant{Tab: tab.Target})
	defer s.port.SetGrant(gate.Grant{})
	_, err := Ask(ctx, s, protocol.OpAttachUserTab, protocol.UserTabArgs{Target: tab.Target, TabID: s.userTabIDs[tab.Target], Alone: alone})
	s.note("user's tab", outcome(err), OriginOnly(tab.URL))
	return err
}

// enterFrontTab moves a new session into the tab that the user has in front.
func (s *Session) enterFrontTab(ctx context.Context) error {
	front, err := s.userTabs(ctx, s.port.FrontTabs)
	const instead = "Open a session without it; tab_tabs then lists the user's tabs, and switches to one."
	switch {
	case err != nil:
		return err
	case len(front) == 0:
		return fault.Errorf(fault.TabNotFound, "The user's current tab is outside the allowed origins, is held by another session, or is not told by this browser.").WithHint(instead)
	case len(front) > 1:
		return fault.Errorf(fault.AmbiguousTarget, "%d tabs show the address of the user's current one.", len(front)).WithHint(instead)
	}
	return s.borrow(ctx, front[0], true)
}

// enterAppWindow waits for a window of the app that has a page, and puts a new session in it.
func (s *Session) enterAppWindow(ctx context.Context) error {
	deadline := time.Now().Add(cellTimeout)
	for time.Now().Before(deadline) {
		windows, err := s.userTabs(ctx, s.port.UserTabs)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(windows, func(t gate.UserTab) bool { return !strings.HasPrefix(t.URL, "about:") })
		// A window that stays blank is there for the address that the call gave.
		if at >= 0 || len(windows) > 0 && s.options.url != "" {
			s.browser.hadWindow.Store(true)
			return s.borrow(ctx, windows[max(at, 0)], true)
		}
		// Another session may hold the only window, or be waiting for the first, as this one is.
		if s.browser.hadWindow.Load() && s.browser.userCount() > 1 {
			break
		}
		select {
		case <-ctx.Done():
			return errCancelled()
		case <-time.After(windowPoll):
		}
	}
	return fault.Errorf(fault.TabNotFound, "The app has no window that is within the allowed origins and not held by another session.").
		WithHint("Use the session that has it, or check that the app opens one.")
}

// inUsersContext reports whether the session shares its context with the browser's user.
func (s *Session) inUsersContext() bool { return s.options.browser.SharesUsersContext() }

// warnOfGuest says how much is guarded in a browser that we did not set up.
func (s *Session) warnOfGuest() {
	b, restricted := s.browser, s.options.policy.Restricted()
	switch {
	case !b.options.IsExternal():
	case b.options.Isolated && restricted:
		s.warn("Attached, in a fresh context. The allowlist guards every connection but WebRTC's UDP.")
	case b.options.Isolated:
		s.warn("Attached, in a fresh context, with no allowlist.")
	case restricted:
		s.warn("Attached, with this browser's sign-ins. The allowlist guards where the session navigates, reads and acts, " +
			"but not what pages connect to or a popup's first request; browser.isolated guards those too.")
	default:
		s.warn("Attached, with this browser's sign-ins and no allowlist.")
	}
	if s.inUsersContext() && s.pool.settings.Proxy != nil {
		s.warn("The proxy setting does not apply to this browser.")
	}
}
