// Package signin supplies a session's HTTP passwords and headers to the gate, which decides where they go, and says
// why a server got none. It must never hand out a secret before the session's exposure has taken it.
package signin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/exposure"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
	"github.com/tabrein/tabrein/supervisor/internal/session/audit"
)

// commandLife is how long a command's output serves, so that a token is renewed without a run for each request.
const commandLife = 10 * time.Minute

// Supplier is one session's. It is safe for concurrent use.
type Supplier struct {
	Vault    *credential.Vault
	Exposure *exposure.Guard
	Audit    *audit.Log
	Warn     func(string)

	all    []credential.Reference
	byName map[string]*source
}

// source is what is known of one credential. Its fields are for whoever holds turn, which may be for as long as a command takes.
type source struct {
	turn  chan struct{}
	ran   credential.Reference
	ranAt time.Time
	err   error
	// isRefused has the command run again when a page is next opened.
	isSent, isRefused bool
}

// Serve has the gate ask for the configured credentials. Without any it costs nothing.
func (s *Supplier) Serve(conn *gate.WorkerConn) {
	if s.all = s.Vault.HTTP(); len(s.all) == 0 {
		return
	}
	s.byName = map[string]*source{}
	for _, ref := range s.all {
		s.byName[ref.Name] = &source{turn: make(chan struct{}, 1)}
	}
	conn.SetCredentials(gate.Credentials{All: s.all, Value: s.value, Refused: s.refused, Withheld: s.withheld})
}

// Prepare reads the credentials of an address that is about to be opened. So one that cannot be had fails the call
// by its name, and a password manager's wait is not taken for the server's.
func (s *Supplier) Prepare(ctx context.Context, url string) error {
	origin, _ := policy.OriginOf(url)
	for _, ref := range s.all {
		if !ref.Allows(origin) {
			continue
		}
		if ref.Header() != "" && ref.IsSecret() {
			if err := s.Exposure.MayTakeSecret(); err != nil {
				return err
			}
		}
		if err := s.use(ctx, ref, func(src *source) error {
			if src.err != nil || src.isRefused {
				src.ranAt, src.isRefused = time.Time{}, false
			}
			_, err := s.read(ctx, ref, src)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

func (s *Supplier) use(ctx context.Context, ref credential.Reference, do func(*source) error) error {
	src := s.byName[ref.Name]
	select {
	case src.turn <- struct{}{}:
		defer func() { <-src.turn }()
		return do(src)
	case <-ctx.Done():
		return fault.CallCancelled()
	}
}

// read remembers a command's failure too, or each of a page's requests would run it again.
func (s *Supplier) read(ctx context.Context, ref credential.Reference, src *source) (string, error) {
	if time.Since(src.ranAt) > commandLife {
		if src.ran, src.err = s.Vault.Run(ctx, ref); ctx.Err() == nil {
			src.ranAt = time.Now()
		}
	}
	if src.err != nil {
		return "", src.err
	}
	return s.Vault.ResolveHTTP(src.ran)
}

func (s *Supplier) value(ctx context.Context, ref credential.Reference) (value string, ok bool) {
	err := s.use(ctx, ref, func(src *source) (err error) {
		if value, err = s.read(ctx, ref, src); err != nil || src.isSent {
			return err
		}
		if ref.IsSecret() {
			err = s.Exposure.TakeSecret(ref.Source())
		}
		if src.isSent = err == nil; src.isSent {
			s.Audit.Note("credential", audit.Outcome(nil), ref.Name+" at "+ref.Where())
		}
		return err
	})
	if failure := fault.AsError(err, fault.CredentialUnavailable); failure != nil {
		s.Warn(fmt.Sprintf("A request went without credential %q. %s %s", ref.Name, failure.Message, failure.Hint))
	}
	return value, err == nil
}

func (s *Supplier) refused(ctx context.Context, ref credential.Reference, origin policy.Origin) {
	s.Warn(fmt.Sprintf("%s refused the user or password of credential %q. Only the operator can correct them.", origin, ref.Name))
	_ = s.use(ctx, ref, func(src *source) error {
		src.isRefused = true
		return nil
	})
}

func (s *Supplier) withheld(ref credential.Reference, origin policy.Origin) {
	s.Warn(fmt.Sprintf("A request to %s went without credential %q, because a page that is not among its origins may have made it.",
		origin, ref.Name))
}

// Challenged tells what to do about a server that has asked for HTTP authentication, unless a credential was there to answer it.
func (s *Supplier) Challenged(url, scheme string) {
	origin, ok := policy.OriginOf(url)
	switch {
	case !ok:
	case scheme != "Basic" && scheme != "Digest":
		s.Warn(fmt.Sprintf("%s asks for a Windows sign-in (NTLM or Negotiate), which no credential can give.", origin))
	case !slices.ContainsFunc(s.all, func(ref credential.Reference) bool { return ref.HTTPUser() != "" && ref.Allows(origin) }):
		s.Warn(fmt.Sprintf(`The server asks for HTTP %s authentication. The operator can add to "credentials" in the settings: `+
			`"site": {"http_user": "USER", "env": "SITE_PASSWORD", "origins": [%q]}`, scheme, origin))
	}
}
