package config

import (
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
)

func badOrigins(err error) error {
	return fault.AsError(err, fault.InvalidArgument).WithHint("An origin looks like https://app.example.com or http://localhost:3000.")
}

func (d *draft) narrowOrigins(e entry) error {
	listed, err := policy.ParseOrigins(e.list)
	if err != nil {
		return badOrigins(err)
	}
	bound := d.Policy.Allowed
	within, err := d.narrow(e, listed.Strings(), func(wanted string) bool {
		origin, ok := policy.OriginOf(wanted)
		return bound.IsAny() || ok && bound.Has(origin)
	})
	if err != nil {
		return err
	}
	if listed.IsAny() && len(within) == 0 {
		within = bound.Strings()
	}
	d.Policy.Allowed, err = policy.ParseOrigins(within)
	// A credential without origins goes wherever the operator's list allows, and under "*" only to
	// loopback. Were an untrusted list taken for the operator's, a clone could name a site to get it.
	if !d.layer.untrusted {
		d.Grants.Allowed = d.Policy.Allowed
	}
	return err
}

func (d *draft) narrowResources(e entry) error {
	listed, err := policy.ParseResources(e.list)
	if err != nil {
		return badOrigins(err)
	}
	_, bounded := d.sources[e.key.name]
	within, err := d.narrow(e, listed.Strings(), func(wanted string) bool { return !bounded || covers(d.Policy.Resources, wanted) })
	if err != nil {
		return err
	}
	// A wildcard that was too wide still asked for the lower layer's entries that it covers.
	if len(within) < len(listed.Strings()) {
		within = append(within, slices.DeleteFunc(d.Policy.Resources.Strings(), func(lower string) bool { return !covers(listed, lower) })...)
	}
	d.Policy.Resources, err = policy.ParseResources(within)
	return err
}

// narrow returns the wanted entries that the lower layers allow. One that they do not is an error
// where the operator asked for it just now, and a warning in a file that is only lying there.
func (d *draft) narrow(e entry, wanted []string, allowed func(string) bool) ([]string, error) {
	outside := slices.DeleteFunc(slices.Clone(wanted), allowed)
	if len(outside) == 0 {
		return wanted, nil
	}
	bound := d.sources[e.key.name].place
	if !d.layer.discovered() {
		list := strings.ReplaceAll(e.key.name, "_", " ")
		return nil, fault.Errorf(fault.PolicyDenied, "%s is outside the %s already listed.", outside[0], list).
			WithHint("Policy only narrows: add it to %s in %s.", e.key.name, bound)
	}
	d.warn("%s: Ignored %s: policy only narrows, and %s does not allow it.", e.where, strings.Join(outside, ", "), bound)
	return slices.DeleteFunc(slices.Clone(wanted), func(entry string) bool { return !allowed(entry) }), nil
}

// covers reports whether pages could already load from all that a normalised entry names.
func covers(bound policy.Resources, wanted string) bool {
	if !strings.Contains(wanted, "*") {
		origin, ok := policy.OriginOf(wanted)
		return ok && policy.Policy{Resources: bound}.MayLoad(origin).Allow
	}
	return slices.ContainsFunc(bound.Strings(), func(entry string) bool {
		scheme, suffix, wildcard := strings.Cut(entry, "*")
		return wildcard && strings.HasPrefix(wanted, scheme) && strings.HasSuffix(wanted, suffix)
	})
}

// ParseAllowedOrigins reads a call's or a scenario's allowed_origins. It returns nil if none was given.
func ParseAllowedOrigins(entries []string) (*policy.Origins, error) {
	if entries == nil {
		return nil, nil
	}
	origins, err := policy.ParseOrigins(entries)
	if err == nil {
		return &origins, nil
	}
	code := fault.InvalidArgument
	if len(entries) > policy.MaxOrigins {
		code = fault.LimitExceeded
	}
	return nil, fault.FromPolicy(code, "allowed_origins: ", err)
}
