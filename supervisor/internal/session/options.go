package session

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/guard/screen"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

// Setup is what a call asks of a session. A zero field was not given.
type Setup struct {
	AllowedOrigins       *policy.Origins
	Viewport             *protocol.Viewport
	Device               *protocol.Emulation
	ColorScheme, Dialogs string
	// Writes is allow, ask or deny.
	Writes string
	// DeviceName is the call's word for Device.
	DeviceName string
	// Browser is a configured name. StorageState is a path.
	Browser, Profile, StorageState string
	// File is a local page to open, in place of an address.
	File string
	// CurrentTab starts the session in the tab that the user of an attached browser has in front.
	CurrentTab bool
	// Observer is for a session that the call opens.
	Observer Observer
}

// Options are a Setup with the operator's settings filled in.
type Options struct {
	Policy          policy.Policy
	Writes          writes.Mode
	Emulation       protocol.Emulation
	Dialogs, Device string
	// Browser is configured, with the profile that the call named.
	Browser, configured browser.Options
	CurrentTab          bool
	// URL is where the session began, and StorageState the file that it began with.
	URL, StorageState string
}

func (p *Pool) resolve(setup Setup) (o Options, err error) {
	o = Options{
		Policy: p.settings.Policy, Dialogs: cmp.Or(setup.Dialogs, "ask"), Device: setup.DeviceName,
		StorageState: setup.StorageState, CurrentTab: setup.CurrentTab,
	}
	o.Emulation.Viewport = protocol.Viewport(p.settings.Viewport)
	if setup.Device != nil {
		o.Emulation = *setup.Device
	}
	if setup.Viewport != nil {
		o.Emulation.Viewport = *setup.Viewport
	}
	o.Emulation.ColorScheme = setup.ColorScheme
	if o.configured, err = p.configuredBrowser(setup.Browser); err != nil {
		return o, err
	}
	if o.Browser, err = fitBrowser(o.configured, setup); err != nil {
		return o, err
	}
	if o.Writes, err = p.narrowWrites(setup.Writes, o.Browser); err != nil {
		return o, err
	}
	o.Browser.Enclosed = o.Writes != writes.Allow
	o.Policy.App = o.Browser.Mode == browser.ModeApp
	o.Policy, err = screen.Narrow(o.Policy, setup.AllowedOrigins)
	return o, err
}

// narrowWrites returns the mode of a session in that browser.
func (p *Pool) narrowWrites(wanted string, in browser.Options) (writes.Mode, error) {
	bound := p.settings.Writes
	mode := writes.ModeOf(cmp.Or(wanted, string(bound)))
	switch {
	case mode.IsWiderThan(bound):
		return mode, fault.Errorf(fault.PolicyDenied, "The operator has set writes to %s, and %s is wider.", bound, mode).
			WithHint("Leave writes out.")
	case mode != writes.Allow && in.IsExternal():
		return mode, fault.Errorf(fault.PolicyDenied,
			"writes: %s cannot be enforced in an attached browser or an app, so no session was opened.", mode).
			WithHint("Use a browser that Tabrein launches; a profile keeps its sign-ins.")
	}
	return mode, nil
}

// differs names the first given option that a session which was opened with o does not have.
func (o Options) differs(setup Setup, asked Options) string {
	has, wants := o.Emulation, asked.Emulation
	switch {
	case setup.AllowedOrigins != nil && !asked.Policy.Allowed.Equal(o.Policy.Allowed):
		return "allowed_origins"
	case setup.Writes != "" && asked.Writes != o.Writes:
		return "writes"
	case setup.Viewport != nil && wants.Viewport != has.Viewport:
		return "viewport"
	case setup.ColorScheme != "" && wants.ColorScheme != has.ColorScheme:
		return "color_scheme"
	case setup.Dialogs != "" && asked.Dialogs != o.Dialogs:
		return "dialogs"
	case setup.Profile != "" && !strings.EqualFold(asked.Browser.Profile, o.Browser.Profile):
		return "profile"
	case setup.Browser != "" && !sameBrowser(asked, o):
		return "browser"
	case setup.StorageState != "" && asked.StorageState != o.StorageState:
		return "storage_state"
	case setup.CurrentTab && !o.CurrentTab:
		return "current_tab"
	}
	if wants.ColorScheme = has.ColorScheme; setup.Device != nil && wants != has {
		return "device"
	}
	return ""
}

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
		return o, fault.Errorf(fault.InvalidArgument, "browser must be a name from the operator's settings, which have none.").
			WithHint("Leave browser out.")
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
		return o, fault.Errorf(fault.InvalidArgument, "Only a browser that is attached, and not isolated, has a current tab.").
			WithHint("Leave that out.")
	}
	return o, nil
}

// sameBrowser reports whether two calls picked the same browser, or came to it by naming a profile.
func sameBrowser(a, b Options) bool {
	return reflect.DeepEqual(a.configured, b.configured) || reflect.DeepEqual(a.Browser, b.Browser)
}

func (p *Pool) browserNames() []string { return slices.Sorted(maps.Keys(p.settings.Browsers)) }
