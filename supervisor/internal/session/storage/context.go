package storage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/exposure"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

// stateMargin is the part of a state file that databases leave free for later origins' localStorage.
const stateMargin = 1 << 20

// Context moves state into and out of one session's browser context, as far as its policy reaches.
type Context struct {
	Conn     *gate.WorkerConn
	Policy   policy.Policy
	Exposure *exposure.Guard
	// Timeout bounds the cookies, and each origin.
	Timeout time.Duration
	// Ended says why a call cannot go on, which comes before any failure that this has caused.
	Ended func(context.Context) error

	loaded atomic.Pointer[loaded]
}

// Saved is a session's cookies and
type Saved struct {
	// Data is the content of a state file. It must never enter a reply.
	Data             []byte
	Cookies, Origins int
	// LeftOut counts what Data lacks, a phrase for each reason.
	LeftOut     []string
	HoldsSecret bool
}

// loaded names what is saved again whether or not it is visited.
type loaded struct {
	origins, cookieHosts []string
	// holdsSecret is what the file said, of a secret that this server may not know.
	holdsSecret bool
}

type omissions []string

func (o *omissions) add(count int, noun, why string) {
	if count > 1 {
		noun += "s"
	}
	if count > 0 {
		*o = append(*o, fmt.Sprintf("%d %s %s", count, noun, why))
	}
}

const outsidePolicy = "outside allowed_origins"

// keepOnly removes from list what keep refuses, and counts that.
func keepOnly[T any](list []T, keep func(T) bool) (kept []T, dropped int) {
	kept = slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
	return kept, len(list) - len(kept)
}

func hostsOf(origins []string) (hosts []string) {
	for _, text := range origins {
		if origin, ok := policy.OriginOf(text); ok {
			hosts = append(hosts, origin.Host)
		}
	}
	return hosts
}

// cookieReach returns a test of whether the session's pages could send a cookie anywhere.
func cookieReach(reach policy.Policy) func(Cookie) bool {
	// A wildcard's own domain stands for the hosts below it.
	listed := strings.ReplaceAll(strings.Join(slices.Concat(reach.Allowed.Strings(), reach.Resources.Strings()), " "), "*.", "any.")
	hosts := hostsOf(strings.Fields(listed))
	return func(cookie Cookie) bool {
		return slices.ContainsFunc(hosts, cookie.GoesTo) || reach.MayLoad(policy.Origin{Scheme: "https", Host: cookie.Host(), Port: 443}).Allow
	}
}

func (c *Context) mayOpenOrigin(origin string) bool {
	parsed, ok := policy.OriginOf(origin)
	return ok && c.Policy.Allowed.Has(parsed)
}

// Load gives the context what its policy can reach of state, and names the rest.
func (c *Context) Load(ctx context.Context, state *State) (leftOut []string, _ error) {
	browser, contextID := c.Conn.Browser()
	var left omissions
	cookies, foreign := keepOnly(state.Cookies, cookieReach(c.Policy))
	left.add(foreign, "cookie", outsidePolicy)
	cookies, expired := keepOnly(cookies, func(cookie Cookie) bool { return !cookie.Expired(time.Now()) })
	left.add(expired, "cookie", "past expiry")
	origins, foreign := keepOnly(state.Origins, func(o Origin) bool { return c.mayOpenOrigin(o.Origin) })
	left.add(foreign, "origin", outsidePolicy)
	origins, _ = keepOnly(origins, func(o Origin) bool { return !o.IsEmpty() })
	if err := c.inheritSecrets(ctx, &State{Cookies: cookies, Origins: origins, Secrets: state.Secrets}); err != nil {
		return nil, err
	}

	bounded, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	refused, err := setCookies(bounded, browser, contextID, cookies)
	left.add(refused, "cookie", "that the browser refused")
	given := loaded{holdsSecret: state.Secrets != nil}
	for _, cookie := range cookies {
		given.cookieHosts = append(given.cookieHosts, cookie.Host())
	}
	for _, o := range origins {
		given.origins = append(given.origins, o.Origin)
	}
	c.loaded.Store(&given)
	if err == nil {
		err = c.inEachOrigin(ctx, given.origins, func(ctx context.Context, tab cdp.Session, i int) error {
			return restore(ctx, tab, origins[i])
		})
	}
	if err != nil {
		return nil, cmp.Or[error](c.Ended(ctx), fault.Errorf(fault.InvalidArgument, "storage_state could not be loaded: %v.", err).
			WithHint("Save the file again; a large one may need a higher --timeout-ms."))
	}
	return append(left, state.Unsupported...), nil
}

// Save reads through a hidden tab, so the session's pages notice nothing.
func (c *Context) Save(ctx context.Context) (Saved, error) {
	var left omissions
	given := cmp.Or(c.loaded.Load(), &loaded{})
	known := slices.Compact(slices.Sorted(slices.Values(append(c.Conn.Origins(), given.origins...))))
	origins, foreign := keepOnly(known, c.mayOpenOrigin)
	left.add(foreign, "origin", outsidePolicy)
	cookies, err := c.cookiesToSave(ctx, append(hostsOf(origins), given.cookieHosts...), &left)
	state := State{Cookies: cookies}
	withCookies, sizeErr := state.Marshal()
	room, oversized, unwritable := maxBytes-stateMargin-len(withCookies), 0, 0
	if err == nil {
		err = c.inEachOrigin(ctx, origins, func(ctx context.Context, tab cdp.Session, i int) error {
			found, err := collect(ctx, tab, origins[i], room)
			if oversized, unwritable = oversized+found.Oversized, unwritable+found.Unwritable; !found.IsEmpty() {
				state.Origins, room = append(state.Origins, found.Origin), room-found.Bytes
			}
			return err
		})
	}
	if err != nil {
		return Saved{}, cmp.Or[error](c.Ended(ctx), fault.Errorf(fault.ActionFailed, "The session's state could not be read: %v.", err).
			WithHint("Answer any open dialog, and try again."))
	}
	left.add(oversized, "IndexedDB database", fmt.Sprintf("over the file's limit of %d MiB", maxBytes>>20))
	left.add(unwritable, "IndexedDB record", "with a Blob, a CryptoKey or the like")
	holds, _ := c.holdsSecret(&state) // Marshal fails in the same way.
	if holds || given.holdsSecret {
		state.Secrets = &Secrets{Sources: c.Exposure.Sources()}
	}
	data, err := state.Marshal()
	return Saved{data, len(state.Cookies), len(state.Origins), left, holds}, cmp.Or(sizeErr, err)
}

func (c *Context) cookiesToSave(ctx context.Context, opened []string, left *omissions) ([]Cookie, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	browser, contextID := c.Conn.Browser()
	cookies, err := getCookies(ctx, browser, contextID)
	cookies, dropped := keepOnly(cookies, cookieReach(c.Policy))
	left.add(dropped, "cookie", outsidePolicy)
	if contextID == "" {
		// The jar is a person's or a profile's, and most of it is no business of this session.
		hosts := slices.Concat(opened, hostsOf(c.Policy.Allowed.Strings()))
		cookies, dropped = keepOnly(cookies, func(cookie Cookie) bool { return slices.ContainsFunc(hosts, cookie.GoesTo) })
		left.add(dropped, "cookie", "of sites that this session did not open")
	}
	return cookies, err
}

// inEachOrigin runs use in an empty document of each origin, with the session's timeout for each.
func (c *Context) inEachOrigin(ctx context.Context, origins []string, use func(context.Context, cdp.Session, int) error) error {
	if len(origins) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	late := time.AfterFunc(c.Timeout, func() { cancel(errors.New("an origin's storage did not answer in time")) })
	defer late.Stop()
	return c.Conn.WithHiddenTab(ctx, func(tab cdp.Session, visit func(string) error) error {
		for i, origin := range origins {
			late.Reset(c.Timeout)
			if err := visit(origin); err != nil {
				return err
			}
			if err := use(ctx, tab, i); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *Context) holdsSecret(state *State) (bool, error) {
	data, err := (&State{Cookies: state.Cookies, Origins: state.Origins}).Marshal()
	return !bytes.Equal(c.Exposure.Vault.RedactFields(data), data), err
}

// inheritSecrets keeps a state file from carrying a secret that a site stored to where scripts may read it.
func (c *Context) inheritSecrets(ctx context.Context, state *State) error {
	if state.Secrets != nil {
		c.Exposure.Vault.HideSources(ctx, state.Secrets.Sources)
		return c.Exposure.TakeSecret(state.Secrets.Sources...)
	}
	holds, err := c.holdsSecret(state)
	if err != nil || !holds {
		return err
	}
	return c.Exposure.TakeSecret()
}
