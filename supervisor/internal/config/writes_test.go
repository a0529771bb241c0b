package config

import (
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
)

func TestWritesOnlyNarrow(t *testing.T) {
	enter(t)
	put(t, project, `{"writes": "ask", "allow_writes": ["POST **"]}`)
	untrusted := must(Load(Flags{Discover: true}))
	wantEqual(t, untrusted.Writes, writes.Ask)
	wantEqual(t, len(untrusted.AllowWrites), 0)

	trust(t)
	t.Setenv("TABREIN_WRITES", "deny")
	trusted := must(Load(Flags{Discover: true}))
	wantEqual(t, trusted.Writes, writes.Deny)
	wantEqual(t, trusted.AllowWrites, []string{"POST **"})
	wantWarning(t, trusted, "Ignored ask")

	t.Setenv("TABREIN_ALLOW_WRITES", "POST /{a,b}; WS /c")
	put(t, project, `{}`)
	wantEqual(t, must(Load(Flags{Discover: true})).AllowWrites, []string{"POST /{a,b}", "WS /c"})

	if _, err := load(t, `{"writes": "deny"}`, "--writes", "allow"); !fault.HasCode(err, fault.PolicyDenied) {
		t.Errorf("a flag widened it: %v", err)
	}
	if _, err := load(t, "", "--allow-write", "/login"); !fault.HasCode(err, fault.InvalidArgument) {
		t.Errorf("a rule without a method gave %v", err)
	}
}

func TestTheNarrowestWritesOfAClientsProjectsHold(t *testing.T) {
	enter(t)
	server := Server{must(Load(Flags{Discover: true})), Flags{Discover: true}}
	var roots []string
	for _, mode := range []string{"ask", "deny", "allow"} {
		roots = append(roots, t.TempDir())
		put(t, roots[len(roots)-1]+"/"+project, `{"writes": "`+mode+`"}`)
	}
	wantEqual(t, must(server.With(must(server.ProjectsUnder(roots)), false)).Writes, writes.Deny)
}
