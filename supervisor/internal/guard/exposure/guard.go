// Package exposure keeps a caller's scripts and secrets apart. A script can read a field or a site's storage and
// encode it past any redaction, or wait in the page for a field to be filled. So by default a browser context must
// never have both: it runs scripts or takes secrets, whichever comes first. Each is noted between two checks, so
// that of two at once neither goes unseen.
package exposure

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

// Guard keeps the rule for one session. Unless it is told to keep a file, its context ends with the session.
type Guard struct {
	Rule    string // the operator's script setting
	Session string
	Conn    *gate.WorkerConn
	Vault   *credential.Vault
	// StoresSecret, unless nil, searches the storage of a context that others have used.
	StoresSecret func(context.Context) (bool, error)

	history history
	// searched are the origins whose storage is known to hold no secret.
	searched []string
}

// ScriptGuard is the part of a Guard that a tool may use.
type ScriptGuard interface {
	MayRunScript(context.Context) error
	BeginScript(context.Context) error
}

// KeepInProfile takes up the history of the profile in dir.
func (g *Guard) KeepInProfile(ctx context.Context, dir string) error {
	return g.keepIn(ctx, filepath.Join(dir, profileFile))
}

// KeepForUsersBrowser takes up the history of an attached browser, whose own name for its user's context is the
// same over every connection.
func (g *Guard) KeepForUsersBrowser(ctx context.Context, stateDir, contextName string) error {
	g.history.inUsersBrowser = true
	sum := sha256.Sum256([]byte(contextName))
	return g.keepIn(ctx, filepath.Join(stateDir, attachedFolder, hex.EncodeToString(sum[:16])))
}

func (g *Guard) keepIn(ctx context.Context, path string) error {
	g.history.path = path
	_, _, err := g.history.read()
	g.Vault.HideSources(ctx, g.Sources())
	return err
}

// Sources are where calls found the secrets that the context has taken.
func (g *Guard) Sources() []credential.Source { return g.history.sources() }

// BeginScript must be called, and succeed, before the caller's JavaScript runs in the session.
func (g *Guard) BeginScript(ctx context.Context) error {
	if err := g.MayRunScript(ctx); err != nil {
		return err
	}
	// On a blank page, the script's request would be the session's first.
	if err := g.Conn.SignIn(); err != nil {
		return err
	}
	return cmp.Or(g.history.add(entry{Script: true}), g.scriptObjection())
}

// MayRunScript lets a script be refused before anyone is asked about it.
func (g *Guard) MayRunScript(ctx context.Context) error {
	if err := g.scriptObjection(); err != nil {
		return err
	}
	return cmp.Or(g.searchStorage(ctx), g.scriptObjection())
}

// searchStorage notes a secret that got into a lasting context some other way, as when a person signed in by hand.
func (g *Guard) searchStorage(ctx context.Context) error {
	origins := g.Conn.Origins()
	isNew := func(origin string) bool { return !slices.Contains(g.searched, origin) }
	if g.StoresSecret == nil || g.Rule == "always" || !g.Vault.Active() || !slices.ContainsFunc(origins, isNew) {
		return nil
	}
	found, err := g.StoresSecret(ctx)
	if err != nil {
		return err
	}
	if found {
		return g.history.add(entry{})
	}
	g.searched = origins
	return nil
}

const withoutScripts = "tab_inspect, tab_console, tab_network, tab_storage, tab_audit, tab_emulate, tab_route and tab_extract " +
	`still work. The operator can give a throwaway password "secret": false in the settings file, or pass --script always.`

func (g *Guard) scriptObjection() error {
	_, tookSecret, err := g.history.read()
	switch rule := g.Rule; {
	case rule == "off":
		return fault.Errorf(fault.PolicyDenied, "Page scripts are turned off.").WithHint("Use the other tools; the operator can change --script.")
	case rule == "always":
		return nil
	case g.Conn.ShowedAppPage():
		return fault.Errorf(fault.PolicyDenied, "A script in an app's own page may have the app's powers over files and programs.").
			WithHint("Use the other tools; the operator can pass --script always.")
	case err != nil || !tookSecret:
		return err
	case g.history.path != "" && !g.history.inUsersBrowser:
		return fault.Errorf(fault.PolicyDenied, "This profile has been given a secret, which a site may have stored, so it runs no script.").
			WithHint(withoutScripts)
	case g.history.inUsersBrowser:
		return fault.Errorf(fault.PolicyDenied, "This browser has been given a secret, so it runs no script.").WithHint(withoutScripts)
	}
	return fault.Errorf(fault.PolicyDenied, "Session %s has been given a secret, so it runs no script.", g.Session).WithHint(withoutScripts)
}

// TakeSecret must succeed before a secret goes into the session. The sources are those that a call bound.
func (g *Guard) TakeSecret(sources ...credential.Source) error {
	if err := g.MayTakeSecret(); err != nil {
		return err
	}
	for _, source := range append([]credential.Source{{}}, sources...) {
		if err := g.history.add(entry{Source: source}); err != nil {
			return err
		}
	}
	return g.MayTakeSecret()
}

// MayTakeSecret lets a batch be refused before its first action, and commits to nothing.
func (g *Guard) MayTakeSecret() error {
	ranScript, _, err := g.history.read()
	switch {
	case g.Rule == "always":
		return nil
	case err != nil || !ranScript:
		return err
	case g.history.inUsersBrowser:
		return fault.Errorf(fault.PolicyDenied, "This browser has run a script, so it takes no secret until it is restarted.").
			WithHint("Let its user sign in; the operator can pass --script always.")
	}
	return fault.Errorf(fault.PolicyDenied, "Session %s has run a script, so it takes no secret.", g.Session).
		WithHint("Sign in from a new session; the operator can pass --script always.")
}
