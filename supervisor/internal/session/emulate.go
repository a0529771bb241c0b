package session

import (
	"context"
	"slices"
	"strings"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	cdproto "github.com/chromedp/cdproto/cdp"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

// Geolocation is the permission to ask for a position.
const Geolocation = "geolocation"

// Permissions are those that a caller may grant. None reaches a device, the desktop or another session.
func Permissions() []string {
	return []string{Geolocation, "notifications", "persistent-storage", "screen-wake-lock"}
}

// Emulation is what calls have laid over the emulation that a session was opened with.
type Emulation struct {
	protocol.Emulation
	// Device is the call's word for it.
	Device string
	// Permissions says of those that have been decided whether they are granted.
	Permissions map[string]bool
}

// Emulation returns what is in force. Its map must not be changed.
func (s *Session) Emulation() Emulation { return s.emulated }

// SharesUsersTabs reports whether the session's context and processes may hold a user's own tabs too.
func (s *Session) SharesUsersTabs() bool {
	return s.options.Browser.SharesUsersContext()
}

// Emulate puts another emulation in force, in all the session's tabs.
func (s *Session) Emulate(ctx context.Context, e Emulation) error {
	if names := e.beyondTabs(); s.SharesUsersTabs() && names != nil {
		return fault.Errorf(fault.PolicyDenied, "In an attached browser, %s could reach the user's other tabs.", strings.Join(names, " and ")).
			WithHint("Nothing was changed. Use a browser that Tabrein launches; the operator can set browser.isolated.")
	}
	// No page may ever hold the permission without an emulated position, or it would learn the real one.
	if e.Position.Emulated = e.Position.Known || e.Permissions[Geolocation]; !e.Position.Emulated && s.emulated.Permissions[Geolocation] {
		if err := s.decidePermission(ctx, Geolocation, e.Permissions); err != nil {
			return err
		}
	}
	if _, err := Ask(ctx, s, protocol.OpEmulate, protocol.EmulateArgs{Changes: e.Emulation, SharedWorkers: s.SharesUsersTabs()}); err != nil {
		return err
	}
	before := s.emulated.Permissions
	s.emulated = e
	for _, name := range Permissions() {
		if settingOf(name, before) != settingOf(name, e.Permissions) {
			if err := s.decidePermission(ctx, name, e.Permissions); err != nil {
				return err
			}
		}
	}
	return nil
}

// beyondTabs names what the browser applies to a whole process or context.
func (e Emulation) beyondTabs() (names []string) {
	for name, isSet := range map[string]bool{
		"timezone": e.Timezone != "", "locale": e.Locale != "", "cpu_slowdown": e.CPUSlowdown > 1, "permissions": len(e.Permissions) > 0,
	} {
		if isSet {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func settingOf(name string, permissions map[string]bool) cdpbrowser.PermissionSetting {
	switch granted, decided := permissions[name]; {
	case granted:
		return cdpbrowser.PermissionSettingGranted
	case decided:
		return cdpbrowser.PermissionSettingDenied
	}
	return cdpbrowser.PermissionSettingPrompt
}

func (s *Session) decidePermission(ctx context.Context, name string, permissions map[string]bool) error {
	root, contextID := s.conn.Browser()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.Timeout())
	defer cancel()
	_, err := cdp.Call(ctx, root, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
		Permission: &cdpbrowser.PermissionDescriptor{Name: name}, Setting: settingOf(name, permissions),
		BrowserContextID: cdproto.BrowserContextID(contextID),
	})
	if err != nil {
		return fault.Errorf(fault.ActionFailed, "The browser did not set the permission %s: %v.", name, err).
			WithHint("Give reset, and try again.")
	}
	return nil
}
