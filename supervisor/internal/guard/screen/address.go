package screen

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// maxListed is how many origins a hint names.
const maxListed = 5

// Narrow returns the policy with a caller's allowed_origins, unless that is nil. It never widens.
func Narrow(wide policy.Policy, to *policy.Origins) (policy.Policy, error) {
	if to == nil {
		return wide, nil
	}
	allowed, err := wide.Allowed.Narrow(*to)
	if err != nil {
		return policy.Policy{}, fault.FromPolicy(fault.PolicyDenied, "allowed_origins: ", err)
	}
	wide.Allowed = allowed
	return wide, nil
}

// Address returns the URL to give the browser for what a caller asked to open.
func Address(vault *credential.Vault, reach policy.Policy, input string) (string, error) {
	if err := vault.RefuseMarkers(input); err != nil {
		return "", err
	}
	normal, err := policy.Address(input)
	switch {
	case err != nil && forbidden(input):
		return "", fault.FromPolicy(fault.PolicyDenied, "url: ", err)
	case err != nil:
		return "", fault.FromPolicy(fault.InvalidArgument, "url: ", err)
	}
	if decision := reach.MayOpen(normal); !decision.Allow {
		return "", fault.Errorf(fault.OriginBlocked, "%s.", decision.Reason).WithHint("Stay within %s.", listed(reach.Allowed))
	}
	return normal, nil
}

// forbidden tells a refused address that has another scheme, or user info, from one that is malformed.
func forbidden(input string) bool {
	input = strings.ToLower(strings.TrimSpace(input))
	scheme, _, _ := strings.Cut(input, ":")
	switch scheme {
	case input, "", "localhost":
		return false
	case "http", "https":
		parsed, err := url.Parse(input)
		return err == nil && parsed.User != nil
	}
	return !strings.ContainsAny(scheme, "./[ ")
}

func listed(origins policy.Origins) string {
	if origins.IsAny() {
		return "http and https addresses"
	}
	names := origins.Strings()
	if len(names) > maxListed {
		names = append(names[:maxListed:maxListed], "and the others that tab_list shows")
	}
	return cmp.Or(strings.Join(names, ", "), "about:blank, since allowed_origins is empty")
}
