package session

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/internal/policy"
)

// maxListed is how many origins a hint names.
const maxListed = 5

// ParseOrigins reads a call's allowed_origins. It returns nil if none was given.
func ParseOrigins(entries []string) (*policy.Origins, error) {
	if entries == nil {
		return nil, nil
	}
	origins, err := policy.ParseOrigins(entries)
	switch {
	case errors.Is(err, policy.ErrTooMany):
		return nil, fromPolicy(ipc.LimitExceeded, "allowed_origins: ", err)
	case err != nil:
		return nil, fromPolicy(ipc.InvalidArgument, "allowed_origins: ", err)
	}
	return &origins, nil
}

func narrow(wide policy.Policy, to *policy.Origins) (policy.Policy, error) {
	if to == nil {
		return wide, nil
	}
	allowed, err := wide.Allowed.Narrow(*to)
	if err != nil {
		return policy.Policy{}, fromPolicy(ipc.PolicyDenied, "allowed_origins: ", err)
	}
	wide.Allowed = allowed
	return wide, nil
}

// address returns the URL to give the browser for what a caller asked to open.
func address(reach policy.Policy, input string) (string, error) {
	normal, err := policy.Address(input)
	switch {
	case err != nil && forbidden(input):
		return "", fromPolicy(ipc.PolicyDenied, "url: ", err)
	case err != nil:
		return "", fromPolicy(ipc.InvalidArgument, "url: ", err)
	}
	if decision := reach.MayOpen(normal); !decision.Allow {
		return "", ipc.Errorf(ipc.OriginBlocked, "%s.", decision.Reason).WithHint("Stay within %s.", listed(reach.Allowed))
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

// fromPolicy splits an error of package policy, "what happened; what to do", into message and hint.
func fromPolicy(code ipc.Code, field string, err error) *ipc.Error {
	what, cure := err.Error(), "correct it"
	if i := strings.LastIndex(what, "; "); i >= 0 && i+2 < len(what) {
		what, cure = what[:i], what[i+2:]
	}
	return ipc.Errorf(code, "%s%s.", field, what).WithHint("%s%s.", strings.ToUpper(cure[:1]), cure[1:])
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
