package session

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

// configuredBrowser returns the operator's browser of that name, or without one the default.
func (p *Pool) configuredBrowser(wanted string) (o browser.Options, err error) {
	if wanted == "" {
		return p.settings.Browser, nil
	}
	names := p.browserNames()
	at := slices.Index(names, wanted)
	if at < 0 {
		at = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) })
	}
	switch {
	case len(names) == 0:
		return o, fault.Errorf(fault.InvalidArgument, "browser must be a name from the operator's settings, which have none.").WithHint("Leave browser out.")
	case at < 0:
		return o, fault.Errorf(fault.InvalidArgument, "No browser is configured as %.40q.", wanted).WithHint("%s", schema.Suggest(wanted, names))
	}
	return p.settings.Browsers[names[at]], nil
}

// fitBrowser gives a configured browser the profile that a call named, and refuses what it cannot do.
func fitBrowser(o browser.Options, setup Setup) (browser.Options, error) {
	if setup.Profile != "" {
		if o.IsExternal() {
			return o, fault.Errorf(fault.InvalidArgument, "An attached browser or app has its own profile.").WithHint("Leave profile out.")
		}
		if err := browser.CheckProfileName(setup.Profile); err != nil {
			return o, err
		}
		o.Profile, o.UserDataDir, o.ProfileDirectory = setup.Profile, "", ""
	}
	switch usersOwn := o.SharesUsersContext(); {
	case usersOwn && setup.StorageState != "":
		return o, fault.Errorf(fault.PolicyDenied, "storage_state would overwrite the sign-ins of an attached browser.").
			WithHint("Leave it out; the operator can set browser.isolated.")
	case !usersOwn && setup.CurrentTab:
		return o, fault.Errorf(fault.InvalidArgument, "Only a browser that is attached, and not isolated, has a current tab.").WithHint("Leave that out.")
	}
	return o, nil
}

// sameBrowser reports whether two calls picked the same browser, or came to it by naming a profile.
func sameBrowser(a, b options) bool {
	return reflect.DeepEqual(a.configured, b.configured) || reflect.DeepEqual(a.browser, b.browser)
}

func (p *Pool) browserNames() []string { return slices.Sorted(maps.Keys(p.settings.Browsers)) }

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
		return errCancelled()
	}
}

func (p *Pool) profileHolder(o browser.Options) (closing *Session, _ error) {
	if !o.KeepsProfile() {
		return nil, nil
	}
	holds := func(s *Session) bool {
		return s != nil && s.options.browser.KeepsProfile() &&
			strings.EqualFold(s.options.browser.Profile, o.Profile) && s.options.browser.UserDataDir == o.UserDataDir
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
