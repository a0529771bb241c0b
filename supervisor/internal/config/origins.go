package config

import (
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/internal/policy"
)

func badOrigins(err error) error {
	return ipc.AsError(err, ipc.InvalidArgument).WithHint("An origin looks like https://app.example.com or http://localhost:3000.")
}

func narrowOrigins(d *draft, e entry) error {
	listed, err := policy.ParseOrigins(e.list)
	if err != nil {
		return badOrigins(err)
	}
	if d.Policy.Allowed, err = d.Policy.Allowed.Narrow(listed); err != nil {
		return ipc.AsError(err, ipc.PolicyDenied).WithHint("Policy only narrows: add it to allowed_origins in the settings file.")
	}
	return nil
}

func narrowResources(d *draft, e entry) error {
	listed, err := policy.ParseResources(e.list)
	if err != nil {
		return badOrigins(err)
	}
	for _, wanted := range listed.Strings() {
		if d.resourcesListed && !covers(d.Policy.Resources, wanted) {
			return ipc.Errorf(ipc.PolicyDenied, "%s is not among the resource origins already listed.", wanted).
				WithHint("Policy only narrows: add it to resource_origins in the settings file.")
		}
	}
	d.Policy.Resources, d.resourcesListed = listed, true
	return nil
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
