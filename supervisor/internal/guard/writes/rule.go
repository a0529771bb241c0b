package writes

import (
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/urlglob"
)

// Mode says what becomes of writes.
type Mode string

// The modes, from the widest to the narrowest. Allow is the zero Mode.
const (
	Allow Mode = ""
	Ask   Mode = "ask"
	Deny  Mode = "deny"
)

// ModeOf returns the mode that a setting or argument names: allow, ask or deny.
func ModeOf(name string) Mode {
	if name == "allow" {
		return Allow
	}
	return Mode(name)
}

func (m Mode) String() string {
	if m == Allow {
		return "allow"
	}
	return string(m)
}

// IsWiderThan reports whether m lets out what the other does not.
func (m Mode) IsWiderThan(other Mode) bool {
	order := []Mode{Allow, Ask, Deny}
	return slices.Index(order, m) < slices.Index(order, other)
}

// Rule is one entry of allow_writes.
type Rule struct {
	method string
	glob   urlglob.Glob
}

// ParseRules reads entries that each have a method or WS, and a glob. Its error is a *fault.Error.
func ParseRules(entries []string) (rules []Rule, err error) {
	rules = make([]Rule, len(entries))
	for i := 0; i < len(entries) && err == nil; i++ {
		rules[i], err = parseRule(entries[i])
	}
	return rules, err
}

func parseRule(text string) (rule Rule, err error) {
	const hint = "Give a method or WS, and a glob, as in 'POST https://app.example.com/login'."
	words := strings.Fields(text)
	if len(words) != 2 || strings.ContainsFunc(strings.ToUpper(words[0]), func(r rune) bool { return r < 'A' || r > 'Z' }) {
		return rule, fault.Errorf(fault.InvalidArgument, "%.100q is not a method and an address.", text).WithHint(hint)
	}
	if rule.method = strings.ToUpper(words[0]); isSafe(rule.method) {
		return rule, fault.Errorf(fault.InvalidArgument, "%s is no write, and is never stopped.", rule.method).WithHint(hint)
	}
	if rule.glob, err = urlglob.Parse(asHTTP(words[1])); err != nil {
		why := fault.AsError(err, fault.InvalidArgument)
		return rule, why.WithMessage("In %.100q, the %s", text, why.Message).WithHint(hint)
	}
	return rule, nil
}

func (r Rule) allows(method, url string) bool {
	return r.method == method && r.glob.Matches(asHTTP(url))
}

// asHTTP gives a socket's address the scheme of its origin.
func asHTTP(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	if scheme = strings.ToLower(scheme); rest == "" || scheme != "ws" && scheme != "wss" {
		return address
	}
	return "http" + scheme[len("ws"):] + "://" + rest
}
