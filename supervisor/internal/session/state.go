package session

import (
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
	"github.com/tabrein/tabrein/supervisor/internal/session/storage"
)

// stateMargin is the part of a state file that databases leave free for later origins' localStorage.
const stateMargin = 1 << 20

// stored is what a session has loaded and saved.
type stored struct {
	loaded atomic.Pointer[loaded]
	// files are for the holder of the session's Turn. The oldest is first.
	files []stateFile
}

// loaded names what is saved again whether or not it is visited.
type loaded struct {
	origins, cookieHosts []string
	// holdsSecret is what the file said, of a secret that this server may not know.
	holdsSecret bool
}

// State is a session's cookies and storage.
type State struct {
	// Data is the content of a state file. It must never enter a reply.
	Data             []byte
	Cookies, Origins int
	// LeftOut counts what Data lacks, a phrase for each reason.
	LeftOut []string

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
func cookieReach(reach policy.Policy) func(storage.Cookie) bool {
	// A wildcard's own domain stands for the hosts below it.
	listed := strings.ReplaceAll(strings.Join(slices.Concat(reach.Allowed.Strings(), reach.Resources.Strings()), " "), "*.", "any.")
	hosts := hostsOf(strings.Fields(listed))
	return func(c storage.Cookie) bool {
		return slices.ContainsFunc(hosts, c.GoesTo) || reach.MayLoad(policy.Origin{Scheme: "https", Host: c.Host(), Port: 443}).Allow
	}
}

func (s *Session) mayOpenOrigin(origin string) bool {
	parsed, ok := policy.OriginOf(origin)
	return ok && s.options.policy.Allowed.Has(parsed)
}

// loadState gives the session's context what its policy can reach of state, and warns of the rest.
func (s *Session) loadState(ctx context.Context, state *storage.State) error {
	browser, contextID := s.port.Browser()
	var left omissions
	cookies, foreign := keepOnly(state.Cookies, cookieReach(s.options.policy))
	left.add(foreign, "cookie", outsidePolicy)
	cookies, expired := keepOnly(cookies, func(c storage.Cookie) bool { return !c.Expired(time.Now()) })
	left.add(expired, "cookie", "past expiry")
	origins, foreign := keepOnly(state.Origins, func(o storage.Origin) bool { return s.mayOpenOrigin(o.Origin) })
	left.add(foreign, "origin", outsidePolicy)
	origins, _ = keepOnly(origins, func(o storage.Origin) bool { return !o.IsEmpty() })
	if err := s.inheritSecrets(&storage.State{Cookies: cookies, Origins: origins, Secrets: state.Secrets}); err != nil {
		return err
	}

	bounded, cancel := context.WithTimeout(ctx, s.Timeout())
	defer cancel()
	refused, err := storage.SetCookies(bounded, browser, contextID, cookies)
	left.add(refused, "cookie", "that the browser refused")
	given := loaded{holdsSecret: state.Secrets != nil}
	for _, c := range cookies {
		given.cookieHosts = append(given.cookieHosts, c.Host())
	}
	for _, o := range origins {
		given.origins = append(given.origins, o.Origin)
	}
	s.stored.loaded.Store(&given)
	if err == nil {
		err = s.inEachOrigin(ctx, given.origins, func(ctx context.Context, tab cdp.Session, i int) error {
			return storage.Restore(ctx, tab, origins[i])
		})
	}
	if err != nil {
		return cmp.Or[error](s.Err(ctx), fault.Errorf(fault.InvalidArgument, "storage_state could not be loaded: %v.", err).
			WithHint("Save the file again; a large one may need a higher --timeout-ms."))
	}
	if left = append(left, state.Unsupported...); len(left) > 0 {
		s.warn("storage_state was loaded without " + strings.Join(left, "; ") + ".")
	}
	return nil
}

// State reads the state of the named session, or the only one. It takes no turn, so a call of that
// session may be running, or waiting for it.
func (p *Pool) State(ctx context.Context, name string) (State, error) {
	s, err := p.peek(name)
	if err != nil {
		return State{}, err
	}
	return s.state(ctx)
}

// state reads through a hidden tab, so the session's pages notice nothing.
func (s *Session) state(ctx context.Context) (State, error) {
	var left omissions
	given := cmp.Or(s.stored.loaded.Load(), &loaded{})
	origins, foreign := keepOnly(slices.Compact(slices.Sorted(slices.Values(append(s.port.Origins(), given.origins...)))), s.mayOpenOrigin)
	left.add(foreign, "origin", outsidePolicy)
	cookies, err := s.cookiesToSave(ctx, append(hostsOf(origins), given.cookieHosts...), &left)
	state := storage.State{Cookies: cookies}
	withCookies, sizeErr := state.Marshal()
	room, oversized, unwritable := storage.MaxBytes-stateMargin-len(withCookies), 0, 0
	if err == nil {
		err = s.inEachOrigin(ctx, origins, func(ctx context.Context, tab cdp.Session, i int) error {
			found, err := storage.Collect(ctx, tab, origins[i], room)
			if oversized, unwritable = oversized+found.Oversized, unwritable+found.Unwritable; !found.IsEmpty() {
				state.Origins, room = append(state.Origins, found.Origin), room-found.Bytes
			}
			return err
		})
	}
	if err != nil {
		return State{}, cmp.Or[error](s.Err(ctx), fault.Errorf(fault.ActionFailed, "The session's state could not be read: %v.", err).
			WithHint("Answer any open dialog, and try again."))
	}
	left.add(oversized, "IndexedDB database", fmt.Sprintf("over the file's limit of %d MiB", storage.MaxBytes>>20))
	left.add(unwritable, "IndexedDB record", "with a Blob, a CryptoKey or the like")
	holds, _ := s.holdsSecret(&state) // Marshal fails in the same way.
	if holds || given.holdsSecret {
		state.Secrets = &storage.Secrets{Sources: s.exposure.sources()}
	}
	data, err := state.Marshal()
	return State{data, len(state.Cookies), len(state.Origins), left, holds}, cmp.Or(sizeErr, err)
}

func (s *Session) cookiesToSave(ctx context.Context, opened []string, left *omissions) ([]storage.Cookie, error) {
	ctx, cancel := context.WithTimeout(ctx, s.Timeout())
	defer cancel()
	browser, contextID := s.port.Browser()
	cookies, err := storage.Cookies(ctx, browser, contextID)
	cookies, dropped := keepOnly(cookies, cookieReach(s.options.policy))
	left.add(dropped, "cookie", outsidePolicy)
	if contextID == "" {
		// The jar is a person's or a profile's, and most of it is no business of this session.
		hosts := slices.Concat(opened, hostsOf(s.options.policy.Allowed.Strings()))
		cookies, dropped = keepOnly(cookies, func(c storage.Cookie) bool { return slices.ContainsFunc(hosts, c.GoesTo) })
		left.add(dropped, "cookie", "of sites that this session did not open")
	}
	return cookies, err
}

// inEachOrigin runs use in an empty document of each origin, with the session's timeout for each.
func (s *Session) inEachOrigin(ctx context.Context, origins []string, use func(ctx context.Context, tab cdp.Session, i int) error) error {
	if len(origins) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	late := time.AfterFunc(s.Timeout(), func() { cancel(errors.New("an origin's storage did not answer in time")) })
	defer late.Stop()
	return s.port.WithHiddenTab(ctx, func(tab cdp.Session, visit func(string) error) error {
		for i, origin := range origins {
			late.Reset(s.Timeout())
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
