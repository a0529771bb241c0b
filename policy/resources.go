package policy

import (
	"encoding/json"
	"slices"
	"strings"
)

// Resources is an immutable list of places that pages may load from: exact
// origins, https://*.host (names under host at any depth, but not host
// itself) and "*". The zero value adds nothing.
type Resources struct{ rules []rule }

type rule struct {
	kind   ruleKind
	origin Origin
}

type ruleKind int

const (
	exact ruleKind = iota
	subdomains
	everywhere
)

// ParseResources reads the entries of resource_origins.
func ParseResources(entries []string) (Resources, error) {
	if err := checkCount(entries); err != nil {
		return Resources{}, err
	}
	var r Resources
	for _, entry := range entries {
		next, err := parseRule(trim(entry))
		if err != nil {
			return Resources{}, err
		}
		if !slices.Contains(r.rules, next) {
			r.rules = append(r.rules, next)
		}
	}
	return r, nil
}

func parseRule(s string) (rule, error) {
	if s == "*" {
		return rule{kind: everywhere}, nil
	}
	if !strings.Contains(s, "*") {
		o, err := ParseOrigin(s)
		return rule{exact, o}, err
	}
	refuse := func(why *Error) (rule, error) {
		return rule{}, why.after(describe(s, "an entry") + " is not a resource origin")
	}
	scheme, rest := cutScheme(s)
	parent, ok := strings.CutPrefix(rest, "//*.")
	if !ok || !isWebScheme(scheme) || strings.Contains(parent, "*") {
		return refuse(&Error{`a wildcard must be "*" alone or the first label of a host`, "write one like https://*.cdn.example"})
	}
	o, err := parseEntry(scheme+"://"+parent, "*.")
	if err != nil {
		return refuse(err)
	}
	if _, literal := o.Addr(); literal || o.IsLoopback() {
		return refuse(&Error{"a wildcard never covers IP addresses or localhost", "list each origin exactly"})
	}
	return rule{subdomains, o}, nil
}

func (r Resources) hasExact(o Origin) bool { return slices.Contains(r.rules, rule{exact, o}) }

func (r Resources) hasWildcardFor(o Origin) bool {
	return slices.ContainsFunc(r.rules, func(w rule) bool {
		return w.kind == everywhere || w.kind == subdomains && w.origin.Scheme == o.Scheme &&
			w.origin.Port == o.Port && strings.HasSuffix(o.Host, "."+w.origin.Host)
	})
}

// Strings returns the normalised entries in the order given. It is never nil.
func (r Resources) Strings() []string {
	out := make([]string, len(r.rules))
	for i, w := range r.rules {
		switch w.kind {
		case exact:
			out[i] = w.origin.String()
		case subdomains:
			out[i] = strings.Replace(w.origin.String(), "://", "://*.", 1)
		case everywhere:
			out[i] = "*"
		}
	}
	return out
}

// MarshalJSON writes an array of strings.
func (r Resources) MarshalJSON() ([]byte, error) { return json.Marshal(r.Strings()) }

// UnmarshalJSON reads an array of strings, or one string such as "*".
func (r *Resources) UnmarshalJSON(data []byte) error { return unmarshalList(data, r, ParseResources) }
